// Package review is the human gate: what to look at first, and what a person can
// do about it. The terminal, the web page and the commands all act through it.
package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
	"kedge/vault/boundary"
)

// Reason is why a conclusion needs a person.
type Reason string

// The reasons.
const (
	Contested  Reason = "contested"
	Broken     Reason = "broken"
	Reopened   Reason = "reopened"
	Outdated   Reason = "outdated"
	Due        Reason = "due"
	Unreviewed Reason = "unreviewed"
)

// urgency is the order of the queue.
var urgency = []Reason{Contested, Broken, Reopened, Outdated, Due, Unreviewed}

// ReasonFor returns the most urgent reason why a judged conclusion needs a person, or "".
func ReasonFor(c *vault.Conclusion) Reason {
	switch {
	case !c.Status.Live():
		return ""
	case c.Contested:
		return Contested
	case c.Verdict == vault.Broken:
		return Broken
	case c.Reopened():
		return Reopened
	case len(c.Outdated) > 0:
		return Outdated
	case c.Due():
		return Due
	case c.Status == vault.Unreviewed:
		return Unreviewed
	}
	return ""
}

// Queue returns the judged conclusions that need a person, most consequential
// first: by reason, then a cause before what merely rests on it, then by how
// often sessions have been shown them.
func Queue(judged []*vault.Conclusion, usage []vault.Usage) []*vault.Conclusion {
	recalled := map[string]int{}
	for _, u := range usage {
		for _, id := range u.Recalled {
			recalled[id]++
		}
	}
	byReason := map[Reason][]*vault.Conclusion{}
	for _, c := range judged {
		reason := ReasonFor(c)
		byReason[reason] = append(byReason[reason], c)
	}
	var queue []*vault.Conclusion
	for _, reason := range urgency {
		slices.SortStableFunc(byReason[reason], func(a, b *vault.Conclusion) int {
			return cmp.Or(inheritedBreaks(a)-inheritedBreaks(b), recalled[b.ID]-recalled[a.ID])
		})
		queue = append(queue, byReason[reason]...)
	}
	return queue
}

// inheritedBreaks counts the premises that broke because the conclusion that they rest on is broken or retired.
func inheritedBreaks(c *vault.Conclusion) (count int) {
	for _, premise := range c.Premises {
		if premise.Verdict == vault.Broken && premise.RestsOn() != "" {
			count++
		}
	}
	return count
}

// Verb is something that a person can do with a conclusion.
type Verb string

// The verbs.
const (
	Keep     Verb = "keep"
	Drop     Verb = "drop"
	Share    Verb = "share"
	Edit     Verb = "edit"
	Reaffirm Verb = "reaffirm"
	ToUser   Verb = "user"
	// ToProject takes a conclusion back out of user scope.
	ToProject Verb = "project"
	// Win settles a contest in the conclusion's favour; Both lets both sides stand.
	Win  Verb = "win"
	Both Verb = "both"
)

// Action is a verb applied to a conclusion.
type Action struct {
	Verb Verb
	// ID may be shortened.
	ID string
	// Seen is the version that the person saw. The action is refused if that has changed.
	Seen boundary.Version
	// Markdown is the new file, for Edit; Premises are the new ones, for Reaffirm.
	Markdown []byte
	Premises []vault.Premise
	// Why is the new reason, for Reaffirm.
	Why string

	// outdated is what Reaffirm is about to confirm.
	outdated []vault.Outdated
	// losesReason is true if Reaffirm leaves the old reason without its premise.
	losesReason bool
}

// Done is an action that has been carried out.
type Done struct {
	// ID is the conclusion's, which is new if a shared one was revised.
	ID string
	// Said is what happened, such as "kept".
	Said string
	// Warnings say what the person may not have meant, or should know.
	Warnings []string

	undo *boundary.Undo
	// line is true if an instruction line was dismissed.
	line bool
}

// Do carries out some actions, all or none.
func Do(ctx context.Context, w *workspace.Workspace, actions ...Action) (done []Done, err error) {
	for i, action := range actions {
		actions[i].outdated = outdatedBefore(ctx, w, action)
		actions[i].losesReason = LostReason(ctx, w, action) != ""
	}
	err = w.Write(ctx, func(writer *boundary.Writer) error {
		if err := expect(writer, actions); err != nil {
			return err
		}
		undo := writer.Undoable()
		for _, action := range actions {
			c, err := writer.Resolve(action.ID)
			if err != nil {
				return err
			}
			d := Done{ID: c.ID, undo: undo}
			if err := action.apply(writer, c, &d); err != nil {
				return err
			}
			done = append(done, d)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	warnOfSharing(ctx, w, actions, done)
	return done, nil
}

// expect comes before any action, since one may change the conclusion of the next.
func expect(writer *boundary.Writer, actions []Action) error {
	for _, action := range actions {
		id := action.ID
		if c, err := writer.Resolve(id); err == nil {
			id = c.ID
		}
		if err := writer.Expect(id, action.Seen); err != nil {
			return err
		}
	}
	return nil
}

// seen returns the version of a conclusion in a view, which is not that of its masked words.
func seen(w *workspace.Workspace, view *workspace.View, id string) (boundary.Version, error) {
	redactor, err := w.Config.Capture.Redactor()
	if err != nil {
		return boundary.Version{}, err
	}
	c := view.Judge.Get(id)
	if c == nil {
		return boundary.Version{}, fmt.Errorf("%s can no longer be read", id)
	}
	redactor.All(&c.Outdated)
	return boundary.VersionOf(c).On(w.Project), nil
}

func (a Action) apply(w *boundary.Writer, c *vault.Conclusion, d *Done) (err error) {
	switch a.Verb {
	case Keep:
		d.Said = "kept"
		err = w.Keep(c)
	case Drop:
		d.Said = "dropped"
		err = w.Drop(c)
	case Share:
		d.Said = "shared"
		err = w.Share(c)
	case ToUser:
		d.Said = "moved to user scope"
		err = w.Move(c, vault.InUser)
	case ToProject:
		d.Said = "moved to project scope"
		err = w.Move(c, vault.InProject)
	case Win:
		d.Said = "settled in its favour"
		err = w.Settle(c, false)
	case Both:
		d.Said = "settled, with both standing"
		err = w.Settle(c, true)
	case Edit:
		d.Said = "edited and kept"
		d.Warnings = Slips(c, a.Markdown)
		d.ID, err = w.Edit(c, a.Markdown)
	case Reaffirm:
		d.Said = reaffirmed(a.outdated)
		if a.losesReason {
			d.Said += "; its reason lost a premise and is labelled as a former one"
		}
		d.ID, err = w.ReaffirmWith(c, boundary.Reaffirmation{Premises: a.Premises, Why: a.Why})
	default:
		err = fmt.Errorf("%q is nothing that can be done with a conclusion", a.Verb)
	}
	return err
}

// Undo reverses the call of Do that an action was part of, unless what that left has changed.
func Undo(ctx context.Context, w *workspace.Workspace, d Done) error {
	err := w.Write(ctx, func(writer *boundary.Writer) error {
		writer.Reverse(d.undo)
		return nil
	})
	if err != nil || !d.line {
		return err
	}
	return renewFindings(ctx, w)
}
