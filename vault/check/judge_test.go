//go:build unix

package check_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"kedge/config/lean"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/check"
)

var oneWorker = vault.Check{Kind: "key", File: "values.yaml", Key: "replicas", Value: "1"}

func restsOn(id string) vault.Check { return vault.Check{Kind: "conclusion", Value: vault.Loose(id)} }

func want(b *testbox.Box, id string, verdict vault.Verdict, found ...string) {
	b.Helper()
	c := b.Get(id)
	if c.Verdict != verdict {
		b.Fatalf("got %s (%s), want %s", c.Verdict, c.Premises[0].Found, verdict)
	}
	b.Has(c.Premises[0].Found, found...)
}

func TestAFileThatCannotBeReadJustNowIsUnchecked(t *testing.T) {
	b := testbox.New(t)
	b.Write("values.yaml", "replicas: 1\n")
	b.Write("package.json", `{"dependencies": {"react": "18.0.0"}}`)
	key, dependency := b.Keep("Key.", oneWorker), b.Keep("Dependency.", vault.Check{Kind: "dependency", Key: "react"})
	contains := b.Keep("Contains.", vault.Check{Kind: "contains", File: "values.yaml", Value: "replicas: 1"})
	b.Write("values.yaml", "replicas: [1\n")
	b.Write("package.json", strings.Repeat("[", 100_000))
	want(b, key, vault.Unchecked, "cannot be parsed")
	want(b, dependency, vault.Unchecked, "nested deeper")
	b.Write("values.yaml", "<<<<<<< ours\nreplicas: 2\n=======\nreplicas: 3\n>>>>>>> theirs\n")
	want(b, contains, vault.Unchecked, "merge conflict")
	b.Must(os.Remove(b.Path("values.yaml")))
	b.Must(syscall.Mkfifo(b.Path("values.yaml"), 0o600))
	want(b, key, vault.Unchecked, "not a regular file")
}

func TestAMovedFileIsFollowed(t *testing.T) {
	b := testbox.New(t)
	b.Write("values.yaml", "name: the worker\nimage: worker\nreplicas: 1\n")
	b.Commit()
	id, exists := b.Keep("Key.", oneWorker), b.Keep("Exists.", vault.Check{Kind: "exists", File: "values.yaml"})
	lacks := b.Keep("Lacks.", vault.Check{Kind: "lacks", File: "values.yaml", Value: "replicas: 3"})
	b.Write("src/a.go", "package a\n")
	b.Commit()
	glob := b.Keep("Glob.", vault.Check{Kind: "contains", File: "src/*.go", Value: "package a"})
	b.Git("mv", "src", "pkg")
	want(b, glob, vault.Holds, "pkg/a.go")
	b.Git("mv", "values.yaml", "staged.yaml")
	want(b, id, vault.Holds, "staged.yaml")
	b.Commit()
	b.Git("mv", "staged.yaml", "twice.yaml")
	b.Commit()
	want(b, exists, vault.Holds, "twice.yaml")
	b.Write("twice.yaml", "replicas: 3\n")
	want(b, id, vault.Broken, "twice.yaml now has replicas: 3 (was 1)")
	want(b, lacks, vault.Broken)
	if _, judge := b.Judge(); judge.At(b.Git("rev-parse", "HEAD~1")).Get(id).Verdict != vault.Holds {
		t.Error("a past commit is not searched where the file then was")
	}
}

