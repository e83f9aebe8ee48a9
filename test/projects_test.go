//go:build unix

package test

import (
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kedge/hooks"
	"kedge/internal/disk"
)

// repositoryAt makes another repository of the same user's, below their home.
func (b box) repositoryAt(name string) box {
	other := box{b.In(filepath.Join(b.Home, name))}
	other.Write("README.md", other.Dir)
	other.Git("init", "-qb", "main")
	other.Commit()
	return other
}

func (b box) useTool(client *sdk.ClientSession, tool string, arguments fields) string {
	b.Helper()
	result, err := client.CallTool(b.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	b.Must(err)
	return result.Content[0].(*sdk.TextContent).Text
}

func TestSearchOfAllProjectsKeepsToEachOnesSettings(t *testing.T) {
	b := newBox(t)
	depot := b.repositoryAt("depot")
	private := b.repositoryAt("private")
	broken := b.repositoryAt("broken")
	b.add(fields{"claim": "Labels are printed at night."})
	b.kedge("move", b.add(fields{"claim": "Always proofread labels."})[0], "user")
	id := depot.add(fields{"claim": "Labels for Zephyr need thick paper."})[0]
	// This project was last used in a worktree that is gone.
	tree := box{b.In(filepath.Join(b.Home, "tree"))}
	private.Git("worktree", "add", "-q", tree.Dir)
	hidden := tree.add(fields{"claim": "Labels hide the merger."})[0]
	private.Git("worktree", "remove", tree.Dir)
	broken.add(fields{"claim": "Labels are blue."})
	depot.Write(".kedge/config.yaml", "capture:\n  redact: [Zephyr]\n")
	broken.Write(".kedge/config.yaml", "capture: [")
	t.Setenv("KEDGE_CAPTURE_EXCLUDE_PROJECTS", private.Dir)

	got := b.try("search", "--all-projects", "labels")
	b.Has(got.err, broken.Dir, "not searched")
	client := b.mcpClient()
	for _, out := range []string{got.out, b.useTool(client, "search", fields{"query": "labels", "all_projects": true})} {
		b.Has(out, "at night", "in shop", "thick paper", "in depot", "proofread")
		b.Lacks(out, "merger", "Zephyr", "blue")
	}
	var hits []struct{ ID string }
	b.json(&hits, "search", "--all-projects", "labels")
	if len(hits) != 3 {
		t.Errorf("got %d hits, want 3: a note in user scope counts once", len(hits))
	}
	b.Lacks(b.kedge("search", "labels")+b.useTool(client, "search", fields{"query": "labels"}), "thick paper")
	b.Has(b.useTool(client, "show", fields{"id": id, "project": "depot"}), "thick paper")
	b.Has(b.useTool(client, "show", fields{"id": hidden, "project": tree.Dir}), "is excluded")
}

func TestProjectsAreListedAndErased(t *testing.T) {
	b := newBox(t)
	twin := b.repositoryAt("old/shop")
	b.add(fields{"claim": "Labels are printed at night."})
	s := twin.Session().User("Why do pallets go by rail?").Agent("It costs half as much.")
	twin.end(s)
	twin.fire(hooks.Stop, s.User("And the crates?"), nil)
	b.Has(twin.kedge("sessions"), s.ID, "claude", "2 anchors", "Why do pallets go by rail?")
	b.Has(b.kedge("projects"), b.Dir, twin.Dir, "1 conclusion", "1 session", "KiB", "used ")

	b.Has(b.try("projects", "erase", "shop", "--yes").err, "give its id")
	b.Has(b.try("projects", "erase", twin.Dir).err, "--yes")
	b.Has(twin.anchors(), "pallets")
	b.kedge("projects", "erase", twin.Dir, "--yes")
	b.kedge("watch", "--once")
	b.Lacks(b.ReadAll(string(b.Vault)), "pallets", twin.Dir)
	b.Has(b.kedge("list"), "at night")
}

func TestForgettingASessionClearsItsPatternsAndKeepsItsPause(t *testing.T) {
	b := newBox(t)
	b.Write(".kedge/config.yaml", "capture:\n  redact: [Zephyr]\n")
	gone := b.Session().User("Pallets go by rail.")
	stays := b.Session().User("Crates go by road.")
	b.end(gone)
	b.end(stays)
	b.kedge("pause")
	b.fire(hooks.Stop, gone, nil)
	b.kedge("forget", gone.ID)
	exists := map[string]bool{"rules/" + gone.ID: false, "rules/" + stays.ID: true, "paused/" + gone.ID: true}
	for path, want := range exists {
		if got := disk.Exists(b.Vault.Path("state", path)); got != want {
			t.Errorf("%s exists: got %v, want %v", path, got, want)
		}
	}
}
