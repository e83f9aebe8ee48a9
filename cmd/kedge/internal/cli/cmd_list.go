package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
)

type listCommand struct {
	*env
	all bool
}

func newList(e *env) *cobra.Command {
	c := &listCommand{env: e}
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the conclusions, newest first, with their verdicts",
		Example: examples("kedge list", "kedge list --all --json"),
		Args:    cobra.NoArgs,
		RunE:    e.withView(c.run),
	}
	cmd.Flags().BoolVar(&c.all, "all", false, "add the retired ones")
	return cmd
}

func (c *listCommand) run(view *workspace.View, _ []string) error {
	judged := view.Judged(c.all)
	return c.report(forJSON(view, judged), func() {
		for _, conclusion := range judged {
			c.say("%s", render.Row(conclusion))
		}
		if len(judged) == 0 {
			c.note("No conclusions yet. They come as you work, or from `kedge import` and `kedge mark`.")
		}
	})
}
