package ui

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"net/url"
	"strings"

	"kedge/cmd/kedge/internal/review"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

// The verbs that are no action on a conclusion.
const (
	verbSkip    = "skip"
	verbUndo    = "undo"
	verbRestart = "restart"
	// These are about an instruction line.
	verbDismiss        = "dismiss"
	verbDismissForTeam = "dismiss-shared"
)

// noStep stands for a step's key in a tab that has nothing to undo.
const noStep = "none"

var actionHelpers = template.FuncMap{"seen": boundary.VersionOf, "reaffirming": reaffirming}

// outcome is the conclusion to show after a form, and the key of its tab's last step.
type outcome struct{ id, did string }

// seen is the version that a form about a conclusion names.
func (v *visit) seen(c *vault.Conclusion) string {
	return boundary.VersionOf(c).On(v.workspace.Project).String()
}

func decide(v *visit) (next string, err error) {
	then := outcome{v.form.Get("id"), v.form.Get("did")}
	switch verb := v.form.Get("verb"); verb {
	case verbSkip:
		then = outcome{did: v.record(step{Said: ident.Short(then.id) + " skipped.", ids: []string{then.id}})}
	case verbRestart:
		v.sitting.restart()
	case verbUndo:
		then, err = v.undo()
	case verbDismiss, verbDismissForTeam:
		err = v.dismiss(verb == verbDismissForTeam)
	default:
		then, err = v.act(v.askedActions()...)
	}
	if err != nil {
		failure := notice{Text: err.Error(), Failed: true}
		if why := v.form.Get("why"); why != "" {
			failure.Warnings = []string{"Your reason was: " + why}
		}
		v.sitting.tell(failure)
	}
	return v.wayBack(then), nil
}

// askedActions reads a form about one conclusion, or one with a field "note" of ID:VERSION for each of several.
func (v *visit) askedActions() (actions []review.Action) {
	notes := v.form["note"]
	if v.form.Has("id") {
		notes = []string{v.form.Get("id") + ":" + v.form.Get("seen")}
	}
	for _, note := range vault.Distinct(notes) {
		id, seen, _ := strings.Cut(note, ":")
		actions = append(actions, review.Action{
			Verb: review.Verb(v.form.Get("verb")),
			ID:   id,
			Seen: boundary.ParseVersion(seen),
			Why:  v.form.Get("why"),
		})
	}
	return actions
}

// act carries out some actions as one step. The outcome's id is new if a shared conclusion was revised.
func (v *visit) act(actions ...review.Action) (outcome, error) {
	unchanged := outcome{v.form.Get("id"), v.form.Get("did")}
	if len(actions) == 0 {
		return unchanged, errors.New("no conclusion is selected: tick some first")
	}
	done, err := review.Do(v.ctx, v.writable(), actions...)
	if err != nil {
		return unchanged, err
	}
	st := step{Said: ident.Short(actions[0].ID) + " " + done[0].Said + ".", done: &done[0]}
	for _, action := range actions {
		st.ids = append(st.ids, action.ID)
	}
	if len(done) > 1 {
		st.Said = fmt.Sprintf("%s %s.", text.Count(len(done), "conclusion"), saidOfAll(done))
	}
	return outcome{done[0].ID, v.record(st)}, nil
}

// saidOfAll leaves out the details, which differ from one conclusion to the next.
func saidOfAll(done []review.Done) string {
	said, _, _ := strings.Cut(done[0].Said, ":")
	said, _, _ = strings.Cut(said, ";")
	return said
}

func (v *visit) dismiss(share bool) error {
	done, err := review.Dismiss(v.ctx, v.writable(), v.form.Get("line"), share)
	if err == nil {
		v.record(step{Said: done.Said + ".", done: &done})
	}
	return err
}

// record adds a step to the sitting and announces it. It returns the step's key.
func (v *visit) record(st step) string {
	st.previous = v.form.Get("did")
	told := notice{Text: st.Said, Undo: v.sitting.add(st), From: v.form.Get("from")}
	if st.done != nil {
		told.Warnings = st.done.Warnings
	}
	v.sitting.tell(told)
	return told.Undo
}

// undo reverses the step that the form names. Whether or not that is refused, the
// tab's next undo is of the step before.
func (v *visit) undo() (outcome, error) {
	about := ""
	if v.form.Get("from") == "conclusion" {
		about = v.form.Get("id")
	}
	st := v.sitting.find(v.form.Get("did"), about)
	then := outcome{v.form.Get("id"), st.previous}
	if len(st.ids) > 0 {
		then.id = st.ids[0]
	}
	err := v.sitting.back(st.Key, func(d review.Done) error { return review.Undo(v.ctx, v.writable(), d) })
	if err == nil {
		v.sitting.tell(notice{Text: "Undone."})
	}
	return then, err
}

// wayBack leads to the view that a form came from. The review shows the item
// again only if it is not among those passed.
func (v *visit) wayBack(then outcome) string {
	switch v.form.Get("from") {
	case "conclusion":
		return v.wayToConclusion(cmp.Or(then.id, v.form.Get("id")))
	case "overview":
		return "./"
	case "list":
		return "review?list=" + url.QueryEscape(v.form.Get("list"))
	}
	return "review?" + url.Values{"id": {then.id}, "did": {then.did}}.Encode()
}

// wayToConclusion leads to the overview if a conclusion is gone, where the refusal can be shown.
func (v *visit) wayToConclusion(id string) string {
	if now, err := v.current(viewTTL); err == nil {
		if _, err := now.resolve(id); err != nil {
			return "./"
		}
	}
	return "conclusion?id=" + url.QueryEscape(id)
}
