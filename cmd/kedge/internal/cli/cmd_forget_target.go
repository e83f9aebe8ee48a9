package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/erase"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/disk"
	"kedge/internal/front"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

const (
	// minForgetID is the shortest prefix of an id that forget accepts.
	minForgetID = 4
	// marksSession holds the marks made outside any session, so each project's is its own.
	marksSession = "marks"
)

// target is what an id given to forget stands for.
type target struct {
	outcome
	subject *erase.Subject
	// remove takes it out through the write boundary.
	remove func(context.Context) error
	// anchors are its own, and drawn describes the conclusions that quote them.
	anchors []*vault.Anchor
	drawn   []string
}

func newTarget(w *workspace.Workspace, done outcome, remove func(*boundary.Writer) error, words ...string) *target {
	t := &target{outcome: done, subject: erase.NewSubject()}
	t.subject.Add(done.ID, words...)
	t.remove = func(ctx context.Context) error { return w.Write(ctx, remove) }
	return t
}

// findTarget returns the concept, conclusion, work item, anchor or session that id stands for, in that order.
func (c *forgetCommand) findTarget(w *workspace.Workspace, id string) (*target, error) {
	view, err := w.View(c.ctx)
	if err != nil {
		return nil, err
	}
	defer view.Close()
	if concept := view.Concept(id); concept != nil {
		remove := func(writer *boundary.Writer) error { return writer.ForgetConcept(concept) }
		return newTarget(w, outcome{concept.ID, "concept forgotten"}, remove, concept.Definition), nil
	}
	if len(id) < minForgetID {
		return nil, fmt.Errorf("forgetting cannot be undone, so give at least %d characters of the id, not %q",
			minForgetID, id)
	}
	conclusion, err := view.Resolve(id)
	if err == nil {
		return c.conclusionTarget(w, conclusion), nil
	}
	if !errors.Is(err, catalog.ErrUnknown) {
		return nil, err
	}
	if item, err := findWorkItem(view, id); err == nil {
		remove := func(writer *boundary.Writer) error {
			writer.ForgetWork(item)
			return nil
		}
		return newTarget(w, outcome{item.ID, "work item forgotten"}, remove, item.Title), nil
	}
	if anchor := w.Project.FindAnchor(id); anchor != nil {
		return c.anchorTarget(w, view, anchor.Session, anchor), nil
	}
	if session, err := catalog.Expand(id, w.Project.Sessions()); err == nil {
		return c.anchorTarget(w, view, session, nil), nil
	}
	return c.lostTarget(w, view, id)
}

func (c *forgetCommand) conclusionTarget(w *workspace.Workspace, conclusion *vault.Conclusion) *target {
	remove := func(writer *boundary.Writer) error { return c.forgetConclusion(writer, conclusion) }
	t := newTarget(w, forgottenFrom(conclusion), remove)
	t.subject.AddConclusion(conclusion)
	return t
}

func forgottenFrom(c *vault.Conclusion) outcome {
	return outcome{c.ID, "forgotten from " + string(c.Scope) + " scope"}
}

func (c *forgetCommand) forgetConclusion(writer *boundary.Writer, conclusion *vault.Conclusion) error {
	if conclusion.Scope == vault.Shared {
		c.warn("%s was shared: commit its removal, and mind that git's history still has it", ident.Short(conclusion.ID))
	}
	return writer.Forget(conclusion)
}

