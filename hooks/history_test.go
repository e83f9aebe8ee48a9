package hooks_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"kedge/hooks"
	"kedge/internal/testbox"
)

func TestEveryHostHasSessionsOfFoldersThatAreGone(t *testing.T) {
	b := testbox.New(t)
	var want []string
	for i, dir := range []string{b.Path("legacy"), filepath.Join(b.Home, "stranger")} {
		b.In(dir).Session().User("Hello")
		rollout := filepath.Join(b.Home, ".codex", "sessions", fmt.Sprintf("rollout-%d.jsonl", i))
		b.Write(rollout, fmt.Sprintf(`{"type":"session_meta","payload":{"id":"s%d","cwd":%q}}`+"\n", i, dir))
		history := filepath.Join(b.Home, ".gemini", "tmp", fmt.Sprint(i))
		b.Write(filepath.Join(history, ".project_root"), dir)
		b.Write(filepath.Join(history, "chats", "session-1.jsonl"), `{"sessionId":"s","projectHash":"h"}`+"\n")
		if i == 0 {
			want = []string{hooks.HistoryDir(dir), rollout, filepath.Join(history, "chats")}
		}
	}
	found := hooks.PastSessions("")
	if got := slices.Sorted(slices.Values(found[b.Dir])); len(found) != 1 || !slices.Equal(got, want) {
		t.Errorf("got %q, want only %q", found, want)
	}
}
