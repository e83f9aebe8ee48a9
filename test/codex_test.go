//go:build unix

package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"kedge/vault"
	"kedge/watcher"
)

func newCodexBox(t *testing.T) (box, *responses) {
	b := newBox(t)
	r := b.withCodex()
	b.kedge("install", "--yes", "--host", "codex")
	return b, r
}

// filedOnce checks that each of some words is in the anchors exactly once, and that no hook had trouble.
func (b box) filedOnce(all ...string) {
	b.Helper()
	anchors := b.anchors()
	for _, words := range all {
		if count := strings.Count(anchors, words); count != 1 {
			b.Errorf("%q is in the anchors %d times, want once:\n%s", words, count, anchors)
		}
	}
	if trouble := b.Vault.LastTrouble(); trouble != nil {
		b.Errorf("a hook logged %+v", trouble)
	}
}

func TestCodexRunsTheWholeLoop(t *testing.T) {
	b, r := newCodexBox(t)
	b.Write("AGENTS.md", "Answer in plain words.")
	b.Setenv("KEDGE_WATCHER_AUTOSTART", "true")
	b.Setenv("KEDGE_WATCHER_IDLE_SECONDS", "1")
	summary := []fields{{"type": "summary_text", "text": "One worker is enough."}}
	thought := fields{"type": "reasoning", "summary": summary}
	requests := b.codex(r, decision+", because "+reason+".",
		reply(thought, say("Adding it."), codexShell("echo no such' 'lock; exit 3")),
		turn{blocks: []fields{codexShell("echo three")}, tokens: 990_000},
		reply(say("The lock is in.")))
	b.Has(requests[2], "before compaction", "The user asked for some work.")
	b.eventually("the watcher to finish and leave", func() bool {
		return len(b.list()) > 0 && !watcher.Running(b.Vault)
	})
	first := b.codex(r, "Good morning")[0]
	b.Has(first, decision, reason)
	if packs := strings.Count(first, "<kedge>"); packs != 1 {
		t.Errorf("the first request has %d packs, want one", packs)
	}
	b.eventually("the watcher to leave", func() bool { return !watcher.Running(b.Vault) })
	b.Has(b.kedge("import"), "Filed 0 new anchors from 2 transcripts; 0 lines skipped")
	b.filedOnce(decision, "One worker is enough.", "no such lock", "echo three",
		"asked for some work", "The lock is in.")
	b.Lacks(b.anchors(), "plain words", "<kedge>", "environment_context", "language model")
}

func TestCodexGetsEachMoment(t *testing.T) {
	b, r := newCodexBox(t)
	b.kedge("config", "set", "recall.start_budget", "0")
	b.Write("values.yaml", "worker:\n  replicas: 1\n")
	b.add(
		fields{"claim": "Invoices are rounded half to even, as the auditors require."},
		fields{"claim": "Jobs are locked with a mutex.",
			"premises": keyPremise("One worker runs.", "values.yaml", "worker.replicas", "1")},
		fields{"kind": "gotcha", "claim": "The seed script needs the tunnel.", "fix": "Open the tunnel first.",
			"cues": []string{"could not reach the seed database on port 5432"}},
	)
	b.Write("seed.sh", `echo "/srv/app/seed.py:31: could not reach the seed database on port 5432" >&2; exit 1`)
	patch := "*** Begin Patch\n*** Update File: values.yaml\n@@\n-  replicas: 1\n+  replicas: 3\n*** End Patch"
	r.sub.script(reply(codexShell("ls -a")), reply(say("Nothing odd here.")))
	requests := b.codex(r, "Why are invoices rounded so oddly for the auditors?",
		reply(codexShell("cat values.yaml")),
		reply(codexScript("apply_patch", patch)),
		reply(codexShell("sh seed.sh")),
		reply(codexCollaborate("spawn_agent",
			fields{"task_name": "scout", "message": "Look around.", "fork_turns": "none"})),
		reply(codexCollaborate("wait_agent", fields{"timeout_ms": 60_000})))
	b.Has(requests[0], "rounded half to even")
	b.Lacks(requests[0], "locked with a mutex")
	b.Has(requests[1], "locked with a mutex")
	b.Has(requests[2], "NO LONGER HOLDS", "worker.replicas: 3")
	b.Has(requests[3], "Open the tunnel first")
	b.Has(r.sub.sent()[0], "rounded half to even")
	b.Lacks(r.sub.sent()[0], "so oddly")
	b.filedOnce("+ replicas: 3", "Look around.", "ls -a", "Nothing odd here.")
}

func TestCodexResumesForksAndPauses(t *testing.T) {
	b, r := newCodexBox(t)
	b.codex(r, "Name the queue.")
	session := b.Project().Sessions()[0]
	b.kedge("pause")
	b.codexExec(r, []string{"resume", session, "This is off the record."})
	b.kedge("resume")
	b.codexExec(r, []string{"resume", session, "Name the worker."})
	b.codexExec(r, []string{"fork", session, "Name them another way."})
	b.kedge("import")
	b.filedOnce("Name the queue.", "Name the worker.", "Name them another way.", "fork_of: "+session)
	b.Lacks(b.anchors(), "off the record")
}

func TestCodexMarksFromItsSandbox(t *testing.T) {
	b, r := newCodexBox(t)
	// The test's home is in the temporary folder, which the sandbox would leave open.
	args := []string{
		"-s", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true",
		"-c", "sandbox_workspace_write.exclude_tmpdir_env_var=true", "$mark prices stay in cents",
	}
	mark := fields{"decided": "Prices are stored in integer cents.", "why": "Floats lost a cent on refunds."}
	requests := b.codexExec(r, args,
		reply(codexShell(b.Bin+"/kedge mark 'Prices are in cents.'")),
		reply(say("Floats lost a cent on refunds, so prices stay in integer cents."),
			codexScript("mcp__kedge__mark", mark)))
	b.Has(gjson.Get(requests[2], "input.#.output").Raw, "call the mark tool", "Marked as")
	marked := b.list()
	if len(marked) != 1 || marked[0].Status != vault.Unreviewed || marked[0].Origin != vault.ByAgent {
		t.Fatalf("an agent's mark gave %+v", marked)
	}
	b.Has(b.kedge("show", marked[0].Evidence[0].Anchor), "so prices stay in integer cents")
}

func TestCodexGetsAWholePackWithinItsBytes(t *testing.T) {
	b, r := newCodexBox(t)
	b.kedge("config", "set", "recall.start_budget", "9500")
	var notes []fields
	for i := range 40 {
		var claim strings.Builder
		for j := range 200 {
			claim.WriteRune(rune(0x4e00 + 200*i + j))
		}
		notes = append(notes, fields{"kind": "convention", "claim": fmt.Sprint(&claim, " ", i)})
	}
	b.add(notes...)
	pack := gjson.Get(b.codex(r, "Good morning")[0], `input.#.content|@flatten|#(text%"*<kedge>*").text`).Str
	whole := strings.HasPrefix(pack, "<kedge>") && !strings.Contains(pack, "truncated")
	if len(pack) < 9000 || len(pack) > 10_000 || !whole {
		t.Errorf("the model got %d bytes:\n%s", len(pack), pack)
	}
}
