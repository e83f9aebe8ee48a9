package cli

import (
	"os"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/ui"
	"kedge/cmd/kedge/internal/workspace"
)

type uiCommand struct {
	*env
	noOpen bool
}

func newUI(e *env) *cobra.Command {
	c := &uiCommand{env: e}
	cmd := &cobra.Command{
		Use:     "ui",
		Short:   "Open a local page that shows why, and what stopped holding",
		Example: examples("kedge ui", "kedge ui --no-open"),
		Args:    cobra.NoArgs,
		RunE:    withProject(c.run),
	}
	cmd.Flags().BoolVar(&c.noOpen, "no-open", false, "only print the address")
	return cmd
}

func (c *uiCommand) run(w *workspace.Workspace, _ []string) error {
	return ui.Serve(c.ctx, w, !c.noOpen, os.Stdout)
}
