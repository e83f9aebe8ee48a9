package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
)

type dropCommand struct {
	*env
	*bulk
}

func newDrop(e *env) *cobra.Command {
	c := &dropCommand{env: e}
	cmd := &cobra.Command{
		Use:               "drop ID...",
		Short:             "Retire conclusions; the distiller will not propose them again",
		Example:           examples("kedge drop 7k3m", "kedge drop --status unreviewed --older-than 30d"),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
	c.bulk = newBulk(cmd)
	cmd.Args = c.idsOrFilters
	return cmd
}

func (c *dropCommand) run(w *workspace.Workspace, ids []string) error {
	what := chore{question: "Drop them?", done: "dropped", skips: []vault.Status{vault.Dropped}}
	return c.review(c.env, w, review.Drop, what, ids)
}
