package boundary

import (
	"cmp"
	"errors"
	"slices"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// Concept defines a concept, or adds to the one of that name. A model or an
// agent can add links and fill gaps, but not overwrite what a person wrote.
func (w *Writer) Concept(proposed vault.Concept, from Source) (*vault.Concept, error) {
	w.redactor.All(&proposed)
	if err := proposed.Normalize(); err != nil {
		return nil, err
	}
	for i := range proposed.Links {
		proposed.Links[i].Source = cmp.Or(proposed.Links[i].Source, string(from.Origin))
	}
	concept := cmp.Or(w.concepts[proposed.ID], w.tx.catalog.Concept(proposed.Name))
	if concept == nil {
		concept = &vault.Concept{Header: proposed.Header, Name: proposed.Name, Origin: from.Origin}
	}
	before, _ := concept.Markdown()
	written := *concept
	concept.Absorb(&proposed)
	if from.Origin == vault.ByPerson {
		concept.Origin = vault.ByPerson
	} else if written.Origin == vault.ByPerson {
		concept.Absorb(&written)
	}
	after, _ := concept.Markdown()
	if string(before) == string(after) && concept.Path != "" {
		return concept, nil
	}
	concept.Revision++
	concept.Scope = vault.InProject
	concept.Path = w.project.Path(vault.ConceptsDir, text.Slug(concept.Name)+"-"+concept.ID+".md")
	if own, err := vault.ReadConcept(concept.Path); err == nil {
		concept.Unknown = own.Unknown
	} else if disk.Exists(concept.Path) {
		return nil, err
	}
	data, err := concept.Markdown()
	w.tx.put(concept.Path, data)
	w.concepts[concept.ID] = concept
	return concept, err
}

var workOps = map[string]vault.Op{
	catalog.WorkOpen:  vault.OpWorkOpened,
	catalog.WorkDoing: vault.OpWorkBegun,
	catalog.WorkDone:  vault.OpWorkDone,
}

// workLogs are the logs that get a work item's events.
func workLogs(item *vault.WorkItem) []vault.Scope {
	return slices.Compact([]vault.Scope{vault.InProject, item.Scope})
}

// AddWork stores a work item. An agent's task is the same item whenever its
// session names it again.
func (w *Writer) AddWork(item vault.WorkItem) (*vault.WorkItem, error) {
	w.redactor.All(&item)
	item.Title = text.Clip(text.Line(item.Title), vault.MaxWorkTitle)
	if item.Title == "" {
		return nil, errors.New("a work item needs a title")
	}
	item.ID = ident.New()
	item.Scope = vault.InProject
	item.Created = cmp.Or(item.Created, vault.Now())
	if item.Source == vault.WorkFromTask {
		item.ID = vault.TaskID(item.Session, item.Title)
	}
	item.Path = w.project.Path(vault.WorkDir, item.ID+".md")
	if !disk.Exists(item.Path) && !w.tx.State(item.ID).Forgotten {
		data, err := item.Markdown()
		if err != nil {
			return nil, err
		}
		w.tx.put(item.Path, data)
	}
	w.SetWork(&item, cmp.Or(item.Status, catalog.WorkOpen))
	return &item, nil
}

// SetWork logs a work item's status.
func (w *Writer) SetWork(item *vault.WorkItem, status string) {
	item.Status = status
	if w.tx.State(item.ID).Work != workOps[status] {
		w.tx.record(workOps[status], item.ID, "", workLogs(item)...)
	}
}

const (
	maxHandoverLine  = 400
	maxHandoverSteps = 40
)

// Handover replaces a session's handover.
func (w *Writer) Handover(h vault.Handover) error {
	w.redactor.All(&h)
	for _, part := range h.Parts() {
		steps := part.Text.Steps()
		steps = steps[:min(len(steps), maxHandoverSteps)]
		for i, step := range steps {
			steps[i] = text.Clip(step, maxHandoverLine)
		}
		*part.Text = vault.PhraseOf(steps)
	}
	h.ID = ident.Safe(h.ID)
	return w.project.WriteHandover(h)
}

// FinishTask logs a session's task as done, and reports whether there is such a task.
func (w *Writer) FinishTask(session, title string) bool {
	task := &vault.WorkItem{Title: text.Line(title), Scope: vault.InProject}
	w.redactor.All(task)
	task.ID = vault.TaskID(session, task.Title)
	if w.tx.State(task.ID).Work == "" {
		return false
	}
	w.SetWork(task, catalog.WorkDone)
	return true
}

// CloseStep records that a later session did a handover's step. A step that is an
// agent's task becomes done; any other is no longer listed.
func (w *Writer) CloseStep(h *vault.Handover, step string) {
	if w.FinishTask(h.ID, step) {
		return
	}
	if state := w.tx.State(h.StepID(step)); !state.Forgotten && state.Work != vault.OpWorkDone {
		w.tx.record(vault.OpForgotten, h.StepID(step), "", vault.InProject)
	}
}

// ForgetConcept removes a concept's files, and the links to it from the concepts
// that are not shared.
func (w *Writer) ForgetConcept(concept *vault.Concept) error {
	// The event keeps an export from bringing it back.
	w.tx.record(vault.OpForgotten, concept.ID, "", vault.InProject)
	leadsToIt := func(link vault.Link) bool { return vault.ConceptID(link.To) == concept.ID }
	for _, shelf := range w.project.Shelves() {
		files, _ := shelf.Files(vault.ConceptsDir)
		for _, file := range files {
			account, _ := vault.ReadConcept(file.Path)
			switch {
			case account == nil:
			case account.ID == concept.ID:
				w.tx.remove(file.Path)
			case shelf.Scope != vault.Shared && slices.ContainsFunc(account.Links, leadsToIt):
				account.Links = slices.DeleteFunc(account.Links, leadsToIt)
				data, err := account.Markdown()
				if err != nil {
					return err
				}
				w.tx.put(file.Path, data)
			}
		}
	}
	return nil
}

// ForgetWork removes a work item's files. One that has none is no longer listed.
func (w *Writer) ForgetWork(item *vault.WorkItem) {
	if item.Path != "" {
		w.tx.remove(item.Path)
		w.tx.remove(w.project.Path(vault.WorkDir, item.ID+".md"))
	}
	w.tx.record(vault.OpForgotten, item.ID, "", workLogs(item)...)
}
