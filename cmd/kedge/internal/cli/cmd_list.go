package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
)

type listCommand struct {
	*env
	*selection
	all bool
}

func newList(e *env) *cobra.Command {
	c := &listCommand{env: e}
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the conclusions, newest first, with their verdicts",
		Example: examples("kedge list", "kedge list --all --json", "kedge list --kind gotcha --file queue/"),
		Args:    cobra.NoArgs,
		RunE:    e.withView(c.run),
	}
	cmd.Flags().BoolVar(&c.all, "all", false, "add the retired ones")
	c.selection = newSelection(cmd)
	return cmd
}

func (c *listCommand) run(view *workspace.View, _ []string) error {
	judged, err := c.pick(view, c.all)
	if err != nil {
		return err
	}
	return c.report(forJSON(view, judged), func() {
		for _, conclusion := range judged {
			c.say("%s", render.Row(conclusion))
		}
		if len(judged) == 0 && len(c.given()) > 0 {
			c.note("No conclusion matches. Retired ones need --all or --status.")
		} else if len(judged) == 0 {
			c.note("No conclusions yet. They come as you work, or from `kedge import` and `kedge mark`.")
		}
	})
}