func TestBranches(t *testing.T) {
	for _, merge := range []string{"--no-ff", "--squash"} {
		t.Run(merge, func(t *testing.T) {
			b := testbox.New(t)
			b.Write("values.yaml", "replicas: 2\n")
			b.Commit()
			b.Git("branch", "older")
			b.Git("checkout", "-qb", "work")
			// The conclusion is written before the work is committed, as it is in a session.
			b.Write("values.yaml", "replicas: 1\n")
			id := b.Keep("A claim.", oneWorker)
			b.Commit()
			b.Git("checkout", "-q", "main")
			want(b, id, vault.Unchecked, "has not reached")
			b.Git("merge", "-q", merge, "work")
			b.Commit()
			b.Git("branch", "-D", "work")
			want(b, id, vault.Holds)
			b.Write("values.yaml", "replicas: 3\n")
			want(b, id, vault.Broken)
			b.Commit()
			b.Git("checkout", "-q", "older")
			want(b, id, vault.Unchecked)
		})
	}
}

func TestABranchThatBreaksAPremiseOfTheTrunk(t *testing.T) {
	b := testbox.New(t)
	b.Write("values.yaml", "replicas: 1\n")
	b.Commit()
	b.Git("branch", "scale")
	b.Commit()
	id := b.Keep("A claim.", oneWorker)
	b.Git("checkout", "-q", "scale")
	b.Write("values.yaml", "replicas: 3\n")
	want(b, id, vault.Broken)
}

func TestWorkThatLeftItsBranchHasNotBrokenIt(t *testing.T) {
	b := testbox.New(t)
	b.Write("values.yaml", "replicas: 2\n")
	b.Commit()
	b.Write("values.yaml", "replicas: 1\n")
	begunHere := b.Keep("Begun on the trunk.", oneWorker)
	b.Git("checkout", "-qb", "work")
	b.Commit()
	b.Git("checkout", "-q", "main")
	want(b, begunHere, vault.Unchecked, "has not reached")
	b.Git("merge", "-q", "work")
	ahead := b.Keep("Written further on.", oneWorker)
	b.Git("branch", "-D", "work")
	b.Git("reset", "-q", "--hard", "HEAD~1")
	want(b, ahead, vault.Unchecked, "has not reached")
}

func TestAnOldCopyOfTheWorkExcusesNoBreak(t *testing.T) {
	b := testbox.New(t)
	b.Write(".gitignore", "values.yaml\n")
	b.Write("values.yaml", "replicas: 1\n")
	b.Git("add", "-f", "values.yaml")
	b.Commit()
	id := b.Keep("A claim.", oneWorker)
	b.Git("branch", "backup")
	b.Write("values.yaml", "replicas: 3\n")
	b.Git("commit", "-qa", "--amend", "--no-edit")
	want(b, id, vault.Broken)
	b.Git("rm", "-q", "values.yaml")
	want(b, id, vault.Broken, "is gone")
}

func TestASquashedBranchThatIsKeptHasBeenMerged(t *testing.T) {
	b := testbox.New(t)
	b.Write("values.yaml", "replicas: 1\n")
	b.Commit()
	b.Git("checkout", "-qb", "work")
	b.Write("lock.go", "package lock\n")
	b.Commit()
	id := b.Keep("A claim.", oneWorker)
	b.Git("checkout", "-q", "main")
	b.Write("values.yaml", "replicas: 3\n")
	b.Commit()
	want(b, id, vault.Unchecked)
	b.Git("merge", "-q", "--squash", "work")
	b.Commit()
	want(b, id, vault.Broken)
}

func TestAnIgnoredFileBelongsToNoBranch(t *testing.T) {
	b := testbox.New(t)
	b.Write(".gitignore", "values.yaml\n")
	b.Write("values.yaml", "replicas: 1\n")
	b.Commit()
	id := b.Keep("A claim.", oneWorker)
	b.Git("checkout", "-qb", "work")
	b.Write("values.yaml", "replicas: 3\n")
	want(b, id, vault.Broken)
	b.Must(os.Remove(b.Path("values.yaml")))
	want(b, id, vault.Unchecked, "git ignores")
}

