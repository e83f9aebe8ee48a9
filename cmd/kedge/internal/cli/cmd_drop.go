package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
)

type dropCommand struct{ *env }

func newDrop(e *env) *cobra.Command {
	c := &dropCommand{env: e}
	return &cobra.Command{
		Use:               "drop ID...",
		Short:             "Retire conclusions; the distiller will not propose them again",
		Example:           examples("kedge drop 7k3m"),
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
}

func (c *dropCommand) run(w *workspace.Workspace, ids []string) error {
	return act(c.env, w, review.Action{Verb: review.Drop}, ids...)
}
