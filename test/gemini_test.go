//go:build unix

package test

import (
	"path/filepath"
	"strings"
	"testing"

	"kedge/vault"
	"kedge/watcher"
)

func geminiShell(command string) fields { return use("run_shell_command", fields{"command": command}) }

func newGeminiBox(t *testing.T) (box, *geminiAPI) {
	b := newBox(t)
	a := b.withGemini()
	b.kedge("install", "--yes", "--host", "gemini")
	t.Cleanup(func() {
		if trouble := b.Vault.LastTrouble(); trouble != nil {
			t.Errorf("a hook logged %+v", trouble)
		}
	})
	return b, a
}

// hasEachOnce fails the test unless got holds each of the parts exactly once.
func (b box) hasEachOnce(got string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if count := strings.Count(got, part); count != 1 {
			b.Errorf("want %q once, and it is there %d times in:\n%.6000s", part, count, got)
		}
	}
}

func TestGeminiRunsTheWholeLoop(t *testing.T) {
	b, a := newGeminiBox(t)
	b.Setenv("KEDGE_WATCHER_AUTOSTART", "true")
	b.Setenv("KEDGE_WATCHER_IDLE_SECONDS", "1")
	thought := fields{"type": "thinking", "text": "**Weighing locks**\nOne process holds every job."}
	b.gemini(a, decision+", because "+reason+".",
		reply(thought, say("Adding it."), geminiShell("seq 3000")),
		reply(say("The lock is in.")))

	// The client compacts only what came before a prompt.
	a.flags = []string{"--resume", "latest"}
	requests := b.gemini(a, "Now run the soak test.",
		turn{blocks: []fields{geminiShell("echo one")}, tokens: 600_000},
		reply(geminiShell("echo two")),
		reply(geminiShell("echo three")),
		reply(say("It held.")))
	b.Has(requests[1], "The user asked for some work.")
	b.Lacks(requests[1], "before compaction")
	_, restored, _ := strings.Cut(requests[2], "before compaction")
	b.Has(restored, decision, reason)
	b.hasEachOnce(requests[3], "before compaction")
	b.eventually("the watcher to finish", func() bool { return len(b.list()) > 0 && !watcher.Running(b.Vault) })

	a.flags = nil
	b.hasEachOnce(b.gemini(a, "Good morning")[0], "Notes from earlier work on this project", decision)
	b.eventually("the watcher to leave", func() bool { return !watcher.Running(b.Vault) })
	b.Setenv("KEDGE_WATCHER_AUTOSTART", "false")
	b.kedge("import")
	b.hasEachOnce(b.anchors(), decision, "One process holds every job.", "Adding it.", "seq 3000", "The lock is in.",
		"Now run the soak test.", "echo one", "echo two", "The user asked for some work.", "It held.", "Good morning")
	b.Lacks(b.anchors(), "hook_context", "session_context", "earlier work", "Got it.")
}

func TestGeminiGetsEachMoment(t *testing.T) {
	b, a := newGeminiBox(t)
	b.kedge("config", "set", "recall.start_budget", "0")
	b.Write("values.yaml", "worker:\n  replicas: 1\n")
	b.Write(filepath.Join(b.Home, ".gemini/agents/scout.md"), "---\nname: scout\ndescription: Looks.\n---\nLook.")
	b.add(
		fields{"claim": "Invoices are rounded half to even, as the auditors require."},
		fields{"claim": "Jobs are locked with a mutex.",
			"premises": keyPremise("One worker runs.", "values.yaml", "worker.replicas", "1")},
		fields{"kind": "gotcha", "claim": "The seed script needs the tunnel.", "fix": "Open the tunnel first.",
			"cues": []string{"could not reach the seed database on port 5432"}},
	)
	edit := func(old string) turn {
		return reply(use("replace", fields{
			"file_path": "values.yaml", "old_string": old, "new_string": "replicas: 3", "instruction": "Scale out.",
		}))
	}
	requests := b.gemini(a, "Why are invoices rounded so oddly for the auditors?",
		// The client drops what a hook says about a tool's error, so that must not count as told.
		edit(""),
		reply(use("read_file", fields{"file_path": "values.yaml"})),
		edit("replicas: 1"),
		reply(geminiShell(`echo "/srv/app/seed.py:31: could not" "reach the seed database on port 5432" >&2; exit 1`)),
		reply(use("invoke_agent", fields{"agent_name": "scout", "prompt": "Look around."})),
		reply(use("read_file", fields{"file_path": "README.md"})),
		reply(use("complete_task", fields{"result": "There is only a README."})))
	b.Has(requests[0], "rounded half to even")
	b.Lacks(requests[1], "locked with a mutex")
	b.Has(requests[2], "locked with a mutex")
	b.Has(requests[3], "NO LONGER HOLDS", "worker.replicas: 3")
	b.Has(requests[4], "Open the tunnel first")
	b.Has(requests[6], "Look around.", "rounded half to even")
	b.Lacks(requests[6], "so oddly")
	b.kedge("watch", "--once")
	b.hasEachOnce(b.anchors(), "Look around.", "There is only a README.", "could not reach the seed database")
}

