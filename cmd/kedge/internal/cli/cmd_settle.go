package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
)

type settleCommand struct {
	*env
	both bool
}

func newSettle(e *env) *cobra.Command {
	c := &settleCommand{env: e}
	cmd := &cobra.Command{
		Use:               "settle ID",
		Short:             "End a contest: this conclusion wins and supersedes its opponents",
		Example:           examples("kedge settle 7k3m", "kedge settle 7k3m --both"),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
	cmd.Flags().BoolVar(&c.both, "both", false, "they do not conflict: let both stand")
	return cmd
}

func (c *settleCommand) run(w *workspace.Workspace, args []string) error {
	verb := review.Win
	if c.both {
		verb = review.Both
	}
	return act(c.env, w, review.Action{Verb: verb}, args[0])
}
