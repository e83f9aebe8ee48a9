package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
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
	var ids []string
	err = w.Write(c.ctx, func(writer *boundary.Writer) error {
		for _, name := range names {
			id, err := shareOne(writer, view, name)
			if err != nil {
				return err
			}
			outcomes = append(outcomes, outcome{id, "shared"})
			ids = append(ids, id)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, warning := range review.ShareWarnings(view, ids) {
		c.warn("%s", warning)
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
