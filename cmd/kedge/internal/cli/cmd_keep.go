package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
)

type keepCommand struct {
	*env
	*bulk
}

func newKeep(e *env) *cobra.Command {
	c := &keepCommand{env: e}
	cmd := &cobra.Command{
		Use:               "keep ID...",
		Short:             "Approve conclusions, or bring back dropped ones",
		Example:           examples("kedge keep 7k3m", "kedge keep --origin import --kind convention"),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
	c.bulk = newBulk(cmd)
	cmd.Args = c.idsOrFilters
	return cmd
}

func (c *keepCommand) run(w *workspace.Workspace, ids []string) error {
	what := chore{question: "Keep them?", done: "kept", skips: []vault.Status{vault.Kept, vault.Superseded}}
	return c.review(c.env, w, review.Keep, what, ids)
}
