//go:build unix

package test

import (
	"strings"
	"testing"

	"kedge/hooks"
	"kedge/internal/ecosystem"
)

func TestEveryEcosystemsFilesAndToolsReachADependencyCheck(t *testing.T) {
	b := newBox(t)
	b.Write("package.json", `{"dependencies": {"react": "17.0.2"}}`)
	b.add(fields{"claim": "Components are classes.", "premises": []fields{{"check": fields{"kind": "dependency", "key": "react", "value": "<18"}}}})
	b.Write("package.json", `{"dependencies": {"react": "19.0.0"}}`)
	calls := map[string]fields{}
	for _, glob := range ecosystem.Files() {
		file := "api/" + strings.ReplaceAll(glob, "*", "base")
		calls[file] = fields{"tool_name": "Edit", "tool_input": fields{"file_path": b.Path(file)}}
	}
	for _, e := range ecosystem.All {
		for _, tool := range e.Tools {
			calls[tool] = fields{"tool_name": "Bash", "tool_input": fields{"command": tool + " add x"}}
		}
	}
	for name, call := range calls {
		if pack := b.fire(hooks.PostToolUse, b.Session(), call); !strings.Contains(pack, "NO LONGER HOLDS") {
			t.Errorf("%s brought %q", name, pack)
		}
	}
}
