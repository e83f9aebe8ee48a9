package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/config/lean"
	"kedge/distiller"
	"kedge/hooks"
	"kedge/hooks/install"
	"kedge/internal/git"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/watcher"
)

var providers = []string{config.Claude, config.Offline, config.OpenAI}

// binaries is the folder that kedge was started from. A package manager's link
// is preferred to what it leads to, which moves with every upgrade.
func binaries() (string, error) {
	if started, err := exec.LookPath(os.Args[0]); err == nil {
		if dir, err := filepath.Abs(filepath.Dir(started)); err == nil {
			if _, err := exec.LookPath(filepath.Join(dir, hooks.CaptureBinary)); err == nil {
				return dir, nil
			}
		}
	}
	self, err := os.Executable()
	return filepath.Dir(self), err
}

// choices are the answers to install's questions.
type choices struct {
	// settings are kedge's own, by key.
	settings              map[string]string
	backfill, backfillAll bool
}

func (a *app) install() *cobra.Command {
	var scope, provider string
	var yes bool
	var options install.Options
	cmd := command("install", "Register the hooks, skills and MCP server with Claude Code",
		"kedge install\nkedge install --yes --distiller claude\nkedge install --scope local --dry-run", cobra.NoArgs, func([]string) (err error) {
			if scope != "user" && scope != "local" {
				return usage("--scope is user or local, not %q", scope)
			} else if provider != "" && !slices.Contains(providers, provider) {
				return usage("--distiller is claude, offline or openai, not %q", provider)
			}
			w, err := workspace.Open(".", nil)
			if err != nil {
				return err
			}
			if options.Binaries, err = binaries(); err != nil {
				return err
			}
			options.Home, options.Version = w.Project.Home, install.ClientVersion(a.ctx, w.Config.Distiller.Command)
			if scope == "local" {
				options.Project = w.Project.Checkout.Root
			}
			chosen := choices{settings: map[string]string{"distiller.provider": provider}}
			if !yes && !options.DryRun {
				if err := a.interview(w, &options, &chosen); err != nil {
					return err
				}
			}
			return a.carryOut(w, options, chosen)
		})
	cmd.Flags().StringVar(&scope, "scope", "user", "user (every project) or local (this one)")
	cmd.Flags().StringVar(&provider, "distiller", "", "claude, offline or openai")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "ask nothing: the distiller stays offline unless one is named, and the client gets only kedge's own entries")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would change")
	_ = cmd.RegisterFlagCompletionFunc("distiller", cobra.FixedCompletions(providers, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) interview(w *workspace.Workspace, options *install.Options, chosen *choices) (err error) {
	ask := func(key, question, suggestion string) {
		if err == nil {
			chosen.settings[key], err = a.ask(question, suggestion)
		}
	}
	confirm := func(question string, suggestion bool) (answer bool) {
		if err == nil {
			answer, err = a.confirm(question, suggestion)
		}
		return answer
	}
	for err == nil && !slices.Contains(providers, chosen.settings["distiller.provider"]) {
		a.note("Who should turn sessions into conclusions?\n" +
			"  claude   your own Claude Code with a small model, on the account that it is logged in to (recommended)\n" +
			"  offline  rules alone: free, nothing leaves this machine, rougher notes\n" +
			"  openai   any OpenAI-compatible server, such as Ollama")
		ask("distiller.provider", "Distiller?", either(options.Version != "" && !keyOnly(a.ctx, w), config.Claude, config.Offline))
	}
	if d := w.Config.Distiller; chosen.settings["distiller.provider"] == config.OpenAI {
		ask("distiller.base_url", "Its address?", cmp.Or(d.BaseURL, "http://localhost:11434/v1"))
		ask("distiller.model", "The model?", d.Model)
	}
	chosen.settings["recall.unreviewed"] = fmt.Sprint(confirm("Recall notes that you have not reviewed yet, labelled as such?", w.Config.Recall.Unreviewed))
	options.Thinking = confirm("Turn on showThinkingSummaries, so that the model's reasoning is captured too?", false)
	options.Allow = confirm("Let the agent run kedge's read-only commands without asking?", true)
	if len(pastSessions(w)) > 0 {
		chosen.backfill = confirm("Import this project's past sessions now?", true)
	} else if others := len(histories()); others > 0 {
		chosen.backfillAll = confirm("Import your past sessions now, from "+text.Count(others, "project")+"?", true)
	}
	return err
}

// keyOnly is true if the client has no account but the key in this shell, which
// a watcher does not get.
func keyOnly(ctx context.Context, w *workspace.Workspace) bool {
	const variable = "ANTHROPIC_API_KEY"
	key := os.Getenv(variable)
	if key == "" || os.Unsetenv(variable) != nil {
		return false
	}
	defer func() { _ = os.Setenv(variable, key) }()
	settings := w.Config.Distiller
	settings.Provider = config.Claude
	return distiller.Ping(ctx, w.Project.Home, settings) != nil
}

func (a *app) carryOut(w *workspace.Workspace, options install.Options, chosen choices) error {
	// A wrong answer is refused before anything is written.
	if _, err := config.Load(chosen.settings); err != nil {
		return err
	}
	receipt, err := install.Install(options)
	if err != nil {
		return err
	}
	saved, err := config.Saved()
	for _, key := range slices.Sorted(maps.Keys(chosen.settings)) {
		if value := chosen.settings[key]; err == nil && value != "" && value != fmt.Sprint(saved.Values()[key]) {
			if receipt.Changes = append(receipt.Changes, key+": "+value+" in "+lean.File()); !options.DryRun {
				err = config.Set(key, value)
			}
		}
	}
	if err != nil {
		return err
	}
	provider := cmp.Or(chosen.settings["distiller.provider"], w.Config.Distiller.Provider)
	if provider == config.OpenAI && cmp.Or(chosen.settings["distiller.base_url"], w.Config.Distiller.BaseURL) == "" {
		receipt.Warnings = append(receipt.Warnings, "the openai distiller needs `kedge config set distiller.base_url URL` and `kedge config set distiller.model NAME`")
	}
	if provider == config.Claude && !options.DryRun && keyOnly(a.ctx, w) {
		receipt.Warnings = append(receipt.Warnings, "the watcher does not get ANTHROPIC_API_KEY from your shell: log Claude Code in, or put the key under env in its settings")
	}
	if err := a.receipt(receipt, options.DryRun, "Installed", "kedge is already installed; nothing changed."); err != nil || options.DryRun {
		return err
	}
	a.note("The distiller is %s and the vault is %s.\nWork as usual; `kedge status` shows that it runs, and `kedge uninstall` takes it out.", provider, options.Home)
	if err := os.MkdirAll(string(options.Home), 0o700); err != nil || !chosen.backfill && !chosen.backfillAll {
		return err
	} else if chosen.backfillAll {
		return a.importAll(false)
	}
	return a.inProject(func(w *workspace.Workspace, _ []string) error { return a.runImport(w, nil, false) })(nil)
}

func (a *app) receipt(r install.Receipt, dryRun bool, done, nothing string) error {
	for _, warning := range r.Warnings {
		a.warn("%s", warning)
	}
	return a.report(r, func() {
		if dryRun {
			done = "Would change"
		}
		if len(r.Changes) == 0 {
			a.say("%s", nothing)
		} else {
			a.say("%s\n  %s", render.Good(done+":"), strings.Join(r.Changes, "\n  "))
		}
	})
}

func (a *app) uninstall() *cobra.Command {
	var dryRun bool
	cmd := command("uninstall", "Take kedge out of Claude Code; the vault stays", "kedge uninstall", cobra.NoArgs, func([]string) error {
		// This must work whatever state the settings are in.
		home, err := vault.FindHome()
		if err != nil {
			return err
		}
		receipt, err := install.Uninstall(home, git.Find(".").Root, dryRun)
		if err == nil && !dryRun && watcher.Running(home) {
			var release func()
			if release, err = watcher.TakeOver(a.ctx, home); err == nil {
				release()
			}
		}
		if install.Inspect(git.Find(".").Root, "").Plugin {
			receipt.Warnings = append(receipt.Warnings, "the plugin is still enabled: run `claude plugin uninstall kedge`")
		}
		if err = errors.Join(err, a.receipt(receipt, dryRun, "Removed", "kedge is not installed; nothing changed.")); err == nil && !dryRun {
			a.note("Your notes are still in %s; delete that folder to be rid of them.", home)
		}
		return err
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would change")
	cmd.Flags().BoolP("yes", "y", false, "has no effect, since uninstall asks nothing")
	cmd.Flags().String("scope", "", "has no effect, since uninstall covers every scope")
	return cmd
}