// anchorTarget is one anchor, or for nil the whole session, in every project that it worked in.
func (c *forgetCommand) anchorTarget(
	w *workspace.Workspace, view *workspace.View, session string, only *vault.Anchor,
) *target {
	t := &target{outcome: outcome{session, "session forgotten"}, subject: erase.NewSubject()}
	places := []*workspace.Workspace{w}
	if only != nil {
		t.outcome = outcome{only.ID, "anchor forgotten"}
	} else if session != marksSession {
		t.subject.Add(session)
		for _, p := range w.Project.Home.Projects() {
			if p.ID != w.Project.ID && disk.Exists(p.SessionDir(session)) {
				places = append(places, &workspace.Workspace{Project: p, Config: w.Config})
			}
		}
	}
	anchorsIn := func(p *vault.Project) []*vault.Anchor {
		if only != nil {
			return []*vault.Anchor{only}
		}
		// A file that does not parse goes with the session's folder.
		anchors, _ := p.Anchors(session)
		return anchors
	}
	for _, place := range places {
		t.anchors = append(t.anchors, anchorsIn(place.Project)...)
	}
	t.subject.AddAnchors(session, t.anchors)
	t.drawn = drawnFrom(view, t.anchors)
	t.remove = func(ctx context.Context) error {
		// The current project comes last, so that after a crash the id is still known here.
		for _, place := range slices.Backward(places) {
			err := place.Write(ctx, func(writer *boundary.Writer) error {
				remaining, err := writer.ForgetAnchors(session, anchorsIn(place.Project), only == nil)
				c.warnOfRemaining(remaining)
				for _, erased := range writer.Erased() {
					t.subject.AddConclusion(erased)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	return t
}

// lostTarget is a file that no longer parses, or what a forget that was cut short has left of an id.
func (c *forgetCommand) lostTarget(w *workspace.Workspace, view *workspace.View, prefix string) (*target, error) {
	damaged := erase.FindDamaged(w.Project, prefix)
	var ids []string
	for _, d := range damaged {
		ids = append(ids, d.ID)
	}
	events, _ := catalog.Events(w.Project)
	for _, event := range events {
		if event.Op == vault.OpForgotten && strings.HasPrefix(event.Subject, prefix) {
			ids = append(ids, event.Subject)
		}
	}
	id, err := catalog.Expand(prefix, vault.Distinct(ids))
	if errors.Is(err, catalog.ErrUnknown) {
		return nil, fmt.Errorf(
			"nothing has the id %q: `kedge search --json WORDS` shows those of conclusions, anchors and sessions",
			prefix)
	}
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(damaged, func(d erase.Damaged) bool { return d.ID == id })
	if at < 0 {
		return newTarget(w, outcome{id, "was forgotten already"}, (*boundary.Writer).FinishErasing), nil
	}
	d := damaged[at]
	header := vault.Header{ID: id}
	if d.Session != "" {
		return c.anchorTarget(w, view, d.Session, &vault.Anchor{Header: header, Session: d.Session}), nil
	}
	note := &vault.Conclusion{Header: header, Scope: vault.InProject}
	note.Claim, note.Why = front.Title(d.Body)
	for _, shelf := range w.Project.Shelves() {
		if strings.HasPrefix(d.Path, shelf.Dir) {
			note.Scope = shelf.Scope
		}
	}
	return c.conclusionTarget(w, note), nil
}

// drawnFrom describes the conclusions that quote some anchors.
func drawnFrom(view *workspace.View, anchors []*vault.Anchor) (lines []string) {
	ids := map[string]bool{}
	for _, a := range anchors {
		ids[a.ID] = true
	}
	for _, c := range view.All() {
		if slices.ContainsFunc(c.Evidence, func(e vault.Evidence) bool { return ids[e.Anchor] }) {
			view.Mask(&c.Proposal)
			lines = append(lines, fmt.Sprintf("%s %s: %s", ident.Short(c.ID), c.Status, text.Clip(c.Claim, 100)))
		}
	}
	return lines
}

// describeAnchors gives the start of each anchor, or of each entry if there is only one.
func (c *forgetCommand) describeAnchors(anchors []*vault.Anchor) (lines []string) {
	for _, a := range anchors {
		entries := a.Entries
		if len(anchors) > 1 {
			entries = entries[:min(len(entries), 1)]
		}
		for _, e := range entries {
			words := text.Clip(c.mask().Text(e.Text), 100)
			lines = append(lines, fmt.Sprintf("%s %s: %s", text.ShortDate(a.Time.Time), e.Role, words))
		}
	}
	return lines
}

// warnOfRemaining names the conclusions that were drawn from forgotten anchors and stay.
func (c *forgetCommand) warnOfRemaining(remaining []*vault.Conclusion) {
	for _, conclusion := range remaining {
		how := "without those quotes"
		if conclusion.Scope == vault.Shared {
			how = "and its copy in the repository still has the quotes"
		}
		c.warn("%s was drawn from it and stays, %s; `kedge forget %[1]s` erases it too", ident.Short(conclusion.ID), how)
	}
}
