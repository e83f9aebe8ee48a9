package capture

import (
	"strconv"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
	"kedge/vault"
)

// Words that were passed over can come again later: in a summary, a report, a task list that
// is sent whole, a plan that is carried out, or a prompt that waited. These keys of the seen
// set remember, by hash alone, what to look out for.
const (
	passedKey = "passed over"
	gapKey    = "gap"
)

// passOver remembers what a part that is not filed may bring back.
func (f *filer) passOver(part host.Part) {
	c := f.cursor
	switch {
	case part.Kind == host.Enqueued && f.policy.PausedAt(f.record.Time):
		c.Withheld = latest(append(c.Withheld, ident.Of(part.Text)))
	case part.Kind == host.Call:
		action := f.host.Action(part.Tool, part.Input)
		f.notePassedOver(action.Plan)
		for _, change := range action.Tasks {
			f.notePassedOver(change.Title)
		}
	}
}

func (f *filer) notePassedOver(words string) {
	if words = strings.TrimSpace(words); words != "" {
		f.seen.first(f.cursor.Session, passedKey, words)
	}
}

// wasPassedOver reports whether a plan or a task's title stood in a part that was not filed.
func (f *filer) wasPassedOver(words string) bool {
	return words != "" && f.seen.has(passedKey, strings.TrimSpace(words))
}

// deliversWithheld reports, once, that a part is a prompt which was typed during a pause and has waited since.
func (f *filer) deliversWithheld(part host.Part) bool {
	if part.Kind == host.Withdrawn {
		f.cursor.Withheld = nil
	}
	delivers := part.Kind == host.Prompt || part.Kind == host.Absorbed || part.Kind == host.Interjected
	return delivers && takeHash(&f.cursor.Withheld, part.Text)
}

// sayPlan leaves out a plan that was made in a withheld turn, of this session or the one before it.
func (f *filer) sayPlan(plan string, say func(vault.Role, string)) {
	if f.wasPassedOver(plan) {
		f.cursor.Gap = true
		return
	}
	say(vault.RolePlan, plan)
}

// hasGap reports whether the context holds words that were passed over or forgotten.
func (f *filer) hasGap() bool {
	f.resolveFork()
	c := f.cursor
	c.Gap = c.Gap || f.lostAnchors(c.Session) || f.lostAnchors(c.ForkOf)
	return c.Gap
}

// lostAnchors reports whether a session, or any anchor of it, has been forgotten.
func (f *filer) lostAnchors(session string) bool {
	return session != "" && (f.forgotten(session) || f.forgotten(vault.GapID(session)))
}

// noteGap tells the sessions that copy this one's records of its gap.
func (f *filer) noteGap() {
	if f.hasGap() {
		f.seen.first(f.cursor.Session, gapKey, hashName(sessionHash(f.cursor.Session)))
	}
}

// inherit takes a record that was copied from the session with a hash.
func (f *filer) inherit(session uint32, withheld bool) {
	c := f.cursor
	f.inherited = session
	c.ForkedAt = f.record.Time
	c.Gap = c.Gap || withheld || f.forgotten(f.record.ID) || f.seen.has(gapKey, hashName(session))
}

func hashName(hash uint32) string { return strconv.FormatUint(uint64(hash), 10) }
