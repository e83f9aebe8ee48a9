package cli

import (
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

// checkedNotes is the outcome of judging every live conclusion.
type checkedNotes struct {
	total int
	// reported is all of them, or under --since those with something new.
	reported []*vault.Conclusion
	// broken has the ids of the reported ones that are broken or have a reopened
	// option, and under --since were not before.
	broken map[string]bool
}

func (c *checkCommand) checkNotes(view *workspace.View) (checkedNotes, error) {
	judged := view.Judged(false)
	notes := checkedNotes{total: len(judged), reported: judged, broken: map[string]bool{}}
	if c.since == "" {
		for _, note := range judged {
			notes.broken[note.ID] = note.Verdict == vault.Broken || note.Reopened()
		}
		return notes, nil
	}
	commit, err := view.Project.Checkout.Commit(c.ctx, c.since)
	if err != nil {
		return notes, err
	}
	broken, err := view.BrokenSince(c.ctx, commit)
	if err != nil {
		return notes, err
	}
	for _, note := range broken {
		notes.broken[note.ID] = true
	}
	past := view.Judge.At(commit)
	// Scripts read the JSON of --since as the newly broken, so only --strict adds to it.
	withOutdated := !c.json || c.strict
	notes.reported = slices.DeleteFunc(judged, func(note *vault.Conclusion) bool {
		if notes.broken[note.ID] {
			return false
		}
		return !withOutdated || len(note.Outdated) == 0 || !newlyOutdated(note, past.Get(note.ID))
	})
	return notes, nil
}

// newlyOutdated compares a conclusion as it is judged now and in an earlier commit.
func newlyOutdated(now, then *vault.Conclusion) bool {
	for _, outdated := range now.Outdated {
		same := func(o vault.Outdated) bool { return o.Name == outdated.Name }
		if then == nil || !slices.ContainsFunc(then.Outdated, same) {
			return true
		}
	}
	return false
}

// wouldFail reports whether a reported conclusion fails the check if it is kept.
func (c *checkCommand) wouldFail(notes checkedNotes, note *vault.Conclusion) bool {
	return notes.broken[note.ID] || c.strict && len(note.Outdated) > 0
}

func (c *checkCommand) printNotes(view *workspace.View, notes checkedNotes) {
	for _, note := range review.Queue(notes.reported, nil) {
		if reason := review.ReasonFor(note); reason != review.Unreviewed {
			c.printNote(view, note, reason)
		}
	}
}

func (c *checkCommand) printNote(view *workspace.View, note *vault.Conclusion, reason review.Reason) {
	c.say("%s %s", render.Bad(strings.ToUpper(string(reason))), render.Conclusion(note))
	dependents := view.Dependents(note.ID)
	if len(dependents) > 0 {
		c.say("%s", render.Faint("Resting on it"))
	}
	for _, dependent := range dependents {
		c.say("  %s", render.Row(dependent))
	}
	id := ident.Short(note.ID)
	switch reason {
	case review.Contested:
		c.say("Next: kedge settle %[1]s (it wins), kedge settle %[1]s --both, or kedge drop %[1]s\n", id)
	case review.Outdated:
		c.say("Next: kedge reaffirm %[1]s, kedge edit %[1]s, or kedge drop %[1]s\n", id)
	default:
		c.say("Next: kedge reaffirm %[1]s --premise TEXT, kedge mark --supersedes %[1]s TEXT, or kedge drop %[1]s\n", id)
	}
}

// printNoteCount counts a conclusion under every heading that applies to it.
func (c *checkCommand) printNoteCount(notes checkedNotes) {
	count := func(applies func(*vault.Conclusion) bool) (n int) {
		for _, note := range notes.reported {
			if applies(note) {
				n++
			}
		}
		return n
	}
	broken := count(func(note *vault.Conclusion) bool { return note.Verdict == vault.Broken })
	reopened := count((*vault.Conclusion).Reopened)
	contested := count(func(note *vault.Conclusion) bool { return note.Contested })
	due := count((*vault.Conclusion).Due)
	outdated := count(func(note *vault.Conclusion) bool { return len(note.Outdated) > 0 })
	c.say("Checked %s: %d broken, %d reopened, %d contested, %d due, %d outdated.",
		text.Count(notes.total, "conclusion"), broken, reopened, contested, due, outdated)
	unreviewed := count(func(note *vault.Conclusion) bool { return note.Status == vault.Unreviewed && c.wouldFail(notes, note) })
	if unreviewed > 0 {
		c.note("Only kept conclusions fail the check; %d of these are unreviewed.", unreviewed)
	}
}
