package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"kedge/config"
	"kedge/config/lean"
	"kedge/hooks/capture"
	"kedge/internal/policy"
	"kedge/vault"
)

type resumeCommand struct{ *env }

func newResume(e *env) *cobra.Command {
	c := &resumeCommand{env: e}
	return &cobra.Command{
		Use:     "resume",
		Short:   "Capture again, from the next prompt on",
		Example: examples("kedge resume"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
}

func (c *resumeCommand) run(*cobra.Command, []string) error {
	if err := c.end(); err != nil {
		return err
	}
	home, err := vault.FindHome()
	if err != nil {
		return err
	}
	settings, err := lean.Load()
	if err != nil {
		return err
	}
	after, err := policy.For(home, settings.Capture, ".")
	if err != nil {
		return err
	}
	return c.report(false, func() {
		if after.Paused {
			c.warn("%s", after.Notice())
		} else {
			c.note("Capture is on.")
		}
		for _, pause := range after.Elsewhere() {
			c.note("It is still paused %s there.", pause)
		}
	})
}

// end ends the pauses that hold here: those of every project, and this project's own.
func (c *resumeCommand) end() error {
	home, err := vault.FindHome()
	if err != nil {
		return err
	}
	saved, err := config.Saved()
	if err != nil {
		return err
	}
	setting := saved.Capture.Paused
	here, err := policy.For(home, lean.Capture{}, ".")
	if err != nil || !setting && !here.Commanded() {
		return err
	}
	paused := func(dir string) bool { return setting || here.SharesPause(dir) }
	if err := capture.PassOver(c.ctx, home, paused, lockTimeout); err != nil {
		return fmt.Errorf("capture is still paused, since what was said meanwhile could not be passed over: %w", err)
	}
	if err := here.End(c.ctx, setting); err != nil || !setting {
		return err
	}
	return config.Set(pausedKey, "false")
}