func TestDates(t *testing.T) {
	b := testbox.New(t)
	today := time.Now().Format("2 January 2006")
	id := b.Keep("Until.", vault.Check{Kind: "until", Value: vault.Loose(today)})
	want(b, id, vault.Holds)
	path := b.Get(id).Path
	b.Write(path, strings.ReplaceAll(b.Read(path), time.Now().Format(`"2006-01-02"`), "2020/3/1"))
	want(b, id, vault.Broken, "2020-03-01")
	if due := b.Get(b.Keep("Due.", vault.Check{Kind: "recheck", Value: "2020-01-01"})); due.Verdict != vault.Unchecked || !due.Due() {
		t.Errorf("a recheck past its date is %s, due %t", due.Verdict, due.Due())
	}
}

func TestACheckNeverLeavesTheProject(t *testing.T) {
	b := testbox.New(t)
	b.Write(b.Home+"/outside/values.yaml", "replicas: 1\nsecret: unseen\n")
	b.Write("values.yaml", "replicas: 1\n")
	b.Must(os.Symlink(b.Home+"/outside", b.Path("out")))
	b.Must(os.Symlink(b.Path("values.yaml"), b.Path("inside.yaml")))
	for _, file := range []string{"../outside/values.yaml", b.Home + "/outside/values.yaml", "out/values.yaml", "out/*.yaml", `..\outside\values.yaml`} {
		proposal := vault.Proposal{Kind: "decision", Claim: "A claim.", Premises: []vault.Premise{{Check: &vault.Check{Kind: "exists", File: file}}}}
		if _, err := b.Propose(proposal, boundary.Source{Origin: vault.ByPerson}); err == nil || !strings.Contains(err.Error(), "leaves the project") {
			t.Errorf("%s: got %v", file, err)
		}
	}
	want(b, b.Keep("Inside.", vault.Check{Kind: "key", File: "inside.yaml", Key: "replicas", Value: "1"}), vault.Holds)
	id := b.Keep("Swapped.", oneWorker)
	b.Must(os.Remove(b.Path("values.yaml")))
	b.Must(os.Symlink(b.Home+"/outside/values.yaml", b.Path("values.yaml")))
	want(b, id, vault.Unchecked, "leaves the project")
}

func TestABreakSpreadsAndHealsWithNothingWritten(t *testing.T) {
	b := testbox.New(t)
	b.Write("values.yaml", "replicas: 1\n")
	first := b.Keep("The ground.", oneWorker)
	top := first
	for i := range 20 {
		top = b.Keep(fmt.Sprint("Floor ", i), restsOn(top))
	}
	written := b.ReadAll(b.Project().Path("conclusions")) + b.ReadAll(b.Project().Path("log"))
	b.Write("values.yaml", "replicas: 3\n")
	want(b, top, vault.Broken, "no longer holds")
	if cat, judge := b.Judge(); len(judge.Findings(cat, 100)) != 21 {
		t.Error("a hook does not find all that rests on the break")
	}
	b.Write("values.yaml", "replicas: 1\n")
	want(b, top, vault.Holds)
	if written != b.ReadAll(b.Project().Path("conclusions"))+b.ReadAll(b.Project().Path("log")) {
		t.Error("checking wrote to the vault")
	}
	err := boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
		back := restsOn(top)
		_, err := w.Reaffirm(b.Get(first), []vault.Premise{{Check: &back}})
		return err
	})
	b.Has(fmt.Sprint(err), "cycle")
}

func TestTheCachedSurveySeesAChange(t *testing.T) {
	b := testbox.New(t)
	age := func(name string, by time.Duration) {
		b.Must(os.Chtimes(b.Path(name), time.Time{}, time.Now().Add(-by)))
	}
	findings := func() int {
		cat, judge := b.Judge()
		return len(judge.Findings(cat, 10))
	}
	b.Write("values.yaml", "replicas: 1\n")
	b.Write("deep/a.txt", "")
	b.Keep("Key.", oneWorker)
	b.Keep("Glob.", vault.Check{Kind: "absent", File: "deep/*.lock"})
	age("values.yaml", time.Hour)
	age("deep", time.Hour)
	before := findings()
	b.Write("values.yaml", "replicas: 3\n")
	b.Write("deep/a.lock", "")
	if after := findings(); before != 0 || after != 2 {
		t.Errorf("got %d findings and then %d, want 0 and 2", before, after)
	}
}

