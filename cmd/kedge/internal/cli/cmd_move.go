package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
)

type moveCommand struct{ *env }

func newMove(e *env) *cobra.Command {
	c := &moveCommand{env: e}
	return &cobra.Command{
		Use:               "move ID user|project",
		Short:             "Keep a conclusion for all your projects, or for this one alone",
		Example:           examples("kedge move 7k3m user"),
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
}

func (c *moveCommand) run(w *workspace.Workspace, args []string) error {
	verb := review.Verb(args[1])
	if verb != review.ToUser && verb != review.ToProject {
		return usage("the scope is user or project, not %q; `kedge share` is for the repository", args[1])
	}
	return act(c.env, w, review.Action{Verb: verb}, args[0])
}
