package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
)

type showCommand struct{ *env }

func newShow(e *env) *cobra.Command {
	c := &showCommand{env: e}
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show a conclusion with its premises and evidence, or an anchor",
		Example:           examples("kedge show 7k3m"),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              e.withQuickView(c.run),
	}
}

func (c *showCommand) run(view *workspace.View, args []string) error {
	conclusion, err := view.Show(args[0])
	if err == nil {
		return c.report(conclusion.Filled(), func() {
			path := c.mask().NotePath(conclusion.Path, conclusion.Claim)
			c.say("%s\n%s", render.Conclusion(conclusion), render.Faint(strings.ReplaceAll(path, "\n", " ")))
		})
	}
	if anchor := view.Anchor(args[0]); anchor != nil {
		return c.report(anchor, func() { c.say("%s", render.Anchor(anchor)) })
	}
	return err
}
