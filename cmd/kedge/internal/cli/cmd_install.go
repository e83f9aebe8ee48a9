package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/config/lean"
	"kedge/hooks"
	"kedge/hooks/install"
	"kedge/vault"
)

type installCommand struct {
	*env
	hosts    []string
	scope    string
	provider string
	yes      bool
	dryRun   bool
}

// installPlan is what install is to do, from its flags and the user's answers.
type installPlan struct {
	// hosts names those to install into. Each gets the same options.
	hosts   []string
	options install.Options
	// settings are kedge's own, by key. An empty value leaves a setting as it is.
	settings map[string]string
	// excerpts is the answer for distiller.excerpts, if it was asked.
	excerpts string
	// importHere and importAll ask for past sessions: this project's, or every project's.
	importHere, importAll bool
}

func newInstall(e *env) *cobra.Command {
	c := &installCommand{env: e}
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Register the hooks, skills and MCP server with a coding agent",
		Example: examples(
			"kedge install",
			"kedge install --yes --distiller claude",
			"kedge install --host codex --host gemini",
			"kedge install --scope local --dry-run",
		),
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	hostFlag(cmd, &c.hosts, "without it you are asked, and --yes means "+hooks.DefaultHost().Name)
	cmd.Flags().StringVar(&c.scope, "scope", "user", "user (every project) or local (this one)")
	cmd.Flags().StringVar(&c.provider, "distiller", "", "claude, offline or openai")
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false,
		"ask nothing: the distiller stays offline unless one is named, and the client gets only kedge's own entries")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "say what would change")
	_ = cmd.RegisterFlagCompletionFunc("distiller", cobra.FixedCompletions(providers, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *installCommand) run(*cobra.Command, []string) error {
	if c.scope != "user" && c.scope != "local" {
		return usage("--scope is user or local, not %q", c.scope)
	}
	if c.provider != "" && !slices.Contains(providers, c.provider) {
		return usage("--distiller is claude, offline or openai, not %q", c.provider)
	}
	if err := checkHosts(c.hosts); err != nil {
		return err
	}
	w, err := workspace.Open(".", nil)
	if err != nil {
		return err
	}
	plan, err := c.planFromFlags(w)
	if err != nil {
		return err
	}
	if !c.yes && !c.dryRun {
		if err := c.interview(w, plan); err != nil {
			return err
		}
	}
	return c.apply(w, plan)
}

func (c *installCommand) planFromFlags(w *workspace.Workspace) (*installPlan, error) {
	dir, err := binariesDir()
	if err != nil {
		return nil, err
	}
	options := install.Options{
		Binaries: dir,
		Home:     w.Project.Home,
		DryRun:   c.dryRun,
	}
	// The interview needs it too, to suggest a distiller.
	if !c.yes || len(c.hosts) == 0 || slices.ContainsFunc(c.hosts, isDefaultHost) {
		options.Version = install.ClientVersion(c.ctx, w.Config.Distiller.Command)
	}
	if c.scope == "local" {
		options.Project = w.Project.Checkout.Root
	}
	plan := &installPlan{hosts: vault.Distinct(c.hosts), options: options}
	plan.settings = map[string]string{providerKey: c.provider}
	if len(plan.hosts) == 0 {
		plan.hosts = []string{hooks.DefaultHost().Name}
	}
	return plan, nil
}

// register installs into each host. A rehearsal comes first, so that a file which
// does not parse leaves every host as it was.
func (plan *installPlan) register() (install.Receipt, error) {
	rehearsal := plan.options
	rehearsal.DryRun = true
	receipt, err := installEach(plan.hosts, rehearsal)
	if err != nil || plan.options.DryRun {
		return receipt, err
	}
	return installEach(plan.hosts, plan.options)
}

func installEach(names []string, options install.Options) (install.Receipt, error) {
	all := install.Receipt{Changes: []string{}, Warnings: []string{}}
	for _, name := range names {
		options.Host = name
		receipt, err := install.Install(options)
		if err != nil {
			return all, err
		}
		all.Events = vault.Distinct(append(all.Events, receipt.Events...))
		all.Changes = append(all.Changes, receipt.Changes...)
		all.Warnings = append(all.Warnings, receipt.Warnings...)
	}
	return all, nil
}

func (c *installCommand) apply(w *workspace.Workspace, plan *installPlan) error {
	// A wrong answer is refused before anything is written.
	if _, err := config.Load(plan.settings); err != nil {
		return err
	}
	receipt, err := plan.register()
	if err != nil {
		return err
	}
	changes, err := c.saveSettings(plan.settings)
	if err != nil {
		return err
	}
	receipt.Changes = append(receipt.Changes, changes...)
	// Its default goes by the provider, so it is compared only once that is saved.
	changes, err = c.saveSettings(map[string]string{excerptsKey: plan.excerpts})
	if err != nil {
		return err
	}
	receipt.Changes = append(receipt.Changes, changes...)

	provider := cmp.Or(plan.settings[providerKey], w.Config.Distiller.Provider)
	baseURL := cmp.Or(plan.settings[baseURLKey], w.Config.Distiller.BaseURL)
	if provider == config.OpenAI && baseURL == "" {
		receipt.Warnings = append(receipt.Warnings,
			"the openai distiller needs `kedge config set distiller.base_url URL` and `kedge config set distiller.model NAME`")
	}
	if provider == config.Claude && !c.dryRun && keyOnly(c.ctx, w) {
		receipt.Warnings = append(receipt.Warnings,
			"the watcher does not get "+hooks.DefaultHost().KeyVariable+
				" from your shell: log Claude Code in, or put the key under env in its settings")
	}
	err = reportReceipt(c.env, receipt, c.dryRun, "Installed", "kedge is already installed; nothing changed.")
	if err != nil || c.dryRun {
		return err
	}
	c.note("The distiller is %s and the vault is %s.", provider, plan.options.Home)
	c.note("Work as usual; `kedge status` shows that it runs, and `kedge uninstall` takes it out.")
	if err := os.MkdirAll(string(plan.options.Home), 0o700); err != nil {
		return err
	}
	if err := c.importPastSessions(plan); err != nil {
		return err
	}
	c.showStaleLines()
	return nil
}

// saveSettings writes the settings that differ from the user's file, and describes each change.
func (c *installCommand) saveSettings(settings map[string]string) (changes []string, err error) {
	saved, err := config.Saved()
	if err != nil {
		return nil, err
	}
	before := saved.Values()
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		value := settings[key]
		if value == "" || value == fmt.Sprint(before[key]) {
			continue
		}
		changes = append(changes, key+": "+value+" in "+lean.File())
		if c.dryRun {
			continue
		}
		if err := config.Set(key, value); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func (c *installCommand) importPastSessions(plan *installPlan) error {
	importer := &importCommand{env: c.env}
	if plan.importAll {
		return importer.importAllProjects()
	}
	if !plan.importHere {
		return nil
	}
	// The project is opened again, so that the import sees the settings just saved.
	w, err := workspace.Open(".", nil)
	if err != nil {
		return err
	}
	return importer.importHere(w, nil)
}

// reportReceipt prints what install or uninstall changed under a heading, or else the line for no change.
func reportReceipt(e *env, r install.Receipt, dryRun bool, heading, noChange string) error {
	for _, warning := range r.Warnings {
		e.warn("%s", warning)
	}
	if dryRun {
		heading = "Would change"
	}
	return e.report(r, func() {
		if len(r.Changes) == 0 {
			e.say("%s", noChange)
		} else {
			e.say("%s\n  %s", render.Good(heading+":"), strings.Join(r.Changes, "\n  "))
		}
	})
}
