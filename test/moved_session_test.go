//go:build unix

package test

import (
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kedge/hooks"
	"kedge/internal/testbox"
)

func TestMCPCallsFollowTheirSessionIntoAWorktree(t *testing.T) {
	b := newBox(t)
	b.Write("pool.conf", "size = 4\n")
	b.Commit()
	premise := fields{"text": "The pool is small", "check": fields{"kind": "contains", "file": "pool.conf", "value": "size = 4"}}
	id := b.add(fields{"claim": "Reports run one at a time.", "premises": []fields{premise}})[0]
	worktree := filepath.Join(filepath.Dir(b.Dir), "feature")
	b.Git("worktree", "add", "-b", "feature", worktree)
	b.Write(filepath.Join(worktree, "pool.conf"), "size = 90\n")

	stayed := b.Session().User("Stay here.")
	moved := b.Session().User("Work in a worktree.")
	b.fire(hooks.PostToolUse, stayed, nil)
	b.fire(hooks.PostToolUse, moved, nil)
	b.fire(hooks.PostToolUse, moved, fields{"cwd": worktree})
	show := func(meta sdk.Meta) string {
		result, err := b.mcpClient().CallTool(t.Context(), &sdk.CallToolParams{Meta: meta, Name: "show", Arguments: fields{"id": id}})
		b.Must(err)
		return result.Content[0].(*sdk.TextContent).Text
	}
	callIn := func(s *testbox.Session, callID, dir string) sdk.Meta {
		record := testbox.Message("assistant", []fields{{"type": "tool_use", "id": callID, "name": "mcp__kedge__show"}})
		record["cwd"] = dir
		s.Record(record)
		return sdk.Meta{"claudecode/toolUseId": callID}
	}

	t.Setenv("CLAUDE_CODE_SESSION_ID", moved.ID)
	b.Has(show(nil), "broken")
	b.Lacks(show(callIn(moved, "toolu_back", b.Dir)), "broken")
	t.Setenv("CLAUDE_CODE_SESSION_ID", stayed.ID)
	b.Lacks(show(nil), "broken")
	t.Setenv("CLAUDE_CODE_SESSION_ID", "stale")
	b.Has(show(callIn(moved, "toolu_there", worktree)), "broken")
}
