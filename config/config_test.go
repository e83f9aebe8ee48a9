package config_test

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kedge/config"
	"kedge/config/lean"
	"kedge/internal/testbox"
)

// layers is what a user has set, besides the defaults.
type layers struct {
	file  string
	env   map[string]string
	flags map[string]string
}

// newBox is a user who has set nothing.
func newBox(t *testing.T) *testbox.Box {
	t.Helper()
	b := testbox.New(t)
	b.Must(os.Unsetenv("KEDGE_WATCHER_AUTOSTART"))
	return b
}

func (l layers) load(t *testing.T, b *testbox.Box) (config.Config, error) {
	t.Helper()
	b.Write(lean.File(), l.file)
	for name, value := range l.env {
		t.Setenv(name, value)
	}
	return config.Load(l.flags)
}

// valueAt is Config.Values for one key, without hiding the API key.
func valueAt(t *testing.T, c config.Config, key string) any {
	t.Helper()
	field, err := lean.Find(lean.Fields(&c), key)
	if err != nil {
		t.Fatal(err)
	}
	return reflect.ValueOf(field.Value).Elem().Interface()
}

func wantSameAsHooks(t *testing.T, c config.Config) {
	t.Helper()
	hooks, err := lean.Load()
	if err != nil || !reflect.DeepEqual(hooks, c.Settings) {
		t.Errorf("hooks read %+v, %v; commands read %+v", hooks, err, c.Settings)
	}
}

// settings has every key with its default, and a value for each higher layer.
// Each differs from the one below it.
var settings = map[string]struct{ byDefault, file, env, flag any }{
	"capture.paused":            {false, true, false, true},
	"capture.exclude_projects":  {[]string{}, []string{"/a", "/b"}, []string{"/c", "/d"}, []string{"/e"}},
	"capture.exclude_paths":     {[]string{}, []string{"a/", "b/"}, []string{"c/", "d/"}, []string{"e/"}},
	"capture.redact":            {[]string{}, []string{"a+", "b+"}, []string{"c{1,2}"}, []string{"d{1,2}"}},
	"recall.unreviewed":         {true, false, true, false},
	"recall.start_budget":       {4000, 1, 0, 3},
	"recall.compact_budget":     {8000, 0, 2, 3},
	"recall.prompt_budget":      {3000, 1, 2, 0},
	"recall.tool_budget":        {800, 1, 2, 3},
	"watcher.autostart":         {true, false, true, false},
	"watcher.quiet_seconds":     {300, 1, 2, 3},
	"watcher.idle_seconds":      {20, 1, 2, 3},
	"distiller.provider":        {"offline", "claude", "openai", "offline"},
	"distiller.base_url":        {"", "http://a/v1", "http://b/v1", "http://c/v1"},
	"distiller.model":           {"", "a", "b,c", "d"},
	"distiller.api_key":         {"", "a", "b", "c"},
	"distiller.api_key_file":    {"", "/a", "/b", "/c"},
	"distiller.command":         {"claude", "a", "b", "c"},
	"distiller.context_tokens":  {0, 5000, 6000, 7000},
	"distiller.daily_tokens":    {500_000, 1, 2, 3},
	"distiller.timeout_seconds": {180, 1, 2, 3},
	"distiller.excerpts":        {false, true, false, true},
}

func written(value any) string {
	if list, ok := value.([]string); ok {
		return strings.Join(list, ",")
	}
	return fmt.Sprint(value)
}

func yamlFor(key string, value any) string {
	section, name, _ := strings.Cut(key, ".")
	if _, ok := value.([]string); ok {
		return fmt.Sprintf("%s:\n  %s: [%s]\n", section, name, written(value))
	}
	return fmt.Sprintf("%s:\n  %s: %v\n", section, name, value)
}

