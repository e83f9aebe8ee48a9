package catalog

import (
	"cmp"
	"maps"
	"slices"
	"time"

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
// questions and each branch's next steps are items without a file of their own.
func (c *Catalog) Work(all []*vault.Conclusion) []*vault.WorkItem {
	byID := map[string]*vault.WorkItem{}
	derive := func(item vault.WorkItem) {
		item.Format = vault.Format
		item.ID = derivedID(item)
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
	events, _ := Events(c.Project)
	ledger := vault.Fold(events)
	for _, item := range slices.Concat(c.handedOver(ledger), c.filedWork()) {
		byID[item.ID] = item
	}
	maps.DeleteFunc(byID, func(id string, _ *vault.WorkItem) bool { return ledger[id].Forgotten })
	for id, item := range byID {
		item.Status = cmp.Or(workStatus[ledger[id].Work], WorkOpen)
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *vault.WorkItem) int {
		return cmp.Or(a.Created.Compare(b.Created.Time), cmp.Compare(a.ID, b.ID))
	})
}

// OpenQuestions returns those of a conclusion's open questions whose work items are not done or forgotten.
func (c *Catalog) OpenQuestions(conclusion *vault.Conclusion) []string {
	return slices.DeleteFunc(slices.Clone(conclusion.Open), func(question string) bool {
		id := derivedID(vault.WorkItem{Source: vault.WorkFromQuestion, About: conclusion.ID, Title: question})
		state := c.States(id)[id]
		return state.Forgotten || state.Work == vault.OpWorkDone
	})
}

// derivedID is the id of a work item that has no file.
func derivedID(item vault.WorkItem) string {
	return ident.Of(item.Source, item.About, item.Session, item.Title)
}

// handedOver returns the steps of each living branch's latest handover.
func (c *Catalog) handedOver(ledger vault.Ledger) (items []*vault.WorkItem) {
	for _, h := range c.Project.LastHandovers() {
		// The handover of an early release keeps its step for as long as it has a file.
		expired := !h.Filed.IsZero() && time.Since(h.Time.Time) > vault.TaskLifetime
		if expired || c.Project.BranchGone(h) {
			continue
		}
		for _, step := range h.Steps() {
			// A step that is a task of the same session is listed, and expires, as that task.
			if ledger[vault.TaskID(h.ID, step)].Work != "" {
				continue
			}
			items = append(items, &vault.WorkItem{
				Header:  vault.Header{Format: vault.Format, ID: h.StepID(step)},
				Title:   step,
				Source:  vault.WorkFromHandover,
				Created: h.Time,
				Session: h.ID,
				Scope:   vault.InProject,
			})
		}
	}
	return items
}

// filedWork returns the items that have a file, less the tasks that expired or went with their branch.
func (c *Catalog) filedWork() (items []*vault.WorkItem) {
	gone := map[string]bool{}
	branchGone := func(session string) bool {
		if _, known := gone[session]; !known {
			h := c.Project.HandoverOf(session)
			gone[session] = h != nil && c.Project.BranchGone(h)
		}
		return gone[session]
	}
	for _, shelf := range c.Project.Shelves() {
		files, _ := shelf.Files(vault.WorkDir)
		for _, file := range files {
			item, err := vault.ReadWorkItem(file.Path)
			if err != nil {
				continue
			}
			item.Scope = shelf.Scope
			privateTask := item.Source == vault.WorkFromTask && item.Scope != vault.Shared
			if item.Expired(time.Now()) || privateTask && branchGone(item.Session) {
				continue
			}
			items = append(items, item)
		}
	}
	return items
}

// StepClosed reports whether a handover's step has been done or forgotten.
func (c *Catalog) StepClosed(h *vault.Handover, step string) bool {
	return slices.ContainsFunc([]string{h.StepID(step), vault.TaskID(h.ID, step)}, func(id string) bool {
		state := c.States(id)[id]
		return state.Forgotten || state.Work == vault.OpWorkDone
	})
}
