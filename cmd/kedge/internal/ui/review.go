package ui

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/review"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

// The verbs that move through a sitting and are no action on a conclusion.
const (
	verbSkip    = "skip"
	verbUndo    = "undo"
	verbRestart = "restart"
)

type button struct {
	Verb       review.Verb
	Label, Key string
	Primary    bool
}

// buttonsFor offers the verbs that make sense for a conclusion, the likeliest first.
func buttonsFor(c *vault.Conclusion) (buttons []button) {
	offer := func(applies bool, verb review.Verb, label string) {
		if !applies {
			return
		}
		b := button{Verb: verb, Label: label, Primary: len(buttons) == 0 && review.ReasonFor(c) != ""}
		for key, bound := range review.Keys {
			if bound == verb {
				b.Key = key
			}
		}
		buttons = append(buttons, b)
	}
	live := c.Status.Live()
	offer(c.Contested, review.Win, "This one wins")
	offer(c.Contested, review.Both, "Both stand")
	failed := len(failures(c)) > 0
	offer(failed, review.Reaffirm, "Reaffirm without the failed premise")
	confirm := review.Confirmation(c)
	offer(live && !failed && len(c.Outdated) > 0, review.Reaffirm, strings.ToUpper(confirm[:1])+confirm[1:])
	offer(c.Status == vault.Unreviewed, review.Keep, "Keep")
	offer(c.Status == vault.Dropped || c.Status == vault.Lapsed, review.Keep, "Bring back")
	offer(live && c.Scope != vault.Shared, review.Share, "Share")
	offer(live && c.Scope == vault.InProject, review.ToUser, "Move to user scope")
	offer(live && c.Scope == vault.InUser, review.ToProject, "Move to project scope")
	offer(live, review.Drop, "Drop")
	return buttons
}

type reviewData struct {
	// Item is nil when nothing is left.
	Item   *argument
	Reason review.Reason
	// Passed counts the items dealt with, and Skipped those of them that still wait.
	Passed, Skipped, Position, Total int
}

func reviewing(v *visit) (page, error) {
	queue := review.Queue(v.all, v.recentUsage())
	passed := v.sitting.passed()
	queue = slices.DeleteFunc(queue, func(c *vault.Conclusion) bool { return passed[c.ID] })
	data := reviewData{
		Passed:   len(passed),
		Skipped:  v.waiting - len(queue),
		Position: len(passed) + 1,
		Total:    len(passed) + len(queue),
	}
	shown := page{Template: "review", Title: "Review", Data: &data}
	if len(queue) > 0 {
		asked := slices.IndexFunc(queue, func(c *vault.Conclusion) bool { return c.ID == v.form.Get("id") })
		c := queue[max(0, asked)]
		data.Item = new(v.argument(c))
		data.Reason = review.ReasonFor(c)
		// A live update must show the same item, or a key press could act on one that the person has not read.
		shown.Self = "review?id=" + c.ID
	}
	return shown, nil
}

func decide(v *visit) (next string, err error) {
	id := v.form.Get("id")
	switch verb := v.form.Get("verb"); verb {
	case verbSkip:
		v.sitting.add(step{id: id})
		v.sitting.tell(notice{Text: ident.Short(id) + " skipped.", Undo: id})
		id = ""
	case verbRestart:
		v.sitting.restart()
	case verbUndo:
		id, err = v.sitting.back(func(d review.Done) error { return review.Undo(v.ctx, v.writable(), d) })
		if id != "" {
			v.sitting.tell(notice{Text: "Undone."})
		}
	default:
		id, err = v.act(review.Action{Verb: review.Verb(verb), ID: id, Why: v.form.Get("why")})
	}
	if err != nil {
		v.sitting.tell(notice{Text: err.Error(), Failed: true})
	}
	return v.wayBack(id), nil
}

// act returns the conclusion's id, which is new if a shared one was revised.
func (v *visit) act(action review.Action) (id string, err error) {
	done, err := review.Do(v.ctx, v.writable(), action)
	if err != nil {
		return action.ID, err
	}
	v.sitting.add(step{action.ID, &done[0]})
	v.sitting.tell(notice{Text: ident.Short(action.ID) + " " + done[0].Said + ".", Undo: action.ID})
	return done[0].ID, nil
}

// wayBack leads to the view that a form came from. The review shows the item
// again only if it is not among those passed.
func (v *visit) wayBack(id string) string {
	if v.form.Get("from") == "conclusion" {
		return "conclusion?id=" + url.QueryEscape(cmp.Or(id, v.form.Get("id")))
	}
	return "review?id=" + url.QueryEscape(id)
}

type editData struct {
	ID, From, Markdown string
	// Original identifies the text that the person started from.
	Original string
}

func (v *visit) editable() (editData, error) {
	c, err := v.resolve(v.form.Get("id"))
	if err != nil {
		return editData{}, err
	}
	file, err := disk.Read(c.Path, vault.MaxNote)
	return editData{c.ID, v.form.Get("from"), string(file), ident.Of(string(file))}, err
}

func editPage(data editData) page {
	return page{Template: "edit", Title: "Edit " + ident.Short(data.ID), Data: data}
}

func editor(v *visit) (page, error) {
	data, err := v.editable()
	return editPage(data), err
}

func saveEdit(v *visit) (next string, err error) {
	data, err := v.editable()
	data.ID = cmp.Or(data.ID, v.form.Get("id"))
	// Browsers send a text area with CRLF.
	data.Markdown = strings.ReplaceAll(v.form.Get("markdown"), "\r\n", "\n")
	if err == nil && data.Original != v.form.Get("original") {
		err = errors.New("the file has changed since you opened it: save again to replace that version")
	}
	if err == nil {
		data.ID, err = v.act(review.Action{Verb: review.Edit, ID: data.ID, Markdown: []byte(data.Markdown)})
	}
	if err != nil {
		return "", refusal{err, editPage(data)}
	}
	return v.wayBack(data.ID), nil
}