func TestTheHighestLayerWinsAndHooksAgreeForEveryKey(t *testing.T) {
	b := newBox(t)
	keys := slices.Sorted(maps.Keys(config.Config{}.Values()))
	if tested := slices.Sorted(maps.Keys(settings)); !slices.Equal(tested, keys) {
		t.Fatalf("the table has %v, and the settings are %v", tested, keys)
	}
	for _, key := range keys {
		for _, present := range []string{"none", "file", "env", "flag", "file+env", "file+flag", "env+flag", "file+env+flag"} {
			t.Run(key+"/"+present, func(t *testing.T) {
				values := settings[key]
				want := values.byDefault
				var given layers
				if strings.Contains(present, "file") {
					given.file = yamlFor(key, values.file)
					want = values.file
				}
				if strings.Contains(present, "env") {
					name := "KEDGE_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
					given.env = map[string]string{name: written(values.env)}
					want = values.env
				}
				if strings.Contains(present, "flag") {
					given.flags = map[string]string{key: written(values.flag)}
					want = values.flag
				}
				got, err := given.load(t, b)
				if err != nil {
					t.Fatal(err)
				}
				for _, other := range keys {
					wanted := settings[other].byDefault
					switch other {
					case key:
						wanted = want
					case "distiller.excerpts":
						// Its default goes by the provider.
						wanted = want == config.Claude && key == "distiller.provider"
					}
					if value := valueAt(t, got, other); !reflect.DeepEqual(value, wanted) {
						t.Errorf("%s is %#v, want %#v", other, value, wanted)
					}
				}
				// Hooks have no flags.
				if given.flags == nil {
					wantSameAsHooks(t, got)
				}
			})
		}
	}
}

func TestSpellings(t *testing.T) {
	b := newBox(t)
	env := func(name, value string) layers { return layers{env: map[string]string{name: value}} }
	for _, test := range []struct {
		name  string
		given layers
		key   string
		want  any
	}{
		{"yes", layers{file: "capture: {paused: Yes}"}, "capture.paused", true},
		{"off in a variable", env("KEDGE_RECALL_UNREVIEWED", "OFF"), "recall.unreviewed", false},
		{"thousands", layers{file: "recall:\n  start_budget: 1,000"}, "recall.start_budget", 1000},
		{"thousands in a variable", env("KEDGE_RECALL_START_BUDGET", " 1_000 "), "recall.start_budget", 1000},
		{"a leading zero is not octal", layers{file: "recall: {tool_budget: 010}"}, "recall.tool_budget", 10},
		{"text that looks like a number", layers{file: "distiller: {model: 1.10}"}, "distiller.model", "1.10"},
		{"a list for text", layers{file: "distiller: {command: [npx, claude]}"}, "distiller.command", "npx claude"},
		{"empty text", layers{file: `distiller: {command: ""}`}, "distiller.command", ""},
		{"one value for a list", layers{file: `capture: {exclude_paths: "*.{a,b}"}`}, "capture.exclude_paths", []string{"*.{a,b}"}},
		{"an empty list", layers{file: "capture: {redact: []}"}, "capture.redact", []string{}},
		{"capitals in keys", layers{file: "Recall: {Tool_Budget: 5}"}, "recall.tool_budget", 5},
		{"capitals in the provider", layers{file: "distiller: {provider: Claude}"}, "distiller.provider", "claude"},
		{"a dotted key", layers{file: "recall.tool_budget: 5"}, "recall.tool_budget", 5},
		{"a key given twice", layers{file: "recall.tool_budget: 5\nrecall: {tool_budget: 6}"}, "recall.tool_budget", 6},
		{"a section given twice", layers{file: "recall: {tool_budget: 5}\nrecall: {start_budget: 6}"}, "recall.tool_budget", 5},
		{"no value", layers{file: "capture:\nrecall:\n  tool_budget:\n"}, "recall.tool_budget", 800},
		{"a byte-order mark", layers{file: "\ufeffrecall:\r\n\u00a0\u00a0tool_budget: 5\r\n"}, "recall.tool_budget", 5},
		{"an empty variable", env("KEDGE_RECALL_TOOL_BUDGET", ""), "recall.tool_budget", 800},
		{"a variable named for a section", layers{file: "recall: {tool_budget: 5}", env: map[string]string{"KEDGE_RECALL": "x"}},
			"recall.tool_budget", 5},
		{"an empty flag", layers{flags: map[string]string{"distiller.provider": ""}}, "distiller.provider", "offline"},
		{"a flag for no setting", layers{flags: map[string]string{"distiller": "x"}}, "distiller.provider", "offline"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := test.given.load(t, b)
			if err != nil {
				t.Fatal(err)
			}
			if value := valueAt(t, got, test.key); !reflect.DeepEqual(value, test.want) {
				t.Errorf("%s is %#v, want %#v", test.key, value, test.want)
			}
			wantSameAsHooks(t, got)
		})
	}
}

