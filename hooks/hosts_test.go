package hooks_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kedge/hooks"
	"kedge/internal/testbox"
)

// instructions describes the listed files that are in the test's own folder.
func instructions(b *testbox.Box) (lines []string) {
	short := strings.NewReplacer(b.Dir+"/", "", hooks.HistoryDir(b.Dir), "HISTORY", b.Home, "~")
	for _, file := range hooks.Instructions(b.Context(), b.Dir) {
		if !strings.HasPrefix(file.Path, b.Home) {
			continue
		}
		line := file.Kind + " " + file.Path
		if file.Nested {
			line += " nested"
		}
		if file.ImportedBy != "" {
			line += " from " + file.ImportedBy
		}
		lines = append(lines, short.Replace(line))
	}
	return lines
}

func TestInstructions(t *testing.T) {
	tests := []struct {
		name         string
		files, links map[string]string
		want         []string
	}{
		{name: "none"},
		{
			name: "the project's",
			files: map[string]string{
				"CLAUDE.md": "", ".claude/CLAUDE.md": "", "CLAUDE.local.md": "", "AGENTS.md": "", ".claude/rules/go/a.md": "",
				".claude/rules/b.txt": "", "api/CLAUDE.md": "", "api/.claude/rules/c.md": "",
			},
			want: []string{
				"project CLAUDE.md", "project .claude/CLAUDE.md", "local CLAUDE.local.md", "rule .claude/rules/go/a.md",
				"project api/CLAUDE.md nested", "rule api/.claude/rules/c.md nested", "project AGENTS.md",
			},
		},
		{
			name:  "the fallback",
			files: map[string]string{"AGENTS.md": "", "../.claude/CLAUDE.md": ""},
			want:  []string{"project AGENTS.md", "user ~/.claude/CLAUDE.md"},
		},
		{name: "no fallback", files: map[string]string{"AGENTS.md": "", "../CLAUDE.md": ""}, want: []string{"user ~/CLAUDE.md", "project AGENTS.md"}},
		{
			name:  "other agents'",
			files: map[string]string{"CLAUDE.md": "", "GEMINI.md": "", "api/AGENTS.md": "", "vendor/x/AGENTS.md": ""},
			want:  []string{"project CLAUDE.md", "project api/AGENTS.md nested", "project GEMINI.md"},
		},
		{
			name: "not the project's",
			files: map[string]string{
				".gitignore": "build/\nCLAUDE.local.md", "CLAUDE.local.md": "", "build/CLAUDE.md": "",
				"node_modules/x/CLAUDE.md": "", "other/.git": "", "other/CLAUDE.md": "", "api/CLAUDE.md/a": "",
			},
			want: []string{"local CLAUDE.local.md"},
		},
		{
			name: "the user's",
			files: map[string]string{
				"../.claude/CLAUDE.md": "@~/mine.md", "../mine.md": "", "../.claude/rules/a.md": "", "../CLAUDE.md": "",
				"HISTORY/memory/MEMORY.md": "", "HISTORY/memory/topics/a.md": "",
			},
			want: []string{
				"user ~/.claude/CLAUDE.md", "user ~/.claude/rules/a.md", "user ~/CLAUDE.md", "memory HISTORY/memory/MEMORY.md",
				"memory HISTORY/memory/topics/a.md", "user ~/mine.md from ~/.claude/CLAUDE.md",
			},
		},
		{
			name: "memory in a chosen, linked folder",
			files: map[string]string{
				"../.claude/settings.json": `{"autoMemoryDirectory":"~/notes"}`, "../real/MEMORY.md": "",
				".claude/settings.json": `{"autoMemoryDirectory":"~/private"}`, "../private/a.md": "",
			},
			links: map[string]string{"../notes": "real"},
			want:  []string{"memory ~/notes/MEMORY.md"},
		},
		{
			name: "imports, in a loop and too deep",
			files: map[string]string{
				"CLAUDE.md": "@d/1 @missing @d", "d/1": "@2 @../CLAUDE.md", "d/2": "@3 @1", "d/3": "@4", "d/4": "@5", "d/5": "",
			},
			want: []string{
				"project CLAUDE.md", "project d/1 from CLAUDE.md", "project d/2 from d/1", "project d/3 from d/2", "project d/4 from d/3",
			},
		},
		{
			name:  "links and ways out",
			files: map[string]string{"AGENTS.md": "@../secret @out @CLAUDE.md @AGENTS.md", "../secret": ""},
			links: map[string]string{"CLAUDE.md": "AGENTS.md", "out": "../secret", "CLAUDE.local.md": "../secret"},
			want:  []string{"project CLAUDE.md"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			for name, content := range test.files {
				b.Write(strings.Replace(name, "HISTORY", hooks.HistoryDir(b.Dir), 1), content)
			}
			for name, target := range test.links {
				b.Must(os.Symlink(target, b.Path(name)))
			}
			if got := instructions(b); !slices.Equal(got, test.want) {
				t.Errorf("got  %q\nwant %q", got, test.want)
			}
		})
	}
}

func TestPastSessions(t *testing.T) {
	b := testbox.New(t)
	b.Write("api/a.go", "")
	b.In(b.Path("api")).Session().User("In a subfolder")
	b.In(b.Path("gone")).Session().User("In a folder that is gone")
	subfolder := hooks.HistoryDir(b.Path("api"))
	gone := hooks.HistoryDir(b.Path("gone"))
	named := hooks.HistoryDir(b.Dir)
	b.Write(filepath.Join(named, "memory", "MEMORY.md"), "")
	for root, want := range map[string][]string{"": {subfolder, gone}, b.Dir: {subfolder, named, gone}} {
		if got := hooks.PastSessions(root); !reflect.DeepEqual(got, map[string][]string{b.Dir: want}) {
			t.Errorf("%q: got %q, want %q", root, got, want)
		}
	}
}

func TestFindCaller(t *testing.T) {
	for variable, want := range map[string]hooks.Caller{
		"UNRELATED":              {},
		"CLAUDECODE":             {Agent: true},
		"CLAUDE_CODE_SESSION_ID": {Agent: true, Session: "1"},
		"CLAUDE_PROJECT_DIR":     {Dir: "1"},
	} {
		t.Run(variable, func(t *testing.T) {
			testbox.New(t).Setenv(variable, "1")
			if got := hooks.FindCaller(nil); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
			want.CallID = "c"
			if got := hooks.FindCaller(map[string]any{"claudecode/toolUseId": "c"}); got != want {
				t.Errorf("in an MCP call: got %+v, want %+v", got, want)
			}
		})
	}
}

func TestOwnTranscript(t *testing.T) {
	for want, payload := range map[string]hooks.Payload{
		"/s.jsonl":                   {Transcript: "/s.jsonl"},
		"/s/subagents/agent-a.jsonl": {Transcript: "/s.jsonl", Agent: "a"},
		"/named":                     {Transcript: "/s.jsonl", Agent: "a", Raw: `{"agent_transcript_path":"/named"}`},
	} {
		if got := payload.OwnTranscript(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
