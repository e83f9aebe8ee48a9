package ui

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/review"
	"kedge/internal/ident"
	"kedge/vault"
)

const listedPerPage = 50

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
	offer(len(failures(c)) > 0 || live && len(c.Outdated) > 0, review.Reaffirm, reaffirming(c))
	offer(c.Status == vault.Unreviewed, review.Keep, "Keep")
	offer(c.Status == vault.Dropped || c.Status == vault.Lapsed, review.Keep, "Bring back")
	offer(live && c.Scope != vault.Shared, review.Share, "Share")
	offer(live && c.Scope == vault.InProject, review.ToUser, "Move to user scope")
	offer(live && c.Scope == vault.InUser, review.ToProject, "Move to project scope")
	offer(live, review.Drop, "Drop")
	return buttons
}

// reaffirming is the label of the button that reaffirms a conclusion.
func reaffirming(c *vault.Conclusion) string {
	if len(failures(c)) > 0 {
		return "Reaffirm without the failed premise"
	}
	confirm := review.Confirmation(c)
	return strings.ToUpper(confirm[:1]) + confirm[1:]
}

type reviewData struct {
	// Item is nil when nothing is left.
	Item   *argument
	Reason review.Reason
	// Left says what became of the item that was on show, if it left the queue without this tab.
	Left string
	// Last is this tab's last step, and Did its key or else noStep.
	Last step
	Did  string
	// Passed counts the items dealt with, and Skipped those of them that still wait.
	Passed, Skipped, Position, Total int
}

func reviewing(v *visit) (page, error) {
	queue := review.Queue(v.all, v.recentUsage())
	if v.form.Has("list") {
		return v.listing(queue), nil
	}
	passed := v.sitting.passed()
	queue = slices.DeleteFunc(queue, func(c *vault.Conclusion) bool { return passed[c.ID] })
	data := reviewData{
		Last:     v.sitting.find(v.form.Get("did"), ""),
		Passed:   len(passed),
		Skipped:  v.waiting - len(queue),
		Position: len(passed) + 1,
		Total:    len(passed) + len(queue),
	}
	data.Did = cmp.Or(data.Last.Key, noStep)
	// A live update must show the same item and undo the same step, or a key
	// press could act on something that the person has not read.
	self := url.Values{"did": {data.Did}}
	id := cmp.Or(v.form.Get("shown"), v.form.Get("id"))
	asked := slices.IndexFunc(queue, func(c *vault.Conclusion) bool { return c.ID == id })
	switch {
	case asked < 0 && v.form.Has("shown"):
		data.Left = whatBecameOf(id, v.byID[id])
		self.Set("shown", id)
	case len(queue) > 0:
		c := queue[max(0, asked)]
		data.Item = new(v.argument(c))
		data.Reason = review.ReasonFor(c)
		self.Set("shown", c.ID)
	}
	return page{Template: "review", Title: "Review", Data: data, Self: "review?" + self.Encode()}, nil
}

// whatBecameOf says why a conclusion is no longer in the queue. c is nil if it is gone.
func whatBecameOf(id string, c *vault.Conclusion) string {
	short := ident.Short(id)
	switch {
	case c == nil:
		return short + " was forgotten, or is not on this branch"
	case !c.Status.Live():
		return short + " was " + string(c.Status) + " elsewhere"
	case review.ReasonFor(c) == "":
		return short + " is " + string(c.Status) + ", and no longer needs review"
	}
	return short + " was dealt with in another tab"
}

// listData is the queue as a list, for acting on many at once.
type listData struct {
	// Only is the reason that the list is limited to, or "".
	Only    review.Reason
	Reasons []reasonCount
	Page    paged[*vault.Conclusion]
	// Seen has each listed conclusion's version.
	Seen map[string]string
}

type reasonCount struct {
	Reason review.Reason
	Count  int
}

func (v *visit) listing(queue []*vault.Conclusion) page {
	data := listData{Only: review.Reason(v.form.Get("list")), Seen: map[string]string{}}
	var listed []*vault.Conclusion
	for _, c := range queue {
		reason := review.ReasonFor(c)
		// The queue is in order of reason.
		if len(data.Reasons) == 0 || data.Reasons[len(data.Reasons)-1].Reason != reason {
			data.Reasons = append(data.Reasons, reasonCount{Reason: reason})
		}
		data.Reasons[len(data.Reasons)-1].Count++
		if data.Only == "" || data.Only == reason {
			listed = append(listed, c)
		}
	}
	data.Page = paginate(listed, listedPerPage, v.form)
	for _, c := range data.Page.Items {
		data.Seen[c.ID] = v.seen(c)
	}
	return page{Template: "review-list", Title: "Review", Data: data}
}
