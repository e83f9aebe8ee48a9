//go:build unix

package test

import (
	"os"
	"path/filepath"
	"testing"

	"kedge/hooks"
	"kedge/internal/testbox"
)

// aboveTwo returns a folder without git, and the two repositories in it.
func aboveTwo(t *testing.T) (work, api, web box) {
	b := newBox(t)
	return box{b.In(filepath.Join(b.Home, "work"))}, b.repositoryAt("work/api"), b.repositoryAt("work/web")
}

func (b box) afterReadingAPI(s *testbox.Session) string {
	b.Helper()
	return b.fire(hooks.PostToolUse, s, fields{"tool_name": "Read", "tool_input": fields{"file_path": b.Path("api/README.md")}})
}

func TestASessionAboveRepositoriesGetsTheNotesOfEach(t *testing.T) {
	work, api, web := aboveTwo(t)
	id := api.add(fields{"kind": "gotcha", "claim": "The readme is generated.", "files": []string{"README.md"}})[0]
	web.add(fields{"kind": "convention", "claim": "Buttons are never red."})
	s := work.Session()
	work.Lacks(work.fire(hooks.SessionStart, s, fields{"source": "startup"}), "generated", "red")
	got := work.afterReadingAPI(s)
	work.Has(got, "generated", `"api"`)
	work.Lacks(got, "Buttons")
	work.Lacks(work.afterReadingAPI(s), "generated")
	command := fields{"tool_name": "Bash", "tool_input": fields{"command": "cd web && make"}}
	work.Has(work.fire(hooks.PostToolUse, s, command), "Buttons are never red")
	work.fire(hooks.SessionStart, s, fields{"source": "compact"})
	work.Has(work.afterReadingAPI(s), "generated")

	client := work.mcpClient()
	work.Has(work.useTool(client, "show", fields{"id": id}), "generated")
	work.Has(work.useTool(client, "why", fields{"path": "api/README.md"}), "generated")
	t.Setenv("KEDGE_CAPTURE_EXCLUDE_PROJECTS", api.Dir)
	work.Lacks(work.afterReadingAPI(work.Session()), "generated")
}

func TestWhatASessionAboveRepositoriesSettlesIsFiledWithEach(t *testing.T) {
	work, api, web := aboveTwo(t)
	s := work.Session().User("We decided to use cursors instead of offsets because rows move between pages.")
	s.Open("api/README.md").Agent("Done.").User("Pallets come later.").Agent("Noted.")
	s.User("We decided to use flexbox instead of floats because the cards wrap.").Open("api/README.md")
	s.Tool("Edit", fields{"file_path": web.Path("README.md"), "old_string": "a", "new_string": "b"}, "ok", false)
	work.fire(hooks.Stop, s, nil)
	client := work.mcpClient()
	work.Has(work.useTool(client, "mark", fields{"decided": "Cards have round corners."}), "Marked")
	gotcha := fields{"kind": "gotcha", "claim": "The readme is minified.", "files": []string{"web/README.md"}}
	work.useTool(client, "propose", fields{"conclusions": []fields{gotcha}})
	work.end(s)
	api.Has(api.kedge("list")+api.anchors(), "cursors", "Pallets", ": README.md")
	api.Has(api.kedge("list"), "cursors")
	api.Lacks(api.kedge("list")+api.anchors(), "flexbox", "corners")
	web.Has(web.kedge("list"), "flexbox", "corners")
	web.Has(web.kedge("why", "README.md"), "minified")
	work.Lacks(work.kedge("list"), "cursors", "flexbox", "corners")

	work.kedge("projects", "erase", "api", "--yes")
	work.Lacks(work.ReadAll(work.Project().Path("anchors")), "cursors")
	work.kedge("forget", s.ID)
	work.Lacks(work.ReadAll(string(work.Vault)), "flexbox")
}

func TestEachRepositorysPolicyHoldsForASessionAbove(t *testing.T) {
	for name, withhold := range map[string]func(web box){
		"excluded": func(web box) { web.kedge("config", "set", "capture.exclude_projects", web.Dir) },
		"paused":   func(web box) { web.Write(".kedge/config.yaml", "capture:\n  paused: true\n") },
	} {
		t.Run(name, func(t *testing.T) {
			work, api, web := aboveTwo(t)
			api.Write(".kedge/config.yaml", "capture:\n  redact: [Zephyr]\n  exclude_paths: [payroll]\n")
			withhold(web)
			s := work.Session().User("Ship to Zephyr by rail.").Bash("cat api/payroll/wages.csv", "1", false)
			s.User("Look further.").Open("web/merger.md").Agent("The buyer is Quillon.")
			s.User("And the price?").Agent("Nine million.")
			work.fire(hooks.Stop, s, nil)
			work.Has(work.useTool(work.mcpClient(), "mark", fields{"decided": "Sell to Quillon."}), "nothing was stored")
			s.User("Back to api, and its crates.").Open("api/README.md")
			s.User("In web the codename is Marlin.").Agent("Marlin it is.")
			work.end(s)
			work.Has(api.anchors(), "by rail", "its crates")
			filed := work.ReadAll(work.Vault.Path("projects"))
			work.Lacks(filed, "Zephyr", "wages", "merger", "Quillon", "million", "Marlin")
		})
	}
}

func TestPastSessionsOfRemovedFolders(t *testing.T) {
	b := newBox(t)
	past := func(dir, branch, words string) {
		prompt := testbox.Message("user", words)
		prompt["gitBranch"] = branch
		b.In(dir).Session().Record(prompt).Open("README.md")
	}
	beside := func(name string) string { return filepath.Join(b.Home, name) }
	for dir, branch := range map[string]string{
		b.Path(".claude/worktrees/inner"): "inner", beside("shop-named"): "named", beside("seen"): "seen",
	} {
		b.Git("worktree", "add", "-qb", branch, dir)
		past(dir, branch, "Worked on "+branch)
		if branch == "seen" {
			b.In(dir).Project()
		}
		b.Git("worktree", "remove", dir)
	}
	b.Git("worktree", "add", "-q", beside("unpruned"))
	b.Must(os.RemoveAll(beside("unpruned")))
	past(beside("unpruned/docs"), "", "Worked on unpruned")
	past(b.Path("legacy"), "main", "Worked on legacy")
	past(beside("shop-other"), "main", "Worked on another")
	past(beside("stranger"), "named", "Worked on a stranger")

	got := b.try("import")
	b.Has(got.err, "left out", beside("shop-other"))
	b.Has(b.anchors(), "on inner", "on named", "on seen", "on unpruned", "on legacy")
	b.Lacks(b.anchors(), "another", "stranger", "inner/README.md")
	b.kedge("import", "--all-projects")
	if ids := b.Vault.Projects(); len(ids) != 1 {
		t.Errorf("got %d projects, want 1", len(ids))
	}
}
