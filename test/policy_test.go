//go:build unix

package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kedge/config/lean"
	"kedge/hooks"
	"kedge/internal/testbox"
)

// sayNow appends a record with the present time. A subagent's is its brief.
func sayNow(s *testbox.Session, words string) *testbox.Session {
	record := testbox.Message("user", words)
	record["timestamp"] = time.Now().Format(time.RFC3339Nano)
	if strings.Contains(s.Path, "subagents") {
		record["isSidechain"] = true
		record["agentId"] = "a1"
	}
	return s.Record(record)
}

func (b box) subagentOf(s *testbox.Session, name string) *testbox.Session {
	sub := b.Session()
	sub.ID = s.ID
	sub.Path = filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents", "agent-"+name+".jsonl")
	return sub
}

func (b box) wholeVault() string { return b.ReadAll(string(b.Vault)) }

// breakVault makes every write to the vault fail, also for root.
func (b box) breakVault() (mend func()) {
	vault := string(b.Vault)
	b.Must(os.Rename(vault, vault+".aside"))
	b.Write(vault, "")
	return func() {
		b.Must(os.Remove(vault))
		b.Must(os.Rename(vault+".aside", vault))
	}
}

func TestNoKindOfPauseLeaksWhateverReadsNext(t *testing.T) {
	repository := ".kedge/config.yaml"
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			b := newBox(t)
			resume := func() { b.kedge("resume") }
			kinds := [][2]func(){
				{func() { b.kedge("pause") }, resume},
				{func() { b.kedge("pause", "--here") }, resume},
				{func() { b.kedge("pause", "--for", "1h") }, resume},
				{func() { b.kedge("pause") }, func() { b.kedge("config", "set", "capture.paused", "no") }},
				{func() { b.Setenv("KEDGE_CAPTURE_PAUSED", "1") }, func() { b.Setenv("KEDGE_CAPTURE_PAUSED", "") }},
				{func() { b.Write(repository, "capture: {paused: true}") }, func() { b.Write(repository, "") }},
				{func() { b.Write(lean.File(), "capture: {paused: true}") }, func() { b.Write(lean.File(), "") }},
			}
			s := b.Session()
			b.fire(hooks.Stop, sayNow(s, "At first"), nil)
			for round, kind := range random.Perm(len(kinds)) {
				kinds[kind][0]()
				mend := func() {}
				if random.IntN(2) == 0 {
					mend = b.breakVault()
				}
				b.prompt(s, "Withheld prompt")
				sayNow(s, "Withheld prompt")
				sayNow(b.subagentOf(s, fmt.Sprint("during", round)), fmt.Sprint("Withheld brief ", round))
				if random.IntN(2) == 0 {
					b.fire(hooks.Stop, s, nil)
				}
				mend()
				kinds[kind][1]()
				sayNow(b.subagentOf(s, fmt.Sprint("after", round)), fmt.Sprint("Withheld, and passed on ", round))
				readers := [][]string{{"import"}, {"watch", "--once"}, {"status"}}
				b.kedge(readers[random.IntN(len(readers))]...)
				kept := fmt.Sprint("Kept in round ", round)
				b.prompt(s, kept)
				b.end(sayNow(s, kept))
				b.Has(b.anchors(), kept)
				b.Lacks(b.wholeVault(), "Withheld")
			}
		})
	}
}

func TestAPauseHoldsForASessionThatNoHookSaw(t *testing.T) {
	b := newBox(t)
	s := sayNow(b.Session(), "Before")
	b.kedge("pause")
	sayNow(s, "Withheld")
	b.kedge("resume")
	b.kedge("pause", "--for", "1ms")
	time.Sleep(2 * time.Millisecond)
	b.kedge("import", sayNow(s, "After").Path)
	b.Has(b.anchors(), "Before", "After")
	b.Lacks(b.wholeVault(), "Withheld")
}

