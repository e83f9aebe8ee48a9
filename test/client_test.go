//go:build unix

package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/vault"
	"kedge/watcher"
)

const (
	decision = "We'll use an in-process mutex to lock jobs"
	reason   = "a database lock costs a round trip and buys nothing"
)

func bash(command string) fields { return use("Bash", fields{"command": command}) }

// argueAndReturn is the whole loop, with no step by hand.
func (b box) argueAndReturn(a *api) {
	b.Helper()
	b.Setenv("KEDGE_WATCHER_AUTOSTART", "true")
	b.Setenv("KEDGE_WATCHER_IDLE_SECONDS", "1")
	requests := b.claude(a, decision+", because "+reason+".",
		reply(say("Adding it."), bash("echo one")),
		reply(bash("sleep 0.3")),
		turn{blocks: []fields{bash("echo three")}, tokens: 990_000},
		reply(say("The lock is in.")))
	if len(a.summaries) != 1 {
		b.Fatalf("the client compacted %d times, want once", len(a.summaries))
	}
	b.Has(a.summaries[0], "keep the reason for each decision")
	b.Has(requests[3], "before compaction", decision, reason)
	b.eventually("the watcher to finish and leave", func() bool { return len(b.list()) > 0 && !watcher.Running(b.Vault) })
	first := b.claude(a, "Good morning")[0]
	if b.Has(first, decision, reason); strings.Count(first, "<kedge>") != 1 {
		b.Errorf("the first request has %d packs, want one", strings.Count(first, "<kedge>"))
	}
	b.eventually("the watcher to leave", func() bool { return !watcher.Running(b.Vault) })
	if count := strings.Count(b.anchors(), decision); count != 1 {
		b.Errorf("the decision is in the anchors %d times, want once", count)
	}
	if trouble := b.Vault.LastTrouble(); trouble != nil {
		b.Errorf("a hook logged %+v", trouble)
	}
}

func TestClientFromACloneThatIsThenDeleted(t *testing.T) {
	b := newBox(t)
	a := b.withClient()
	b.withGo()
	source, _ := filepath.Abs("..")
	origin, clone, bin := filepath.Join(b.Home, "origin"), filepath.Join(b.Home, "clone"), filepath.Join(b.Home, `it's my "bin"`)
	b.succeed(b.command("", "sh", "-c", `mkdir "$2" && cd "$1" && git ls-files -co --exclude-standard | tar cf - --ignore-failed-read -T - | tar xf - -C "$2"`, "sh", source, origin))
	b.In(origin).Git("init", "-q")
	b.In(origin).Commit()
	b.Git("clone", "-q", "file://"+origin, clone)
	b.Setenv("KEDGE_BIN", bin)
	b.succeed(b.command("", filepath.Join(clone, "scripts/install"), "--yes"))
	b.Must(os.RemoveAll(clone))
	b.Has(b.Read(hooks.SettingsFiles("")[0]), "PostCompact", "StopFailure", `my \"bin\"`)
	b.argueAndReturn(a)
	b.succeed(b.command("", filepath.Join(bin, "kedge"), "uninstall"))
	b.Lacks(b.claude(a, "Good morning")[0], "<kedge>", "mcp__kedge")
}

func TestClientFromTheReleaseArchive(t *testing.T) {
	b := newBox(t)
	a, unpacked := b.withClient(), t.TempDir()
	b.succeed(b.command("", "tar", "xzf", need(t, "KEDGE_TEST_ARCHIVE"), "-C", unpacked))
	for _, name := range []string{"man/kedge-check.1", "completions/kedge.zsh", "LICENSE", "docs/concepts.md"} {
		if !disk.Exists(filepath.Join(unpacked, name)) {
			t.Errorf("the archive has no %s", name)
		}
	}
	// The linker says nothing when the variable that it is to set has moved.
	version := strings.Split(filepath.Base(need(t, "KEDGE_TEST_ARCHIVE")), "_")[1]
	b.Has(b.succeed(b.command("", filepath.Join(unpacked, "kedge"), "--version")), version)
	b.succeed(b.command("", filepath.Join(unpacked, "kedge"), "install", "--yes"))
	b.argueAndReturn(a)
}

func (b box) installPlugin() {
	source, _ := filepath.Abs("..")
	for _, args := range [][]string{{"validate", source}, {"validate", source + "/hooks/plugin"}, {"marketplace", "add", source}, {"install", "kedge@kedge"}} {
		b.succeed(b.command("", "claude", append([]string{"plugin"}, args...)...))
	}
}

func TestClientWithThePluginAlone(t *testing.T) {
	b := newBox(t)
	a := b.withClient()
	b.installPlugin()
	b.argueAndReturn(a)
	b.Has(a.sent()[0], "mcp__plugin_kedge_kedge__search")
}

func TestClientWithPluginAndSettingsInjectsOnce(t *testing.T) {
	b := newBox(t)
	a := b.withClient()
	b.installPlugin()
	b.kedge("install", "--yes")
	b.argueAndReturn(a)
	b.Lacks(a.sent()[0], "mcp__plugin_kedge_kedge__search")
}

