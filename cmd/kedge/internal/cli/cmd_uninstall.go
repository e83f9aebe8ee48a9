package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"kedge/hooks"
	"kedge/hooks/install"
	"kedge/internal/git"
	"kedge/vault"
	"kedge/watcher"
)

type uninstallCommand struct {
	*env
	dryRun bool
}

func newUninstall(e *env) *cobra.Command {
	c := &uninstallCommand{env: e}
	cmd := &cobra.Command{
		Use:     "uninstall",
		Short:   "Take kedge out of " + hooks.DefaultHost().Title + "; the vault stays",
		Example: examples("kedge uninstall"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "say what would change")
	cmd.Flags().BoolP("yes", "y", false, "has no effect, since uninstall asks nothing")
	cmd.Flags().String("scope", "", "has no effect, since uninstall covers every scope")
	return cmd
}

// run opens no workspace, so that it works even if kedge's settings are broken.
func (c *uninstallCommand) run(*cobra.Command, []string) error {
	home, err := vault.FindHome()
	if err != nil {
		return err
	}
	root := git.Find(".").Root
	receipt, err := install.Uninstall(home, root, c.dryRun)
	if err == nil && !c.dryRun {
		err = c.stopWatcher(home)
	}
	if install.Inspect(root, "").Plugin {
		receipt.Warnings = append(receipt.Warnings, "the plugin is still enabled: run `"+hooks.DefaultHost().RemovePlugin+"`")
	}
	// What was removed is reported even if the rest failed.
	reportErr := reportReceipt(c.env, receipt, c.dryRun, "Removed", "kedge is not installed; nothing changed.")
	if err != nil || reportErr != nil {
		return errors.Join(err, reportErr)
	}
	if !c.dryRun {
		c.note("Your notes are still in %s; delete that folder to be rid of them.", home)
	}
	return nil
}

// stopWatcher ends a running watcher by taking its place and letting go.
func (c *uninstallCommand) stopWatcher(home vault.Home) error {
	if !watcher.Running(home) {
		return nil
	}
	release, err := watcher.TakeOver(c.ctx, home)
	if err != nil {
		return err
	}
	release()
	return nil
}
