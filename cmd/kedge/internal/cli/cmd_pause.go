package cli

import (
	"time"

	"github.com/spf13/cobra"

	"kedge/config"
	"kedge/internal/policy"
	"kedge/vault"
)

type pauseCommand struct {
	*env
	here   bool
	length time.Duration
}

func newPause(e *env) *cobra.Command {
	c := &pauseCommand{env: e}
	cmd := &cobra.Command{
		Use:     "pause",
		Short:   "Stop capturing, in every project; what is said meanwhile is never filed",
		Example: examples("kedge pause", "kedge pause --here", "kedge pause --for 45m"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().BoolVar(&c.here, "here", false, "pause only this project, in all its worktrees")
	cmd.Flags().DurationVar(&c.length, "for", 0, "start again by itself after this long, such as 45m or 2h")
	return cmd
}

func (c *pauseCommand) run(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Changed("for") && c.length <= 0 {
		return usage("--for takes a time above zero, such as 45m or 2h")
	}
	pause, err := c.begin()
	if err != nil {
		return err
	}
	return c.report(true, func() {
		c.note("Capture is paused %s. What is said meanwhile is never filed.", pause)
		if pause.IsSetting() {
			c.note("`--here` limits a pause to this project, and `--for 45m` to a time.")
		}
	})
}

func (c *pauseCommand) begin() (policy.Pause, error) {
	pause := policy.Pause{From: time.Now()}
	if c.length > 0 {
		pause.Until = pause.From.Add(c.length)
	}
	if c.here {
		home, err := vault.FindHome()
		if err != nil {
			return pause, err
		}
		project, _ := home.Find(".")
		pause = pause.Only(project)
	}
	if !pause.IsSetting() {
		return pause, policy.Begin(c.ctx, pause)
	}
	if saved, _ := config.Saved(); saved.Capture.Paused {
		return pause, nil
	}
	if err := policy.Begin(c.ctx, pause); err != nil {
		return pause, err
	}
	return pause, config.Set(pausedKey, "true")
}
