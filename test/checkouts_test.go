//go:build unix

package test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/vault"
)

// age makes every file old enough for an outcome that rests on it to be cached.
func (b box) age() {
	b.Must(filepath.WalkDir(b.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" && entry.IsDir() {
			return cmp.Or(err, fs.SkipDir)
		}
		return os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
	}))
}

func checked(claim string, check fields) fields {
	return fields{"claim": claim, "premises": []fields{{"check": check}}}
}

func TestASlowCheckHidesNoCheapBreakAndTheWatcherFinishesIt(t *testing.T) {
	b := newBox(t)
	b.Write("values.yaml", "replicas: 1\n")
	b.Write("app/a/dates.ts", "today()\n")
	b.Write("app/b/other.ts", "\n")
	b.Write("sql/1.sql", "\n")
	b.add(
		checked("Dates need no library.", fields{"kind": "lacks", "file": "app/**/*.ts", "value": "moment"}),
		checked("Migrations are plain SQL.", fields{"kind": "exists", "file": "sql/*.sql"}),
		checked("Jobs use a mutex.", fields{"kind": "key", "file": "values.yaml", "key": "replicas", "value": "1"}),
	)
	b.Write("values.yaml", "replicas: 3\n")
	b.Write("app/a/dates.ts", "moment()\n")
	b.Must(os.Remove(b.Path("sql/1.sql")))
	b.age()
	// A glob that enters folders asks what git ignores, and that now takes for ever.
	const hang = `case "$*" in *--ignored*) exec sleep 20;; esac`
	b.WrapGit(hang)
	pack := b.start()
	b.Has(pack, "Jobs use a mutex. It assumed", "Migrations are plain SQL. It assumed", "Left unchecked for lack of time: 1 note")
	b.Lacks(pack, "Dates need no library. It assumed")

	b.WrapGit("")
	b.kedge("watch", "--once")
	b.WrapGit(hang)
	pack = b.start()
	b.Has(pack, "Dates need no library. It assumed")
	b.Lacks(pack, "Left unchecked")

	b.Write("app/a/dates.ts", "today()\n")
	b.Lacks(b.start(), "Dates need no library. It assumed")
}

func TestTheFirstStartInANewWorktreeOfALargeVaultMissesNothing(t *testing.T) {
	b := newBox(t)
	b.Write("values.yaml", "replicas: 1\npool: 5\n")
	b.add(fields{"claim": "The oldest note.", "premises": keyPremise("One worker runs.", "values.yaml", "replicas", "1")})
	shared := b.add(fields{"claim": "Only on the branch.", "premises": keyPremise("The pool is small.", "values.yaml", "pool", "5")},
		fields{"claim": "Only on the trunk.", "kind": "convention"})
	b.Commit()
	b.Git("checkout", "-qb", "scale")
	b.kedge("share", shared[0])
	b.Write("values.yaml", "replicas: 3\npool: 50\n")
	b.Commit()
	b.Git("checkout", "-q", "main")
	b.kedge("share", shared[1])
	// Their private originals would otherwise stand in for them.
	for _, id := range shared {
		originals, _ := filepath.Glob(b.Project().Path(vault.LiveDir, "*"+id+".md"))
		b.Must(os.Remove(originals[0]))
	}
	later := make([]fields, 2100)
	for n := range later {
		later[n] = fields{"claim": fmt.Sprint("Filler number ", n)}
	}
	b.add(later...)
	b.Git("worktree", "add", "-q", b.Home+"/scale", "scale")
	pack := box{b.In(b.Home + "/scale")}.start()
	b.Has(pack, "The oldest note. It assumed", "Only on the branch. It assumed", "Filler number")
	b.Lacks(pack, "Only on the trunk")
}

func TestANoteIsGroundedWhereItsSessionRan(t *testing.T) {
	b := newBox(t)
	b.Write("retry.go", "package shop\n\nconst maxRetries = 3\n")
	b.Commit()
	b.Git("worktree", "add", "-qb", "retries", b.Home+"/retries")
	tree := box{b.In(b.Home + "/retries")}
	tree.Write("retry.go", "package shop\n\nconst maxRetries = 7\n")
	s := tree.Session().User("Always keep maxRetries at 7, because an 8th attempt passes the window of the card processor.")
	s.Tool("Edit", fields{"file_path": tree.Path("retry.go"), "old_string": "3", "new_string": "7"}, "ok", false).Agent("Done.")
	tree.fire(hooks.SessionEnd, s, nil)
	b.fire(hooks.PostToolUse, b.Session().User("Hello"), nil)
	b.kedge("watch", "--once")
	tree.Write("retry.go", "package shop\n\nconst maxRetries = 12\n")
	if c := tree.list()[0]; c.Branch != "retries" || c.Verdict != vault.Broken {
		t.Errorf("got %s, on the branch %s", c.Verdict, c.Branch)
	}
}

