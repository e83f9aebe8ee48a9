package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
)

type keepCommand struct{ *env }

func newKeep(e *env) *cobra.Command {
	c := &keepCommand{env: e}
	return &cobra.Command{
		Use:               "keep ID...",
		Short:             "Approve conclusions, or bring back dropped ones",
		Example:           examples("kedge keep 7k3m"),
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
}

func (c *keepCommand) run(w *workspace.Workspace, ids []string) error {
	return act(c.env, w, review.Action{Verb: review.Keep}, ids...)
}
