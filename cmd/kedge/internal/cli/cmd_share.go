package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

type shareCommand struct{ *env }

func newShare(e *env) *cobra.Command {
	c := &shareCommand{env: e}
	return &cobra.Command{
		Use:               "share ID...",
		Short:             "Copy conclusions, concepts or work items into the repository's .kedge/",
		Example:           examples("kedge share 7k3m && git add .kedge", "kedge share billing"),
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
}

func (c *shareCommand) run(w *workspace.Workspace, names []string) error {
	view, err := w.QuickView(c.ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	var outcomes []outcome
	err = w.Write(c.ctx, func(writer *boundary.Writer) error {
		for _, name := range names {
			id, err := shareOne(writer, view, name)
			if err != nil {
				return err
			}
			outcomes = append(outcomes, outcome{id, "shared"})
		}
		return nil
	})
	if err != nil {
		return err
	}
	c.warnOfPrivateChecks(view, outcomes)
	if view.Judge.Ignored(".kedge/log") {
		c.warn("git ignores .kedge/, so your team will not get it: take it out of the ignore file")
	}
	c.note("Commit .kedge/ to give it to your team; kedge never commits or pushes.")
	return reportOutcomes(c.env, outcomes...)
}

// shareOne shares the conclusion, concept or work item that name stands for, in that order.
func shareOne(writer *boundary.Writer, view *workspace.View, name string) (id string, err error) {
	conclusion, err := writer.Resolve(name)
	if err == nil {
		return conclusion.ID, writer.Share(conclusion)
	}
	if !errors.Is(err, catalog.ErrUnknown) {
		return "", err
	}
	if concept := view.Concept(name); concept != nil {
		return concept.ID, writer.ShareConcept(concept)
	}
	if item, err := findWorkItem(view, name); err == nil {
		return item.ID, writer.ShareWork(item)
	}
	return "", err
}

// warnOfPrivateChecks names the checks that a teammate's checkout cannot run.
func (c *shareCommand) warnOfPrivateChecks(view *workspace.View, shared []outcome) {
	// The view was opened before the write, so it does not know of these.
	justShared := map[string]bool{}
	for _, o := range shared {
		justShared[o.ID] = true
	}
	for _, o := range shared {
		conclusion := view.Get(o.ID)
		if conclusion == nil {
			continue
		}
		id := ident.Short(conclusion.ID)
		for _, premise := range conclusion.AllPremises() {
			if groundID := premise.RestsOn(); groundID != "" {
				ground := view.Get(groundID)
				if ground != nil && ground.Scope != vault.Shared && !justShared[ground.ID] {
					c.warn("%s rests on %s, which your team cannot check until you share it too", id, ident.Short(ground.ID))
				}
			} else if check := premise.Check; check != nil && view.Judge.Ignored(check.File) {
				c.warn("%s has a check on %s, which git ignores: it is unchecked wherever that file is missing", id, check.File)
			}
		}
	}
}