func TestGeminiGetsAPackAgainThatLeftWithItsPrompt(t *testing.T) {
	b, a := newGeminiBox(t)
	const claim = "Invoices are rounded half to even."
	b.add(fields{"claim": claim})
	b.gemini(a, "Good morning")
	b.add(fields{"claim": "Refunds wait for the ledger."})
	a.flags = []string{"--resume", "latest"}
	a.script(turn{status: 400})
	b.finish(b.command("", "gemini", "--resume", "latest", "-p", "Hello"))
	b.hasEachOnce(a.sent()[0], claim, "Refunds wait")
	b.hasEachOnce(b.gemini(a, "Hello again")[0], claim, "Refunds wait")
}

func TestGeminiMarksThroughMCPAndTheShell(t *testing.T) {
	b, a := newGeminiBox(t)
	requests := b.gemini(a, "Remember how we store prices.",
		reply(say("Floats lost a cent on refunds, so prices stay in integer cents."),
			use("mcp_kedge_mark", fields{"decided": "Prices are stored in integer cents.", "why": "Floats lose."})),
		reply(geminiShell("kedge mark 'Refunds are paid within two days.'")))
	b.Has(requests[1], "Marked as")
	marks := b.list()
	if len(marks) != 2 {
		t.Fatalf("%d marks were stored, want 2", len(marks))
	}
	for _, marked := range marks {
		if marked.Status != vault.Unreviewed || marked.Origin != vault.ByAgent {
			t.Errorf("an agent's mark is %s by %s", marked.Status, marked.Origin)
		}
		b.Has(b.kedge("show", marked.Evidence[0].Anchor), "so prices stay in integer cents")
	}
}

func TestGeminiKeepsOutWhatIsPausedExcludedOrSecret(t *testing.T) {
	b, a := newGeminiBox(t)
	b.Write(".kedge/config.yaml", "capture:\n  exclude_paths: [\"api/payroll/**\"]\n")
	b.Write("api/payroll/pay.csv", "the treasurer's salary")
	b.Write("api/notes.txt", "the attached file's content")
	inAPI := box{b.In(b.Path("api"))}
	b.Setenv("KEDGE_CAPTURE_PAUSED", "true")
	inAPI.gemini(a, "The merger is off the record.", reply(say("Nobody will hear of the merger.")))
	b.Setenv("KEDGE_CAPTURE_PAUSED", "false")

	a.flags = []string{"--resume", "latest"}
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	requests := inAPI.gemini(a, "Deploy with "+token+" as @notes.txt says.",
		reply(use("read_file", fields{"file_path": "payroll/pay.csv"}),
			use("read_file", fields{"file_path": "notes.txt"})))
	b.Has(requests[0], "merger", "attached file's content")
	b.kedge("import")
	b.Has(b.anchors(), "Deploy with", "[excluded]", "api/notes.txt")
	b.Lacks(b.ReadAll(string(b.Vault)), "merger", token, "pay.csv", "salary", "attached file's content")
}