func TestReftable(t *testing.T) {
	b := newBox(t)
	b.Must(os.Symlink(need(t, "KEDGE_TEST_GIT"), b.Bin+"/git"))
	b.Write("values.yaml", "replicas: 2\n")
	b.Commit()
	b.add(fields{"claim": "From before the change of format."})
	b.Git("refs", "migrate", "--ref-format=reftable")
	b.Git("checkout", "-qb", "work")
	b.Write("values.yaml", "replicas: 1\n")
	b.Commit()
	b.add(fields{"claim": "Jobs use a mutex.", "premises": keyPremise("One worker runs.", "values.yaml", "replicas", "1")})
	if c := b.list()[0]; c.Branch != "work" || c.Commit != b.Git("rev-parse", "HEAD") {
		t.Errorf("written on %q at %q", c.Branch, c.Commit)
	}
	b.Git("checkout", "-q", "main")
	b.Has(b.list()[0].Premises[0].Found, "has not reached")
	b.Git("checkout", "-q", "--detach", "work")
	b.Write("values.yaml", "replicas: 3\n")
	b.Has(b.start(), "NO LONGER HOLDS")

	b.Must(os.Rename(b.Dir, b.Home+"/moved"))
	moved := box{b.In(b.Home + "/moved")}
	b.Has(moved.start(), "From before the change of format.")
	// Capture finds the project by the path that the start recorded, without git.
	b.Must(os.Remove(b.Bin + "/git"))
	b.Script("git", `echo ran >"$HOME/ran"`)
	moved.fire(hooks.Stop, moved.Session().User("Hello again"), nil)
	if projects := disk.Names(b.Vault.Path("projects")); len(projects) != 1 || disk.Exists(b.Home+"/ran") {
		t.Errorf("the projects are %v; git ran: %t", projects, disk.Exists(b.Home+"/ran"))
	}
}

func TestARemoteIsResolvedAsGitDoes(t *testing.T) {
	b := newBox(t)
	b.Git("remote", "add", "origin", "https://example.com/team/shop.git")
	b.Git("remote", "set-url", "--add", "origin", "https://backup.example.com/all.git")
	b.Git("config", "--global", "url.https://example.com/team/.insteadOf", "team:")
	b.add(fields{"claim": "Known in the shop."})
	for remote, notes := range map[string]int{"git@example.com:team/shop": 1, "team:shop": 1, "https://backup.example.com/all.git": 0} {
		other := box{b.In(t.TempDir())}
		other.Git("init", "-q")
		other.Git("remote", "add", "origin", remote)
		if got := len(other.list()); got != notes {
			t.Errorf("a clone of %s has %d notes, want %d", remote, got, notes)
		}
	}
}

func TestStatusAndDoctorSayThatGitRefuses(t *testing.T) {
	b := newBox(t)
	b.add(fields{"claim": "A note."})
	b.WrapGit("export GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	for _, command := range []string{"status", "doctor", "check --since HEAD"} {
		o := b.try(strings.Fields(command)...)
		b.Has(o.out+o.err, "safe.directory")
	}
}

// BenchmarkCheckoutSize times a warm session start with the same notes in a small
// checkout, and in one of 100,000 files with a lock file of 3 MB.
func BenchmarkCheckoutSize(b *testing.B) {
	small := newBox(b).stopwatch()
	large := stopwatch{box{small.In(small.Home + "/large")}, small.times}
	for n := range 100_000 {
		large.Write(fmt.Sprintf("packages/p%d/src/d%d/f%d.ts", n/1000, n/20%50, n%20), "export {}\n")
	}
	large.Git("init", "-qb", "main")
	for w, packages := range map[*stopwatch]int{&small: 10, &large: 20_000} {
		lock := fields{"node_modules/react": fields{"version": "18.2.0"}}
		for n := range packages {
			lock[fmt.Sprint("node_modules/package-", n)] = fields{"version": "1.0.0", "integrity": strings.Repeat("a", 95)}
		}
		data, _ := json.Marshal(fields{"lockfileVersion": 3, "packages": lock})
		w.Write("package-lock.json", string(data))
		w.Write("package.json", `{"dependencies": {"react": "^18.0.0"}}`)
		w.Write(".nvmrc", "22\n")
		w.fill(1000)
		w.add(checked("Components use hooks.", fields{"kind": "dependency", "key": "react", "value": "<19"}),
			checked("Fetch needs no library.", fields{"kind": "runtime", "key": "node", "value": ">=18"}))
		w.age()
		w.Git("status", "--short")
		w.kedge("watch", "--once")
	}
	for range rounds {
		for name, w := range map[string]stopwatch{"small": small, "large": large} {
			pack := w.time(name, hooks.SessionStart, w.Session(), nil)
			w.Has(pack, "Components use hooks.")
			w.Lacks(pack, "unchecked [", "Left unchecked")
		}
	}
	small.report(b)
}
