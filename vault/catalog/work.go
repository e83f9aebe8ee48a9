package catalog

import (
	"cmp"
	"maps"
	"slices"

	"kedge/internal/ident"
	"kedge/vault"
)

// The statuses of a work item.
const (
	WorkOpen  = "open"
	WorkDoing = "doing"
	WorkDone  = "done"
)

// workStatus is a work item's status after an event. After any other it is open.
var workStatus = map[vault.Op]string{vault.OpWorkBegun: WorkDoing, vault.OpWorkDone: WorkDone}

// Work returns every work item, oldest first, with its status from the log. Open
// questions and each branch's next step are items without a file of their own.
func (c *Catalog) Work(all []*vault.Conclusion) []*vault.WorkItem {
	byID := map[string]*vault.WorkItem{}
	derive := func(item vault.WorkItem) {
		item.Format = vault.Format
		item.ID = ident.Of(item.Source, item.About, item.Session, item.Title)
		byID[item.ID] = &item
	}
	for _, conclusion := range all {
		if !conclusion.Status.Live() {
			continue
		}
		questions := conclusion.Open
		if conclusion.Kind == vault.Question {
			questions = append([]string{conclusion.Claim}, questions...)
		}
		for _, question := range questions {
			derive(vault.WorkItem{
				Title:   question,
				Source:  vault.WorkFromQuestion,
				Created: conclusion.Created,
				About:   conclusion.ID,
				Scope:   conclusion.Scope,
			})
		}
	}
	for _, h := range c.Project.LastHandovers() {
		if h.Next != "" {
			derive(vault.WorkItem{
				Title:   string(h.Next),
				Source:  vault.WorkFromHandover,
				Created: h.Time,
				Session: h.ID,
				Scope:   vault.InProject,
			})
		}
	}
	for _, shelf := range c.Project.Shelves() {
		files, _ := shelf.Files(vault.WorkDir)
		for _, file := range files {
			if item, err := vault.ReadWorkItem(file.Path); err == nil {
				item.Scope = shelf.Scope
				byID[item.ID] = item
				// A handover's next step is often an open task of the same session.
				delete(byID, ident.Of(vault.WorkFromHandover, "", item.Session, item.Title))
			}
		}
	}
	events, _ := Events(c.Project)
	ledger := vault.Fold(events)
	maps.DeleteFunc(byID, func(id string, _ *vault.WorkItem) bool { return ledger[id].Forgotten })
	for id, item := range byID {
		item.Status = cmp.Or(workStatus[ledger[id].Work], WorkOpen)
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *vault.WorkItem) int {
		return cmp.Or(a.Created.Compare(b.Created.Time), cmp.Compare(a.ID, b.ID))
	})
}

// History returns the events that name a conclusion, in order.
func History(events []vault.Event, id string) []vault.Event {
	var own []vault.Event
	for _, event := range events {
		if event.Subject == id || event.Other == id {
			own = append(own, event)
		}
	}
	return vault.Ordered(own)
}
