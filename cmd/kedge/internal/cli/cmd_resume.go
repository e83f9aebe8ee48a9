package cli

import (
	"github.com/spf13/cobra"

	"kedge/config"
	"kedge/config/lean"
	"kedge/hooks/capture"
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
	settings, err := config.Load(nil)
	if err == nil && settings.Capture.Paused {
		if err := c.skipUnread(settings.Capture); err != nil {
			return err
		}
	}
	if err := config.Set(pausedKey, "false"); err != nil {
		return err
	}
	return c.report(false, func() { c.note("Capture is on.") })
}

// skipUnread reads every transcript to its end while capture is still paused.
// Otherwise what was said during the pause would be filed after it.
func (c *resumeCommand) skipUnread(paused lean.Capture) error {
	home, err := vault.FindHome()
	if err != nil {
		return err
	}
	for _, p := range home.Projects() {
		reader := capture.Reader{Project: p, Settings: paused, Patience: lockTimeout}
		for _, known := range capture.Known(p) {
			if _, err := reader.Read(c.ctx, known.Target); err != nil {
				return err
			}
		}
	}
	return nil
}
