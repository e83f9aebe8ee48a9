package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
	"kedge/watcher"
)

type watchCommand struct {
	*env
	once       bool
	background bool
}

func newWatch(e *env) *cobra.Command {
	c := &watchCommand{env: e}
	cmd := &cobra.Command{
		Use:     "watch",
		Short:   "Run the watcher, which hooks otherwise start when it is needed",
		Example: examples("kedge watch", "kedge watch --once"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().BoolVar(&c.once, "once", false, "finish all pending work now, and exit: 1 if some is still pending")
	cmd.Flags().BoolVar(&c.background, "background", false, "exit when idle, or at once if a watcher runs")
	_ = cmd.Flags().MarkHidden("background")
	return cmd
}

func (c *watchCommand) run(*cobra.Command, []string) error {
	if c.once {
		w, err := workspace.Open(".", nil)
		if err != nil {
			return err
		}
		return finishPending(c.env, w, watcher.Options{}, nil)
	}
	home, err := vault.FindHome()
	if err != nil {
		return err
	}
	if !c.background {
		c.note("Watching %s. Press Ctrl-C to stop.", home)
	}
	return watcher.Watch(c.ctx, home, c.background, func(line string) { c.note("%s", line) })
}
