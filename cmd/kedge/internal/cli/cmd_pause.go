package cli

import (
	"github.com/spf13/cobra"

	"kedge/config"
)

type pauseCommand struct{ *env }

func newPause(e *env) *cobra.Command {
	c := &pauseCommand{env: e}
	return &cobra.Command{
		Use:     "pause",
		Short:   "Stop capturing; what is said meanwhile is never filed",
		Example: examples("kedge pause"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
}

func (c *pauseCommand) run(*cobra.Command, []string) error {
	if err := config.Set(pausedKey, "true"); err != nil {
		return err
	}
	return c.report(true, func() { c.note("Capture is paused. `kedge resume` starts it again.") })
}
