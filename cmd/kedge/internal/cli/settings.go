package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/config/lean"
	"kedge/hooks/capture"
	"kedge/internal/text"
	"kedge/vault"
)

func (a *app) config() *cobra.Command {
	cmd := command("config", "Show the settings that apply here, or change one",
		"kedge config\nkedge config get distiller.provider\nkedge config set distiller.provider claude", onlySubcommands,
		a.inProject(func(w *workspace.Workspace, _ []string) error {
			values, sections := w.Config.Values(), map[string]map[string]any{}
			for key, value := range values {
				section, name, _ := strings.Cut(key, ".")
				if sections[section] == nil {
					sections[section] = map[string]any{}
				}
				sections[section][name] = value
			}
			for _, ignored := range w.Ignored {
				a.warn("%s", ignored)
			}
			return a.report(sections, func() {
				a.say("%s", render.Faint("# "+lean.File()))
				for _, key := range slices.Sorted(maps.Keys(values)) {
					a.say("%s: %v", key, values[key])
				}
			})
		}))
	get := command("get KEY", "Print one setting", "kedge config get recall.unreviewed", cobra.ExactArgs(1), a.inProject(func(w *workspace.Workspace, args []string) error {
		values := w.Config.Values()
		value, known := values[args[0]]
		if !known {
			return usage("unknown setting %q; the nearest is %q", args[0], text.Nearest(args[0], slices.Sorted(maps.Keys(values))))
		}
		return a.report(value, func() { a.say("%v", value) })
	}))
	set := command("set KEY VALUE...", "Change one setting in your config.yaml; a list is replaced by the values given",
		"kedge config set distiller.daily_tokens 200000\nkedge config set capture.exclude_paths secrets/ '*.sql'", cobra.MinimumNArgs(1),
		func(args []string) error {
			before, _ := config.Saved()
			if err := config.Set(args[0], args[1:]...); err != nil {
				return err
			}
			after, err := config.Saved()
			key := strings.ToLower(args[0])
			a.note("%s: %v (was %v)", key, after.Values()[key], before.Values()[key])
			if d := after.Distiller; key == "distiller.provider" && d.Provider == config.OpenAI && (d.BaseURL == "" || d.Model == "") {
				a.note("It also needs distiller.base_url and distiller.model.")
			}
			if err != nil {
				return err
			}
			return a.report(after.Values()[key], func() {})
		})
	get.ValidArgsFunction = cobra.FixedCompletions(slices.Sorted(maps.Keys(config.Config{}.Values())), cobra.ShellCompDirectiveNoFileComp)
	set.ValidArgsFunction = func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return get.ValidArgsFunction(cmd, args, prefix)
		} else if _, isSwitch := (config.Config{}).Values()[args[0]].(bool); isSwitch {
			return []string{"true", "false"}, cobra.ShellCompDirectiveNoFileComp
		} else if args[0] == "distiller.provider" {
			return providers, cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
	cmd.AddCommand(get, set)
	return cmd
}

func (a *app) pause() *cobra.Command {
	return command("pause", "Stop capturing; what is said meanwhile is never filed", "kedge pause", cobra.NoArgs, func([]string) error {
		return a.setPaused(true, "Capture is paused. `kedge resume` starts it again.")
	})
}

func (a *app) resume() *cobra.Command {
	return command("resume", "Capture again, from the next prompt on", "kedge resume", cobra.NoArgs, func([]string) error {
		// What was said during the pause, and not yet passed over, must be passed over first.
		if settings, err := config.Load(nil); err == nil && settings.Capture.Paused {
			if err := a.passOverPause(settings); err != nil {
				return err
			}
		}
		return a.setPaused(false, "Capture is on.")
	})
}

func (a *app) setPaused(paused bool, done string) error {
	if err := config.Set("capture.paused", strconv.FormatBool(paused)); err != nil {
		return err
	}
	return a.report(paused, func() { a.note("%s", done) })
}

func (a *app) passOverPause(settings config.Config) error {
	home, err := vault.FindHome()
	for _, p := range home.Projects() {
		for _, known := range capture.Known(p) {
			if err == nil {
				_, err = capture.Reader{Project: p, Settings: settings.Capture, Patience: lockPatience}.Read(a.ctx, known.Target)
			}
		}
	}
	return err
}
