//go:build unix

package test

import (
	"path/filepath"
	"testing"

	"kedge/hooks"
	"kedge/internal/disk"
)

func (b box) otherProject() box {
	other := box{b.In(filepath.Join(b.Home, "other"))}
	other.Write("README.md", "")
	return other
}

func TestUserScopeAppliesEverywhereButIsCheckedOnlyAtHome(t *testing.T) {
	b := newBox(t)
	b.Write("Makefile", "")
	ids := b.add(fields{"claim": "Run tests with make.", "premises": []fields{{"check": fields{"kind": "exists", "file": "Makefile"}}}}, fields{"claim": "Only here."})
	b.kedge("move", ids[0], "user")
	pack := b.otherProject().start()
	b.Has(pack, "\nunchecked [", "Run tests with make.")
	b.Lacks(pack, "Only here", "NO LONGER")
	b.kedge("forget", ids[0])
	b.Lacks(b.ReadAll(b.Vault.Path("user"))+b.ReadAll(b.otherProject().Project().Path("cache")), "tests with make")
}

func TestImportFindsEachProjectsOwnSessions(t *testing.T) {
	b := newBox(t)
	other := b.otherProject()
	b.Write("sub/a", "")
	b.In(b.Path("sub")).Session().User("In a subfolder")
	other.Session().User("In the other project")
	b.kedge("import")
	b.Has(b.anchors(), "In a subfolder")
	b.Lacks(b.ReadAll(string(b.Vault)), "other project")
	b.kedge("import", "--all-projects")
	b.Has(other.anchors(), "In the other project")
	b.Lacks(b.anchors(), "other project")
}

func TestAnExcludedProjectOrAPauseLeavesNothing(t *testing.T) {
	b := newBox(t)
	b.kedge("config", "set", "capture.exclude_projects", "~/other")
	other := b.otherProject()
	other.fire(hooks.SessionEnd, other.Session().User("Excluded words"), nil)
	if other.start(); disk.Exists(string(b.Vault)) {
		t.Fatal("an excluded project made a vault")
	}
	s := b.Session().User("Before")
	b.fire(hooks.Stop, s, nil)
	b.kedge("pause")
	b.fire(hooks.Stop, s.User("Paused words"), nil)
	// An interrupted turn fires no hook that reads.
	fresh := b.Session()
	b.prompt(fresh, "Paused words in a new session")
	fresh.User("Paused words in a new session")
	s.User("Paused words again")
	b.kedge("resume")
	b.end(s.User("After"))
	b.end(fresh.User("Later"))
	b.Has(b.anchors(), "Before", "After", "Later")
	b.Lacks(b.ReadAll(string(b.Vault)), "Paused words")
}

func TestEveryWorktreeOfAnExcludedProjectIsExcluded(t *testing.T) {
	b := newBox(t)
	b.kedge("config", "set", "capture.exclude_projects", ".")
	tree := box{b.In(filepath.Join(b.Home, "tree"))}
	b.Git("worktree", "add", "-q", tree.Dir)
	if tree.fire(hooks.SessionEnd, tree.Session().User("Excluded words"), nil); disk.Exists(string(b.Vault)) {
		t.Error("it made a vault")
	}
}

func TestOneSessionsPauseHoldsForEveryReader(t *testing.T) {
	b := newBox(t)
	s := b.Session().User("Before")
	b.fire(hooks.Stop, s, nil)
	b.Setenv("KEDGE_CAPTURE_PAUSED", "true")
	b.prompt(s, "Paused words")
	b.Setenv("KEDGE_CAPTURE_PAUSED", "")
	s.User("Paused words")
	b.kedge("watch", "--once")
	b.kedge("import", s.User("Paused words again").Path)
	b.prompt(s.User("Paused words, unread"), "After")
	b.end(s.User("After"))
	b.Has(b.anchors(), "Before", "After")
	b.Lacks(b.ReadAll(string(b.Vault)), "Paused words")
}

func TestAPatternAddedLaterMasksWhatIsShown(t *testing.T) {
	b := newBox(t)
	b.end(b.Session().User("We decided to ship ACME-1234 first because its client waits."))
	c := b.list()[0]
	b.Setenv("KEDGE_CAPTURE_REDACT", `ACME-\d{3,5}`)
	for _, args := range [][]string{{"list"}, {"show", c.ID}, {"show", c.Evidence[0].Anchor}, {"search", "client"}, {"export"}, {"pack"}} {
		b.Has(b.kedge(args...), "ship [REDACTED] first")
		b.Lacks(b.kedge(args...), "ACME-1234")
	}
}

func TestACheckOnAPasswordIsRefusedUnwritten(t *testing.T) {
	b := newBox(t)
	b.Write(".env", "DB_PASSWORD=hunter2hunter2\n")
	o := b.finish(b.command(`{"kind":"decision","claim":"It is fixed.","premises":[{"check":{"kind":"key","file":".env","key":"DB_PASSWORD","value":"hunter2hunter2"}}]}`, "kedge", "add"))
	b.Has(o.err, "holds a secret")
	b.Write("app.yaml", "tls: {secret: web-tls-2024}\n")
	b.add(fields{"claim": "One certificate serves all.", "premises": keyPremise("It is named so.", "app.yaml", "tls.secret", "web-tls-2024")})
	b.Lacks(o.err+b.ReadAll(string(b.Vault)), "hunter2")
}