func TestAPauseShowsAndKeepsToItsProject(t *testing.T) {
	b := newBox(t)
	other := b.otherProject()
	b.Has(b.try("pause", "--here").err, "paused in the project", "kedge resume")
	s := b.Session()
	b.Has(b.succeed(b.hook(hooks.SessionStart, s, nil)), "systemMessage", "capture is paused in the project")
	b.Has(b.kedge("status"), "paused in the project")
	b.Has(b.try("doctor").out, "paused in the project")
	other.end(sayNow(other.Session(), "Elsewhere"))
	other.Has(other.anchors(), "Elsewhere")
	other.Has(other.try("resume").err, "still paused")

	b.Setenv("CLAUDE_CODE_SESSION_ID", s.ID)
	b.Has(b.try("mark", "Withheld because of the pause").err, "nothing was stored")
	b.Has(b.finish(b.command(`{"kind":"decision","claim":"Withheld too."}`, "kedge", "add")).err, "nothing was stored")
	b.Lacks(b.wholeVault(), "Withheld")
	b.kedge("resume")
	b.Lacks(b.kedge("status"), "paused")
	b.Has(b.try("pause").err, "every project")
}

func TestASessionsRulesOutliveItsEnvironmentAndWorktree(t *testing.T) {
	b := newBox(t)
	tree := box{b.In(filepath.Join(b.Home, "tree"))}
	b.Git("worktree", "add", "-q", tree.Dir)
	tree.Write(".kedge/config.yaml", "capture: {exclude_paths: [payroll/]}")
	tree.start()
	s := tree.Session()
	b.Setenv("KEDGE_CAPTURE_REDACT", "zorblax")
	tree.fire(hooks.PostToolUse, s, nil)
	b.Setenv("KEDGE_CAPTURE_REDACT", "")
	s.User("Look up zorblax").Bash("cat payroll/a.csv", "error: salaries", true)
	b.Git("worktree", "remove", "--force", tree.Dir)

	files, _ := filepath.Glob(b.Vault.Path("state", "rules", s.ID, "*"))
	whole := b.Read(files[0])
	b.Write(files[0], whole[:10])
	b.Has(b.try("watch", "--once").err, files[0], "nothing is filed")
	b.Lacks(b.wholeVault(), "Look up")
	b.Write(files[0], whole)
	b.kedge("watch", "--once")
	b.Has(b.anchors(), "Look up [REDACTED]")
	b.Lacks(b.wholeVault(), "zorblax", "salaries")
}

func TestAnExcludedFolderStaysExcludedOnImport(t *testing.T) {
	b := newBox(t)
	inside := box{b.In(b.Path("clients/acme"))}
	inside.Write("terms.txt", "")
	b.kedge("config", "set", "capture.exclude_projects", inside.Dir)
	began := inside.Session().User("Withheld terms")
	began.Box = b.Box
	began.User("Withheld after leaving")
	b.Write(filepath.Join(filepath.Dir(began.Path), "memory", "terms.md"),
		"---\nname: terms\ndescription: Withheld note on the terms\ntype: project\n---\nWithheld note on the terms.\n")
	visited := b.Session().User("Kept")
	visited.Box = inside.Box
	visited.User("Withheld while visiting")
	b.kedge("import")
	b.kedge("import", "--all-projects")
	b.Has(b.anchors(), "Kept")
	b.Lacks(b.wholeVault(), "Withheld")
}

func TestNoNoteCitesAnExcludedFile(t *testing.T) {
	b := newBox(t)
	b.Write("payroll/rates.go", "package payroll\n\nconst BONUS_RATE = 7351\n")
	b.Write("mail/send.go", "package mail\n\nconst MAX_ATTEMPTS = 7\n")
	b.Commit()
	b.kedge("config", "set", "capture.exclude_paths", "payroll/")
	b.add(fields{"claim": "BONUS_RATE and MAX_ATTEMPTS are left as they are."})
	b.kedge("watch", "--once")
	notes := b.ReadAll(b.Project().Path("conclusions"))
	b.Has(notes, "mail/send.go")
	b.Lacks(notes, "rates.go")
}

func TestASessionsOwnPolicyHoldsForVerifying(t *testing.T) {
	for variable, value := range map[string]string{"PAUSED": "true", "EXCLUDE_PATHS": refundFile, "NOTHING": "control"} {
		t.Run(variable, func(t *testing.T) {
			b := newBox(t)
			b.refundNote()
			b.Write(refundFile, refundAfter)
			s := b.withServer(judges("still true", ""))
			b.Setenv("KEDGE_CAPTURE_"+variable, value)
			b.start()
			b.Setenv("KEDGE_CAPTURE_"+variable, "")
			b.kedge("watch", "--once")
			want := 0
			if value == "control" {
				want = 1
			}
			b.wantRequests(s, judges("still true", ""), want)
			if variable == "EXCLUDE_PATHS" {
				b.kedge("verify")
				b.wantRequests(s, judges("still true", ""), 0)
			}
		})
	}
}
