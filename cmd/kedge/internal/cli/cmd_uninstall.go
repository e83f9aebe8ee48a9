package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/health"
	"kedge/hooks/install"
	"kedge/internal/git"
	"kedge/vault"
	"kedge/watcher"
)

type uninstallCommand struct {
	*env
	hosts  []string
	dryRun bool
}

func newUninstall(e *env) *cobra.Command {
	c := &uninstallCommand{env: e}
	cmd := &cobra.Command{
		Use:     "uninstall",
		Short:   "Take kedge out of your coding agents; the vault stays",
		Example: examples("kedge uninstall", "kedge uninstall --host gemini"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	hostFlag(cmd, &c.hosts, "without it, all")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "say what would change")
	cmd.Flags().BoolP("yes", "y", false, "has no effect, since uninstall asks nothing")
	cmd.Flags().String("scope", "", "has no effect, since uninstall covers every scope")
	return cmd
}

// run opens no workspace, so that it works even if kedge's settings are broken.
func (c *uninstallCommand) run(*cobra.Command, []string) error {
	if err := checkHosts(c.hosts); err != nil {
		return err
	}
	home, err := vault.FindHome()
	if err != nil {
		return err
	}
	root := git.Find(".").Root
	receipt, err := install.UninstallFrom(c.hosts, home, root, c.dryRun)
	if err == nil && !c.dryRun && (len(c.hosts) == 0 || len(health.Hosts(root)) == 0) {
		err = c.stopWatcher(home)
	}
	for _, host := range health.Hosts(root) {
		if host.Plugin && (len(c.hosts) == 0 || slices.Contains(c.hosts, host.Name)) {
			receipt.Warnings = append(receipt.Warnings, "the plugin is still enabled: run `"+host.RemovePlugin+"`")
		}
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
