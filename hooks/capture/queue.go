package capture

import (
	"slices"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
	"kedge/vault"
)

// moveQueue follows the prompts typed during a turn. One that the running turn
// absorbs may stand nowhere else in the transcript.
func (f *filer) moveQueue(part host.Part) {
	c := f.cursor
	words := f.redact(part.Text)
	if f.mayRetell(part.From) {
		words = ""
	}
	at := max(0, slices.IndexFunc(c.Queued, func(q queued) bool { return q.Text == words }))
	switch {
	case part.Kind == host.Enqueued:
		c.Queued = latest(append(c.Queued, queued{Record: f.record.ID, Text: words, From: part.From}))
	case part.Kind == host.Withdrawn:
		c.Queued = nil
	case part.Kind == host.Interjected:
		if len(c.Queued) > 0 && c.Queued[at].Text == words {
			c.Queued[at].Text = ""
		}
		if !f.echoed(words) {
			f.say(vault.RoleUser, words)
		}
	case len(c.Queued) > 0:
		if part.Kind == host.Absorbed {
			f.fileQueued(c.Queued[at])
		}
		c.Queued = slices.Delete(c.Queued, at, at+1)
	}
}

func (f *filer) fileQueued(q queued) {
	isNew, _ := f.seen.first(f.cursor.Session, q.Record)
	if !isNew || q.Text == "" || f.forgotten(q.Record) {
		return
	}
	f.record.ID = q.Record
	if q.From != "" {
		f.sayOnce(q.From, q.Text)
		return
	}
	f.say(vault.RoleUser, q.Text)
	f.cursor.Echoes = latest(append(f.cursor.Echoes, ident.Of(q.Text)))
}

// report files another agent's words. If they came through the queue without a
// frame, they were taken for the user's until this record said whose they are.
func (f *filer) report(part host.Part) {
	role := part.From
	if role == "" {
		f.relay(part.Text)
		return
	}
	words := f.redact(part.Text)
	// The twin keeps its place, since a later record of the queue may take out the first in line.
	for i, q := range f.cursor.Queued {
		if q.Text == words {
			f.cursor.Queued[i].Text = ""
			break
		}
	}
	reassigned := f.echoed(words) && f.reassign(words, role)
	if !reassigned && !f.mayRetell(role) {
		f.sayOnce(role, words)
	}
}

// mayRetell is true for a subagent's words, if they may answer a brief that was passed over.
func (f *filer) mayRetell(from vault.Role) bool { return from == vault.RoleReport && f.hasGap() }

// relay files a subagent's report as its parent got it. The subagent's own transcript has it too.
func (f *filer) relay(report string) {
	if report != "" && !f.mayRetell(vault.RoleReport) {
		f.sayOnce(vault.RoleReport, report)
	}
}

// reassign gives the user's latest entry with these words to another role, and
// reports whether the open anchor had one.
func (f *filer) reassign(words string, role vault.Role) bool {
	if f.open == nil {
		return false
	}
	for i, e := range slices.Backward(f.open.Entries) {
		if e.Role == vault.RoleUser && e.Text == strings.TrimSpace(words) {
			f.open.Entries[i].Role = role
			if f.mayRetell(role) {
				f.open.Entries[i].Text = excluded
			}
			f.changed[f.open.ID] = f.open
			return true
		}
	}
	return false
}

func (f *filer) flushQueue() {
	for _, q := range f.cursor.Queued {
		f.fileQueued(q)
	}
	f.cursor.Queued = nil
}

// echoed reports, once, that these words were already filed from the queue.
func (f *filer) echoed(words string) bool { return takeHash(&f.cursor.Echoes, words) }

// takeHash removes one hash of some words from a list, and reports whether it had any.
func takeHash(hashes *[]string, words string) bool {
	if len(*hashes) == 0 {
		return false
	}
	at := slices.Index(*hashes, ident.Of(words))
	if at >= 0 {
		*hashes = slices.Delete(*hashes, at, at+1)
	}
	return at >= 0
}