func TestPluginWithoutBinariesSaysSoOnce(t *testing.T) {
	b := newBox(t)
	a := b.withClient()
	b.installPlugin()
	for _, name := range binaries {
		b.Must(os.Remove(filepath.Join(b.Bin, name)))
	}
	told := func() int {
		b.claude(a, "Good morning", reply(bash("true")))
		return strings.Count(b.ReadAll(hooks.HistoryDir(b.Dir)), `"type":"hook_system_message"`)
	}
	if first, second := told(), told(); first != 1 || second != 1 {
		t.Errorf("told %d times after one session and %d after two, want 1 and 1", first, second)
	}
	b.Lacks(b.ReadAll(hooks.HistoryDir(b.Dir)), "hook_non_blocking_error")
}

func TestClientGetsEachMoment(t *testing.T) {
	b := newBox(t)
	a := b.withClient()
	b.kedge("install", "--yes")
	b.kedge("config", "set", "recall.start_budget", "0")
	b.Write("values.yaml", "worker:\n  replicas: 1\n")
	b.add(
		fields{"claim": "Invoices are rounded half to even, as the auditors require."},
		fields{"claim": "Jobs are locked with a mutex.", "premises": keyPremise("One worker runs.", "values.yaml", "worker.replicas", "1")},
		fields{"kind": "gotcha", "claim": "The seed script needs the tunnel.", "fix": "Open the tunnel first.", "cues": []string{"could not reach the seed database on port 5432"}},
	)
	requests := b.claude(a, "Why are invoices rounded so oddly for the auditors?",
		reply(use("Read", fields{"file_path": b.Path("values.yaml")})),
		reply(use("Edit", fields{"file_path": b.Path("values.yaml"), "old_string": "replicas: 1", "new_string": "replicas: 3"})),
		reply(bash(`echo "/srv/app/seed.py:31: could not" "reach the seed database on port 5432" >&2; exit 1`)),
		reply(use("Agent", fields{"description": "Look", "prompt": "Look around.", "subagent_type": "general-purpose", "run_in_background": false})))
	b.Has(requests[0], "rounded half to even")
	b.Lacks(requests[0], "locked with a mutex")
	b.Has(requests[1], "locked with a mutex")
	b.Has(requests[2], "NO LONGER HOLDS", "worker.replicas: 3")
	b.Has(requests[3], "Open the tunnel first")
	b.Has(requests[4], "Look around.", "rounded half to even")
	b.Lacks(requests[4], "so oddly")
}

func TestClientMarksAndSearchesThroughMCP(t *testing.T) {
	b := newBox(t)
	a := b.withClient()
	b.kedge("install", "--yes")
	requests := b.claude(a, `/mark prices stay in cents, "$5" is 500`,
		reply(use("ToolSearch", fields{"query": "select:mcp__kedge__mark,mcp__kedge__search", "max_results": 2})),
		reply(say("Floats lost a cent on refunds, so prices stay in integer cents."),
			use("mcp__kedge__mark", fields{"decided": "Prices are stored in integer cents.", "why": "Floats lost a cent on refunds.", "concept": "pricing"})),
		reply(use("mcp__kedge__search", fields{"query": "floats refunds"})))
	b.Has(requests[0], "Record a decision now", `is 500`)
	b.Has(requests[2], "Marked as")
	b.Has(gjson.Get(requests[3], `messages.#(role=="user")#|@reverse|0`).Raw, "conclusion", "integer cents")
	marked := b.list()[0]
	if marked.Status != vault.Unreviewed || marked.Origin != vault.ByAgent {
		t.Errorf("an agent's mark is %s by %s", marked.Status, marked.Origin)
	}
	b.Has(b.kedge("show", marked.Evidence[0].Anchor), "so prices stay in integer cents")
}

func TestClaudeProviderIsIsolated(t *testing.T) {
	b := newBox(t)
	a := b.withClient()
	b.kedge("install", "--yes", "--distiller", "claude")
	b.Write("attached.txt", "the attached file's content")
	b.Write(filepath.Join(hooks.ConfigDir(), "CLAUDE.md"), "the user's own instructions")
	s := b.Session().User("see @" + b.Path("attached.txt")).Agent(decision + ", because " + reason + ".")
	b.fire(hooks.SessionEnd, s, nil)

	a.script(turn{status: 429})
	if o := b.try("watch", "--once"); o.status != 1 || len(b.list("--all")) != 0 || len(a.sent()) != 1 {
		t.Fatalf("after a 429: %+v, with %d requests", o, len(a.sent()))
	}
	b.Has(b.kedge("status"), "outage", "429")

	a.script(reply(use("StructuredOutput", fields{"conclusions": []fields{{"kind": "decision", "claim": "Jobs take a mutex.", "evidence": []fields{{"quote": reason}}}}})))
	b.kedge("distill")
	request := a.sent()[0]
	if tools := gjson.Get(request, "tools.#.name").Raw; tools != `["StructuredOutput"]` || len(a.sent()) != 1 {
		t.Errorf("%d requests, with the tools %s", len(a.sent()), tools)
	}
	b.Has(gjson.Get(request, "model").Str, "haiku")
	b.Lacks(request, "attached file's content", "own instructions", "<kedge>")
	b.Has(b.kedge("list"), "Jobs take a mutex.")
	if saved := strings.Count(b.ReadAll(filepath.Join(hooks.ConfigDir(), "projects")), ".jsonl\n"); saved != 1 || len(b.Project().Sessions()) != 1 {
		t.Errorf("the call left a session behind: %d transcripts", saved)
	}
	b.Has(b.try("doctor").out, "ok    provider")
}
