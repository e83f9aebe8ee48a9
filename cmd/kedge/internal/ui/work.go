package ui

import (
	"net/url"
	"slices"

	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

const workPerPage = 8

var (
	workStatuses = []string{catalog.WorkDoing, catalog.WorkOpen, catalog.WorkDone}
	workTitles   = map[string]string{
		catalog.WorkDoing: "In progress",
		catalog.WorkOpen:  "Open",
		catalog.WorkDone:  "Done",
	}
)

type workData struct {
	Lanes   []lane
	Roadmap []stage
	Items   int
}

type lane struct {
	Status, Title string
	Page          paged[*vault.WorkItem]
}

// stage is the concepts that have one status.
type stage struct {
	Status string
	Goals  []goal
}

// goal is a concept, and how much of the work about it is done.
type goal struct {
	*vault.Concept
	Done, Total int
}

func work(v *visit) (page, error) {
	items := v.workItems()
	data := workData{Items: len(items), Roadmap: roadmap(v.concepts, items)}
	for _, status := range workStatuses {
		var own []*vault.WorkItem
		for _, item := range slices.Backward(items) {
			if item.Status == status {
				own = append(own, item)
			}
		}
		// One lane is paged at a time.
		form := url.Values{"lane": {status}}
		if v.form.Get("lane") == status {
			form = v.form
		}
		data.Lanes = append(data.Lanes, lane{status, workTitles[status], paginate(own, workPerPage, form)})
	}
	return page{Template: "work", Title: "Work", Data: data}, nil
}

func roadmap(concepts []*vault.Concept, items []*vault.WorkItem) (stages []stage) {
	done := map[string]int{}
	total := map[string]int{}
	for _, item := range items {
		id := vault.ConceptID(item.About)
		total[id]++
		if item.Status == catalog.WorkDone {
			done[id]++
		}
	}
	for _, status := range []string{"planned", "building", "live", "deprecated"} {
		s := stage{Status: status}
		for _, concept := range concepts {
			if concept.Status == status {
				s.Goals = append(s.Goals, goal{concept, done[concept.ID], total[concept.ID]})
			}
		}
		if len(s.Goals) > 0 {
			stages = append(stages, s)
		}
	}
	return stages
}

// changeWork sets the status of the item that the form names, or else adds one.
func changeWork(v *visit) (next string, err error) {
	id := v.form.Get("id")
	status := v.form.Get("status")
	said := "Added."
	if title := text.Line(v.form.Get("title")); text.Clip(title, vault.MaxWorkTitle) != title {
		said = "Added, but the title was cut to " + text.Count(vault.MaxWorkTitle, "character") + ". In full: " + title
	}
	change := func(w *boundary.Writer) error {
		item := vault.WorkItem{Title: v.form.Get("title"), About: v.form.Get("about"), Source: vault.WorkByHand}
		_, err := w.AddWork(item)
		return err
	}
	if id != "" {
		at := slices.IndexFunc(v.workItems(), func(item *vault.WorkItem) bool { return item.ID == id })
		if at < 0 || !slices.Contains(workStatuses, status) {
			return "", missing("There is no such work item, or no such status.")
		}
		item := *v.workItems()[at]
		if was := v.form.Get("was"); was != "" && was != item.Status {
			changed := "That item has since been moved to " + workTitles[item.Status] + ", so nothing was changed."
			v.sitting.tell(notice{Text: changed, Failed: true})
			return "work", nil
		}
		said = "Moved to " + workTitles[status] + "."
		change = func(w *boundary.Writer) error {
			w.SetWork(&item, status)
			return nil
		}
	}
	outcome := notice{Text: said}
	if err := v.writable().Write(v.ctx, change); err != nil {
		outcome = notice{Text: err.Error(), Failed: true}
	}
	v.sitting.tell(outcome)
	return "work", nil
}