func TestErrorsSayWhereTheValueIs(t *testing.T) {
	b := newBox(t)
	for _, test := range []struct {
		name  string
		given layers
		// want starts the message, with FILE for the file's path.
		want string
		// hooksToo is false for what hooks do not read: flags and the distiller's settings.
		hooksToo bool
	}{
		{"bad YAML", layers{file: "recall: {}\n\tx: 1"}, "FILE: line 2: ", true},
		{"no mapping", layers{file: "- a"}, "FILE: line 1: expected lines of the form key: value", true},
		{"a misspelt key", layers{file: "recall:\n  tool_budgt: 1"},
			`FILE: line 2: unknown setting "recall.tool_budgt": did you mean recall.tool_budget?`, true},
		{"no number", layers{file: "recall:\n  tool_budget: lots"},
			`FILE: line 2: recall.tool_budget: "lots" is not a whole number`, true},
		{"negative", layers{file: "watcher.idle_seconds: -1"}, "FILE: line 1: watcher.idle_seconds: it cannot be negative", true},
		{"a bad glob", layers{file: "capture.exclude_paths: '['"}, `FILE: line 1: capture.exclude_paths: "[" is not a glob`, true},
		{"a bad pattern", layers{file: "capture.redact: '('"}, "FILE: line 1: capture.redact: ", true},
		{"a line that a variable overrides",
			layers{file: "recall.tool_budget: 9501", env: map[string]string{"KEDGE_RECALL_TOOL_BUDGET": "1"}},
			"FILE: line 1: recall.tool_budget: the most is 9500", true},
		{"a variable", layers{env: map[string]string{"KEDGE_CAPTURE_PAUSED": "maybe"}},
			`KEDGE_CAPTURE_PAUSED: capture.paused: "maybe" is neither true nor false`, true},
		{"a variable that a flag overrides",
			layers{env: map[string]string{"KEDGE_CAPTURE_PAUSED": "maybe"}, flags: map[string]string{"capture.paused": "no"}},
			"KEDGE_CAPTURE_PAUSED: ", true},
		{"a variable out of range", layers{env: map[string]string{"KEDGE_RECALL_TOOL_BUDGET": "9501"}},
			"recall.tool_budget: the most is 9500", true},
		{"a flag", layers{flags: map[string]string{"recall.tool_budget": "lots"}},
			`recall.tool_budget: "lots" is not a whole number`, false},
		{"a provider", layers{flags: map[string]string{"distiller.provider": "Other"}},
			`distiller.provider: "other" is not offline, claude or openai`, false},
		{"an address", layers{file: "distiller.base_url: localhost"}, "FILE: line 1: distiller.base_url: it must look like", false},
		{"a small window", layers{file: "distiller.context_tokens: 4095"},
			"FILE: line 1: distiller.context_tokens: the least is 4096", false},
		{"a negative cap", layers{file: "distiller.daily_tokens: -1"}, "FILE: line 1: distiller.daily_tokens: it cannot be", false},
		{"no timeout", layers{file: "distiller.timeout_seconds: 0"}, "FILE: line 1: distiller.timeout_seconds: the least is 1", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := test.given.load(t, b)
			want := strings.Replace(test.want, "FILE", lean.File(), 1)
			if err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Fatalf("got %v, want %s", err, want)
			}
			_, hookErr := lean.Load()
			if test.hooksToo && fmt.Sprint(hookErr) != err.Error() {
				t.Errorf("hooks got %v, want %v", hookErr, err)
			}
			if !test.hooksToo && hookErr != nil {
				t.Errorf("hooks got %v, want no error", hookErr)
			}
		})
	}
}

func TestSavedLeavesOutTheEnvironment(t *testing.T) {
	b := newBox(t)
	b.Write(lean.File(), "recall.tool_budget: 5")
	t.Setenv("KEDGE_RECALL_TOOL_BUDGET", "6")
	saved, err := config.Saved()
	if err != nil || saved.Recall.ToolBudget != 5 || saved.Recall.StartBudget != 4000 {
		t.Errorf("got %+v, %v; want the file's 5 over the defaults", saved.Recall, err)
	}
}

func TestValuesHideTheAPIKey(t *testing.T) {
	c := config.Config{Distiller: config.Distiller{APIKey: "secret"}}
	if got := c.Values()["distiller.api_key"]; got != "(set)" {
		t.Errorf("got %q, want (set)", got)
	}
}