func TestPastTheDeadlineIsUnchecked(t *testing.T) {
	b := testbox.New(t)
	b.Write("values.yaml", "replicas: 1\n")
	id := b.Keep("A claim.", oneWorker)
	b.Write("values.yaml", "replicas: 3\n")
	cat, _ := b.Judge()
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if c := check.NewJudge(over, cat.Project, cat.Get).Get(id); c.Verdict != vault.Unchecked {
		t.Errorf("got %s", c.Verdict)
	}
}

// Random graphs, with circles such as a hand edit could make, against a plain fixpoint.
func TestVerdictsDoNotDependOnOrder(t *testing.T) {
	b := testbox.New(t)
	p := b.Project()
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		const size = 12
		grounds, fallen := make([][]int, size), make([]bool, size)
		for i := range size {
			fallen[i] = random.IntN(8) == 0
			for range random.IntN(3) {
				grounds[i] = append(grounds[i], random.IntN(size))
			}
		}
		own := append([]bool{}, fallen...)
		get := func(id string) *vault.Conclusion {
			i := int(id[0] - 'a')
			c := &vault.Conclusion{Header: vault.Header{ID: id}, Status: vault.Kept}
			c.Premises = []vault.Premise{{Check: &vault.Check{Kind: map[bool]string{true: "absent", false: "exists"}[own[i]], File: "README.md"}}}
			for _, ground := range grounds[i] {
				on := restsOn(string(rune('a' + ground)))
				c.Premises = append(c.Premises, vault.Premise{Check: &on})
			}
			random.Shuffle(len(c.Premises), func(x, y int) { c.Premises[x], c.Premises[y] = c.Premises[y], c.Premises[x] })
			return c
		}
		for range size {
			for i := range size {
				for _, ground := range grounds[i] {
					fallen[i] = fallen[i] || fallen[ground]
				}
			}
		}
		judge := check.NewJudge(t.Context(), p, get)
		for _, i := range random.Perm(size) {
			if got := judge.Get(string(rune('a' + i))).Verdict; (got == vault.Broken) != fallen[i] {
				t.Fatalf("seed %d: conclusion %d is %s", seed, i, got)
			}
		}
	}
}

func BenchmarkThousandPremisesOverTwoHundredFiles(b *testing.B) {
	box := testbox.New(b)
	var all []*vault.Conclusion
	for n := range 200 {
		var code, settings strings.Builder
		for line := range 100 {
			fmt.Fprintf(&code, "const limit%d = %d // the most that the service takes\n", line, line)
			fmt.Fprintf(&settings, "limit%d: %d\n", line, line)
		}
		name, content := fmt.Sprintf("src/f%d.go", n), code.String()
		if n%4 == 0 {
			name, content = fmt.Sprintf("conf/f%d.yaml", n), settings.String()
		}
		box.Write(name, content)
		for line := range 5 {
			c := vault.Check{Kind: "contains", File: name, Value: vault.Loose(fmt.Sprintf("limit%d = %[1]d", 20*line))}
			if n%4 == 0 {
				c = vault.Check{Kind: "key", File: name, Key: fmt.Sprint("limit", line), Value: vault.Loose(fmt.Sprint(line))}
			}
			all = append(all, &vault.Conclusion{Proposal: vault.Proposal{Premises: []vault.Premise{{Check: &c}}}})
		}
	}
	p := box.Project()
	for b.Loop() {
		judge := check.NewJudge(b.Context(), p, nil)
		for _, c := range all {
			if judge.Apply(c).Verdict != vault.Holds {
				b.Fatal(c.Premises[0].Found)
			}
		}
	}
}
