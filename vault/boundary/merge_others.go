package boundary

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/internal/reconcile"
)

var errNoID = errors.New("its id is missing, or holds more than letters, digits, - and _")

// mergeEach merges a list, and counts what was withheld and names what was refused.
func mergeEach[T any](m *merger, what string, items []*T, mergeOne func(*T) error) {
	for i, item := range items {
		err := errNoID
		if item != nil {
			err = mergeOne(item)
		}
		if errors.Is(err, ErrUnwanted) {
			m.done.Withheld++
		} else if err != nil {
			m.refuse(what, i, err)
		}
	}
}

func (m *merger) mergeConcept(theirs *vault.Concept) error {
	m.redactor.All(theirs)
	if err := theirs.Normalize(); err != nil {
		return err
	}
	theirs.Revision = min(max(theirs.Revision, 0), maxClock)
	m.exported[theirs.ID] = true
	gone := func(id string) bool { return m.forgottenOnlyHere(id) && !m.hasConcept(id) }
	if gone(theirs.ID) {
		return ErrUnwanted
	}
	theirs.Links = slices.DeleteFunc(theirs.Links, func(l vault.Link) bool { return gone(vault.ConceptID(l.To)) })
	merged := theirs
	ours := cmp.Or(m.concepts[theirs.ID], m.tx.catalog.Concept(theirs.Name))
	if ours != nil {
		merged = reconcile.Concepts(ours, theirs)
	}
	if merged == ours {
		return nil
	}
	merged.Path = m.project.Path(vault.ConceptsDir, text.Slug(merged.Name)+"-"+merged.ID+".md")
	if own, err := vault.ReadConcept(merged.Path); err == nil {
		merged.Unknown = own.Unknown
	} else if disk.Exists(merged.Path) {
		return err
	}
	if err := m.putNote(merged.Path, merged, vault.MaxNote); err != nil {
		return err
	}
	m.concepts[merged.ID] = merged
	m.done.Concepts++
	return nil
}

func (m *merger) hasConcept(id string) bool {
	return slices.ContainsFunc(m.tx.catalog.Concepts(), func(c *vault.Concept) bool { return c.ID == id })
}

func (m *merger) putNote(path string, note interface{ Markdown() ([]byte, error) }, limit int) error {
	data, err := note.Markdown()
	if err != nil {
		return err
	}
	if len(data) > limit {
		return fmt.Errorf("it is larger than the limit of %d KiB", limit>>10)
	}
	m.tx.put(path, data)
	return nil
}

func (m *merger) mergeWork() {
	listed := map[string]bool{}
	for _, item := range m.tx.catalog.Work(nil) {
		listed[item.ID] = true
	}
	mergeEach(m, "work item", m.from.Work, func(item *vault.WorkItem) error {
		return m.mergeWorkItem(item, listed[item.ID])
	})
}

func (m *merger) mergeWorkItem(item *vault.WorkItem, listed bool) error {
	m.redactor.All(item)
	item.Title = text.Clip(text.Line(item.Title), vault.MaxWorkTitle)
	switch {
	case !ident.Valid(item.ID):
		return errNoID
	case item.Title == "":
		return errors.New("a work item needs a title")
	case m.forgotten(item.ID) || m.forgotten(item.Session):
		return ErrUnwanted
	}
	m.exported[item.ID] = true
	if op := workOps[item.Status]; op != "" && item.Status != catalog.WorkOpen && len(m.theirs[item.ID]) == 0 {
		m.derive(op, item.ID, "", 2)
	}
	path := m.project.Path(vault.WorkDir, item.ID+".md")
	// A question comes with its conclusion.
	if listed || item.Source == vault.WorkFromQuestion || disk.Exists(path) {
		return nil
	}
	if item.Source == vault.WorkFromHandover {
		// The handover stays behind, and a task expires as its step would have.
		item.Source = vault.WorkFromTask
	}
	if err := m.putNote(path, item, vault.MaxNote); err != nil {
		return err
	}
	m.done.Work++
	return nil
}

func (m *merger) mergeAnchors() {
	pending := map[string]bool{}
	for _, id := range m.from.Pending {
		pending[id] = true
	}
	mergeEach(m, "anchor", m.from.Anchors, func(a *vault.Anchor) error { return m.mergeAnchor(a, pending[a.ID]) })
}

// mergeAnchor never replaces an anchor, since words may have been erased from the one that is here.
func (m *merger) mergeAnchor(a *vault.Anchor, pending bool) error {
	const maxAnchor = 64 << 20
	if !ident.Valid(a.ID) || a.Session == "" {
		return errNoID
	}
	path := m.project.AnchorPath(a.Session, a.ID)
	if disk.Exists(path) {
		return nil
	}
	if m.unwanted[a.ID] || m.forgotten(a.ID) || m.forgotten(ident.Safe(a.Session)) {
		return ErrUnwanted
	}
	a.Entries = slices.DeleteFunc(a.Entries, func(e vault.Entry) bool { return m.forgotten(e.Record) })
	m.redactor.All(a)
	for i := range a.Entries {
		// These stand outside the block quotes, where a new line would pass for structure.
		e := &a.Entries[i]
		e.Role = vault.Role(text.Line(string(e.Role)))
		e.Record = text.Line(e.Record)
		e.Tool = text.Line(e.Tool)
		e.Outcome = text.Line(e.Outcome)
		if !e.Spoken() {
			e.Text = text.Line(e.Text)
		}
	}
	if err := m.putNote(path, a, maxAnchor); err != nil {
		return err
	}
	if pending {
		m.tx.put(m.project.Path("state", "pending", ident.Safe(a.Session)+"."+a.ID), []byte{})
	}
	m.done.Anchors++
	return nil
}
