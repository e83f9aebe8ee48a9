//go:build unix

package test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kedge/hooks"
)

func TestTheClientLoadsTheInstructionsThatAreListed(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"every kind": {
			"CLAUDE.md": "See @d/1.md#usage and @my\\ notes.md but not `@span.md` or a@mail.md\n\n" +
				"```\n@code.md\n```\n\n<!-- @comment.md -->",
			"d/1.md": "@2.md", "d/2.md": "@3.md", "d/3.md": "@4.md", "d/4.md": "@5.md", "d/5.md": "@6.md", "d/6.md": "",
			"my notes.md": "", "span.md": "", "mail.md": "", "code.md": "", "comment.md": "", "AGENTS.md": "",
			".claude/CLAUDE.md": "", "CLAUDE.local.md": "", ".claude/rules/go/a.md": "", "api/CLAUDE.md": "",
			"../.claude/CLAUDE.md": "@~/mine.md", "../mine.md": "", "../.claude/rules/a.md": "", "../CLAUDE.md": "",
			"HISTORY/memory/MEMORY.md": "",
		},
		"fallback alone":            {"AGENTS.md": "@a.md", "a.md": "", "../.claude/CLAUDE.md": ""},
		"fallback and a rule":       {"AGENTS.md": "", ".claude/rules/a.md": "", "../AGENTS.md": ""},
		"fallback and a local one":  {"AGENTS.md": "", "CLAUDE.local.md": ""},
		"fallback and a hidden one": {"AGENTS.md": "", ".claude/CLAUDE.md": ""},
		"fallback and one above":    {"AGENTS.md": "", "../CLAUDE.md": ""},
		"fallback above":            {"CLAUDE.md": "", "../AGENTS.md": ""},
		"chosen memory folder": {
			".claude/settings.local.json": `{"autoMemoryDirectory":"~/notes"}`, "../notes/MEMORY.md": "", "HISTORY/memory/MEMORY.md": "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			client := b.withClient()
			markers := map[string]string{}
			for name, content := range files {
				path := b.Path(strings.Replace(name, "HISTORY", hooks.HistoryDir(b.Dir), 1))
				if filepath.Ext(name) == ".md" {
					markers[path] = "Marker of (" + name + ")"
					content = markers[path] + "\n\n" + content
				}
				b.Write(path, content)
			}
			request := b.claude(client, "Good morning")[0]
			listing := hooks.Instructions(b.Context(), b.Dir)
			for path, marker := range markers {
				listed := slices.ContainsFunc(listing, func(file hooks.InstructionFile) bool {
					return file.Path == path && !file.Nested
				})
				// Codex CLI loads this one in any case.
				loaded := strings.Contains(request, marker) || path == b.Path("AGENTS.md")
				if loaded != listed {
					t.Errorf("%s: loaded is %v, but listed is %v", marker, loaded, listed)
				}
			}
		})
	}
}
