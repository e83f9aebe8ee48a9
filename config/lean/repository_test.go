package lean_test

import (
	"reflect"
	"strings"
	"testing"

	"kedge/config/lean"
	"kedge/internal/testbox"
)

// user has settings of their own, for a repository to try to undo.
func user() lean.Settings {
	s := lean.Default()
	s.Capture.ExcludePaths = []string{"mine/"}
	s.Capture.Redact = []string{"mine+"}
	return s
}

func TestARepositoryCanNarrow(t *testing.T) {
	b := testbox.New(t)
	for file, change := range map[string]func(*lean.Settings){
		"capture.paused: true":        func(s *lean.Settings) { s.Capture.Paused = true },
		"capture.exclude_paths: ours": func(s *lean.Settings) { s.Capture.ExcludePaths = []string{"mine/", "ours"} },
		"capture.redact: ours+":       func(s *lean.Settings) { s.Capture.Redact = []string{"mine+", "ours+"} },
		"recall.unreviewed: false":    func(s *lean.Settings) { s.Recall.Unreviewed = false },
		"recall.start_budget: 1":      func(s *lean.Settings) { s.Recall.StartBudget = 1 },
		"recall.compact_budget: 1":    func(s *lean.Settings) { s.Recall.CompactBudget = 1 },
		"recall.prompt_budget: 1":     func(s *lean.Settings) { s.Recall.PromptBudget = 1 },
		"recall.tool_budget: 0":       func(s *lean.Settings) { s.Recall.ToolBudget = 0 },
	} {
		b.Write(".kedge/config.yaml", file)
		want := user()
		change(&want)
		got, ignored, err := user().In(b.Dir)
		if err != nil || len(ignored) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v, %v; want %+v", file, got, ignored, err, want)
		}
	}
}

func TestARepositoryCannotWiden(t *testing.T) {
	b := testbox.New(t)
	strict := user()
	strict.Capture.Paused = true
	strict.Recall.Unreviewed = false
	for _, test := range []struct {
		line string
		// listed is true for a key that a repository may not set at all.
		listed bool
	}{
		{"capture.paused: false", false},
		{"capture.exclude_paths: []", false},
		{"capture.redact: []", false},
		{"recall.unreviewed: true", false},
		{"recall.start_budget: 99999", false},
		{"recall.compact_budget: 9000", false},
		{"recall.prompt_budget: 9000", false},
		{"recall.tool_budget: 9000", false},
		{"capture.exclude_projects: [/]", true},
		{"watcher.autostart: false", true},
		{"distiller.provider: openai", true},
		{"recall.unknown: 1", true},
	} {
		b.Write(".kedge/config.yaml", "# ours\n"+test.line)
		got, ignored, err := strict.In(b.Dir)
		if err != nil || !reflect.DeepEqual(got, strict) {
			t.Errorf("%s: got %+v, %v; want no change", test.line, got, err)
		}
		key, _, _ := strings.Cut(test.line, ":")
		listed := len(ignored) == 1 && strings.Contains(ignored[0], "line 2: "+key+" is ignored")
		if listed != test.listed {
			t.Errorf("%s: ignored is %q, want it listed: %v", test.line, ignored, test.listed)
		}
	}
}

func TestARepositorysMistakeIsAnError(t *testing.T) {
	b := testbox.New(t)
	for file, want := range map[string]string{
		"capture.exclude_path: a":  `line 1: unknown setting "capture.exclude_path"`,
		"capture.paused: maybe":    "line 1: capture.paused: ",
		"capture.redact: '('":      "config.yaml: capture.redact: ",
		"recall.start_budget: -1":  "config.yaml: recall.start_budget: it cannot be negative",
		"capture: [\nrecall: {}\n": "mend the YAML",
	} {
		b.Write(".kedge/config.yaml", file)
		_, _, err := user().In(b.Dir)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}
