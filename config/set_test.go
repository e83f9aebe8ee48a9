package config_test

import (
	"strings"
	"testing"

	"kedge/config"
	"kedge/config/lean"
)

func TestSetChangesOneSettingAndKeepsTheRest(t *testing.T) {
	b := newBox(t)
	t.Setenv("KEDGE_DISTILLER_API_KEY", "secret")
	for _, test := range []struct {
		name, before string
		args         []string
		after        string
	}{
		{"an empty file", "", []string{"recall.tool_budget", "1,000"}, "recall:\n  tool_budget: 1000\n"},
		{"only a comment", "# mine", []string{"capture.paused", "yes"}, "# mine\ncapture:\n  paused: true\n"},
		{"comments and capitals", "# mine\nRecall:\n  tool_budget: 5 # small\n", []string{"RECALL.tool_budget", "6"},
			"# mine\nRecall:\n  tool_budget: 6 # small\n"},
		{"another section", "recall:\n  tool_budget: 5\n", []string{"distiller.model", "m"},
			"recall:\n  tool_budget: 5\ndistiller:\n  model: m\n"},
		{"a list", "capture:\n  exclude_paths: [a]\n", []string{"capture.exclude_paths", "b", "c"},
			"capture:\n  exclude_paths:\n    - b\n    - c\n"},
		{"a value that was bad", "recall:\n  tool_budget: lots\n", []string{"recall.tool_budget", "5"},
			"recall:\n  tool_budget: 5\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			b.Write(lean.File(), test.before)
			if err := config.Set(test.args[0], test.args[1:]...); err != nil {
				t.Fatal(err)
			}
			if got := b.Read(lean.File()); got != test.after {
				t.Errorf("got\n%s\nwant\n%s", got, test.after)
			}
		})
	}
}

func TestSetStoresARelativeProjectAsAbsolute(t *testing.T) {
	b := newBox(t)
	t.Chdir(b.Dir)
	b.Must(config.Set("capture.exclude_projects", ".", "client-*"))
	saved, err := config.Saved()
	got := strings.Join(saved.Capture.ExcludeProjects, " ")
	if want := b.Dir + " client-*"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestSetRefusesAndLeavesTheFileAlone(t *testing.T) {
	b := newBox(t)
	for _, test := range []struct{ name, file, key, value, want string }{
		{"a misspelt key", "# mine\n", "recall.tool_budgt", "1", "did you mean recall.tool_budget?"},
		{"no number", "# mine\n", "recall.tool_budget", "lots", "is not a whole number"},
		{"out of range", "# mine\n", "recall.tool_budget", "9501", "the most is 9500"},
		{"a key", "# mine\n", "distiller.api_key", "secret", "never writes a key"},
		{"a password", "# mine\n", "distiller.base_url", "https://me:hunter2pass@localhost/v1", "holds a password"},
		{"bad YAML", "recall: [\n", "recall.tool_budget", "1", "mend the YAML"},
	} {
		t.Run(test.name, func(t *testing.T) {
			b.Write(lean.File(), test.file)
			err := config.Set(test.key, test.value)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %s", err, test.want)
			}
			if got := b.Read(lean.File()); got != test.file {
				t.Errorf("the file is now\n%s", got)
			}
		})
	}
}
