package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/config/lean"
	"kedge/internal/text"
)

// The settings that commands other than config name.
const (
	providerKey   = "distiller.provider"
	baseURLKey    = "distiller.base_url"
	modelKey      = "distiller.model"
	excerptsKey   = "distiller.excerpts"
	unreviewedKey = "recall.unreviewed"
	pausedKey     = "capture.paused"
)

var providers = []string{config.Claude, config.Offline, config.OpenAI}

func settingKeys() []string { return slices.Sorted(maps.Keys(config.Config{}.Values())) }

type configCommand struct{ *env }

func newConfig(e *env) *cobra.Command {
	c := &configCommand{env: e}
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show the settings that apply here, or change one",
		Example: examples(
			"kedge config",
			"kedge config get distiller.provider",
			"kedge config set distiller.provider claude",
		),
		Args: onlySubcommands,
		RunE: withProject(c.run),
	}
	cmd.AddCommand(newConfigGet(e), newConfigSet(e))
	return cmd
}

func (c *configCommand) run(w *workspace.Workspace, _ []string) error {
	for _, ignored := range w.Ignored {
		c.warn("%s", ignored)
	}
	values := w.Config.Values()
	return c.report(bySection(values), func() {
		c.say("%s", render.Faint("# "+lean.File()))
		for _, key := range settingKeys() {
			c.say("%s: %v", key, values[key])
		}
	})
}

// bySection nests values with dotted keys, as the settings file does.
func bySection(values map[string]any) map[string]map[string]any {
	sections := map[string]map[string]any{}
	for key, value := range values {
		section, name, _ := strings.Cut(key, ".")
		if sections[section] == nil {
			sections[section] = map[string]any{}
		}
		sections[section][name] = value
	}
	return sections
}

type configGetCommand struct{ *env }

func newConfigGet(e *env) *cobra.Command {
	c := &configGetCommand{env: e}
	return &cobra.Command{
		Use:               "get KEY",
		Short:             "Print one setting",
		Example:           examples("kedge config get recall.unreviewed"),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(settingKeys(), cobra.ShellCompDirectiveNoFileComp),
		RunE:              withProject(c.run),
	}
}

func (c *configGetCommand) run(w *workspace.Workspace, args []string) error {
	key := args[0]
	value, known := w.Config.Values()[key]
	if !known {
		return usage("unknown setting %q; the nearest is %q", key, text.Nearest(key, settingKeys()))
	}
	return c.report(value, func() { c.say("%v", value) })
}

type configSetCommand struct{ *env }

func newConfigSet(e *env) *cobra.Command {
	c := &configSetCommand{env: e}
	return &cobra.Command{
		Use:   "set KEY VALUE...",
		Short: "Change one setting in your config.yaml; a list is replaced by the values given",
		Example: examples(
			"kedge config set distiller.daily_tokens 200000",
			"kedge config set capture.exclude_paths secrets/ '*.sql'",
		),
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSetting,
		RunE:              c.run,
	}
}

func (c *configSetCommand) run(_ *cobra.Command, args []string) error {
	key := strings.ToLower(args[0])
	// An error in the file does not stop the change, which may be what mends it.
	before, _ := config.Saved()
	if err := c.set(key, args[1:]); err != nil {
		return err
	}
	after, err := config.Saved()
	value := after.Values()[key]
	c.note("%s: %v (was %v)", key, value, before.Values()[key])
	d := after.Distiller
	if key == providerKey && d.Provider == config.OpenAI && (d.BaseURL == "" || d.Model == "") {
		c.note("It also needs distiller.base_url and distiller.model.")
	}
	if err != nil {
		return err
	}
	return c.report(value, func() {})
}

// set treats capture.paused as pause and resume do, which also keep the record of pauses.
func (c *configSetCommand) set(key string, values []string) error {
	var paused bool
	_, loadErr := config.Saved()
	if key != pausedKey || loadErr != nil {
		return config.Set(key, values...)
	}
	if err := (lean.Field{Key: key, Value: &paused}).Set(values...); err != nil {
		return err
	}
	if paused {
		_, err := (&pauseCommand{env: c.env}).begin()
		return err
	}
	return (&resumeCommand{env: c.env}).end()
}

// completeSetting offers a key, and then its values where they are few.
func completeSetting(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return settingKeys(), cobra.ShellCompDirectiveNoFileComp
	}
	key := args[0]
	if key == providerKey {
		return providers, cobra.ShellCompDirectiveNoFileComp
	}
	zero := config.Config{}.Values()[key]
	if _, isBool := zero.(bool); isBool {
		return []string{"true", "false"}, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}
