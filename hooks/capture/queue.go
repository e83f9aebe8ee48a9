package capture

import (
	"slices"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
	"kedge/vault"
)

// moveQueue follows the prompts typed during a turn. One that the running turn
// absorbs may stand nowhere else in the transcript.
func (f *filer) moveQueue(part host.Part) {
	c := f.cursor
	words := f.redactor.Text(part.Text)
	at := max(0, slices.IndexFunc(c.Queued, func(q queued) bool { return q.Text == words }))
	switch {
	case part.Kind == host.Enqueued:
		c.Queued = latest(append(c.Queued, queued{f.record.ID, words}))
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
	if isNew && q.Text != "" && !f.forgotten[q.Record] {
		f.record.ID = q.Record
		f.say(vault.RoleUser, q.Text)
		f.cursor.Echoes = latest(append(f.cursor.Echoes, ident.Of(q.Text)))
	}
}

func (f *filer) flushQueue() {
	for _, q := range f.cursor.Queued {
		f.fileQueued(q)
	}
	f.cursor.Queued = nil
}

// echoed reports, once, that these words were already filed from the queue.
func (f *filer) echoed(words string) bool {
	at := slices.Index(f.cursor.Echoes, ident.Of(words))
	if at >= 0 {
		f.cursor.Echoes = slices.Delete(f.cursor.Echoes, at, at+1)
	}
	return at >= 0
}
