package cli

import (
	"errors"
	"fmt"

	"kedge/cmd/kedge/internal/export"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// archive gathers all that another vault needs of a project.
func (c *exportCommand) archive(view *workspace.View) export.Archive {
	p := view.Project
	events, _ := catalog.Events(p)
	archive := export.Archive{
		Format:      vault.Format,
		Project:     export.Project{ID: p.ID, Root: p.Checkout.Root, Remote: p.Checkout.ResolvedRemote(c.ctx)},
		Conclusions: forJSON(view, view.Judged(true)),
		Concepts:    orEmpty(view.Concepts()),
		Work:        orEmpty(view.Work(view.Judged(false))),
		Log:         orEmpty(vault.Ordered(events)),
	}
	if !c.anchors {
		return archive
	}
	for _, session := range p.Sessions() {
		anchors, err := p.Anchors(session)
		if err != nil {
			c.warn("skipped %v", err)
		}
		for _, a := range anchors {
			view.Mask(&a.Entries)
			whole := export.Anchor{Anchor: *a, Classes: a.ToolClasses, Pending: p.IsPending(session, a.ID)}
			archive.Anchors = append(archive.Anchors, whole)
		}
	}
	return archive
}

// exportAllProjects goes on after a project fails, and returns all the failures.
func (c *exportCommand) exportAllProjects(home vault.Home) error {
	settings, err := config.Load(nil)
	if err != nil {
		return err
	}
	backup := export.Backup{Format: vault.Format, Projects: []export.Archive{}}
	var problems []error
	for _, p := range home.Projects() {
		w, err := workspace.Of(p, settings)
		if err == nil && w.Policy.Excluded {
			c.warn("left out %s, which is excluded", p.Checkout.Root)
			continue
		}
		var view *workspace.View
		if err == nil {
			view, err = c.openView(w)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s is not in the export: %w", p.ID, err))
			continue
		}
		backup.Projects = append(backup.Projects, c.archive(view))
		view.Close()
	}
	c.note("Exported %s.", text.Count(len(backup.Projects), "project"))
	return errors.Join(append(problems, c.printJSON(backup))...)
}
