package codex_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"kedge/config/lean"
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/hooks/internal/codex"
	"kedge/hooks/internal/host"
	"kedge/internal/testbox"
	"kedge/vault"
)

// thread is the id of a fixture's thread without its last letter.
const thread = "01a00000-0000-7000-8000-00000000000"

// filed has what each folder of fixtures must come to, in any order.
var filed = map[string][]string{
	"today": {
		"a user: Why do refunds lose a cent?",
		"a thinking: Floats may round.",
		"a tool: Bash make test failed error: refund is 4.99",
		"a tool: Bash cat price.go ok",
		"a tool: apply_patch price.go ok - var price float64 + var price int",
		"a tool: apply_patch private/rates.txt ok + wholesale 40",
		"a tool: apply_patch tax.go failed apply_patch verification failed: " +
			"Failed to find expected lines in SHOP/tax.go:",
		"a tool: mcp__tracker__find refunds failed error: tracker is down",
		"a tool: spawn_agent scout ok",
		"a brief: Find every float.",
		"a tool: Bash grep -r float . ok",
		"a report: Only tax.go has one.",
		"a summary: Prices are moving to cents.",
		"a assistant: Prices are whole cents now.",
		"a abandoned user: Drop the tax table.",
		"a abandoned assistant: Dropped it.",
		"a user: Keep the tax table.",
		"a assistant: Kept it.",
		"c from a user: Try decimals instead.",
		"c from a assistant: Decimals work too.",
	},
	"older": {
		"e user: Speed up the export.",
		"e thinking: It may be the query.",
		"e tool: Bash make lint failed error: unused name",
		"e tool: Bash make bench failed error: too slow",
		"e tool: Bash make deploy refused",
		"e tool: apply_patch export.go ok - batch := 1 + batch := 500",
		"e task: Measure again open",
		"e assistant: Which format? 1. **CSV**: plain",
		"e tool: request_user_input Which format? ok",
		"e user: CSV",
		"e assistant: It writes in batches now.",
		"e abandoned user: Remove the index.",
		"e abandoned assistant: Removed it.",
		"e user: Add an index.",
		"e assistant: Added it.",
		"f from e user: Stream it instead.",
	},
}

// place puts a folder of fixtures among the client's sessions, each on a day of its own.
func place(b *testbox.Box, folder string) (paths []string) {
	b.Setenv("CODEX_HOME", filepath.Join(b.Home, ".codex"))
	fixtures, _ := filepath.Glob(filepath.Join("testdata", folder, "*"))
	days := []string{"2025/12/31", "2026/01/01", "2026/01/02", "2026/02/01"}
	for i, fixture := range fixtures {
		data, err := os.ReadFile(fixture)
		b.Must(err)
		path := filepath.Join(b.Home, ".codex/sessions", days[i], filepath.Base(fixture))
		b.Write(path, strings.ReplaceAll(string(data), "/home/dev/shop", b.Dir))
		paths = append(paths, path)
	}
	return paths
}

func read(b *testbox.Box, settings lean.Capture, paths ...string) {
	b.Helper()
	reader := capture.Reader{Project: b.Project(), Settings: settings, Patience: time.Minute}
	for _, path := range paths {
		target, err := capture.TargetOf(path)
		b.Must(err)
		stats, err := reader.Read(context.Background(), target)
		b.Must(err)
		if stats.Skipped > 0 {
			b.Error(stats.FirstSkip)
		}
	}
}

// entries spells each filed entry on a line.
func entries(b *testbox.Box) (all []string) {
	p := b.Project()
	plain := strings.NewReplacer(thread, "", b.Dir, "SHOP")
	for _, session := range p.Sessions() {
		anchors, _ := p.Anchors(session)
		for _, a := range anchors {
			lead := session
			if a.ForkOf != "" {
				lead += " from " + a.ForkOf
			}
			if a.Abandoned {
				lead += " abandoned"
			}
			for _, e := range a.Entries {
				line := fmt.Sprintf("%s %s: %s %s %s %s", lead, e.Role, e.Tool, e.Text, e.Outcome, e.Detail)
				all = append(all, strings.Join(strings.Fields(plain.Replace(line)), " "))
			}
		}
	}
	slices.Sort(all)
	return all
}

func wantFiled(b *testbox.Box, folder string) {
	b.Helper()
	got := entries(b)
	want := slices.Sorted(slices.Values(filed[folder]))
	if !slices.Equal(got, want) {
		b.Errorf("filed:\n%s\n\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestEachFormatIsFiledOnceHoweverItGrows(t *testing.T) {
	for folder := range filed {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(folder, seed), func(t *testing.T) {
				b := testbox.New(t)
				random := rand.New(rand.NewPCG(seed, 0))
				paths := place(b, folder)
				for _, path := range paths {
					whole := b.Read(path)
					header := strings.Index(whole, "\n") + 1
					for size := header; seed > 0 && size < len(whole); size += random.IntN(1500) {
						b.Write(path, whole[:size])
						read(b, lean.Capture{}, path)
					}
					b.Write(path, whole)
					read(b, lean.Capture{}, path)
				}
				wantFiled(b, folder)

				archived := filepath.Join(b.Home, ".codex/archived_sessions/renamed.jsonl")
				b.Write(archived, "\uFEFF"+strings.ReplaceAll(b.Read(paths[0]), "\n", "\r\n"))
				read(b, lean.Capture{}, archived)
				wantFiled(b, folder)
			})
		}
	}
}

func TestARewindThatIsReadFirstStillAbandons(t *testing.T) {
	b := testbox.New(t)
	paths := place(b, "today")
	slices.Reverse(paths)
	read(b, lean.Capture{}, paths...)
	wantFiled(b, "today")
}

func TestASummaryAfterARewindIsLeftOutOnceAnEarlierAnchorIsForgotten(t *testing.T) {
	for _, forget := range []bool{false, true} {
		b := testbox.New(t)
		paths := place(b, "today")
		read(b, lean.Capture{}, paths...)
		if p := b.Project(); forget {
			b.Must(p.Shelf(vault.InProject).Append(vault.Event{ID: "event", Op: vault.OpForgotten, Subject: vault.GapID(thread + "a")}))
		}
		summary := `{"timestamp":"2026-03-02T10:09:00Z","type":"compacted","payload":{"message":"Another language model started:\nThe quokka code."}}`
		b.Write(paths[2], b.Read(paths[2])+summary+"\n")
		read(b, lean.Capture{}, paths[2])
		if filed := strings.Contains(strings.Join(entries(b), "\n"), "quokka"); filed == forget {
			t.Errorf("forgotten %t, and the summary filed %t", forget, filed)
		}
	}
}

func TestExclusionsHoldForEachFileOfAPatch(t *testing.T) {
	b := testbox.New(t)
	settings := lean.Capture{ExcludePaths: []string{"private/**", "tax.go"}, Redact: []string{`4\.99`}}
	read(b, settings, place(b, "today")[0])
	got := strings.Join(entries(b), "\n")
	b.Has(got, "var price int", "apply_patch [excluded] ok", "apply_patch [excluded] failed", "refund is")
	b.Lacks(got, "wholesale", "rates.txt", "expected lines", "4.99")
}

func TestFilesOfASessionAreFoundAcrossDays(t *testing.T) {
	b := testbox.New(t)
	paths := place(b, "today")
	h := codex.Host{}
	if got := h.Subagents(paths[0]); !slices.Equal(got, paths[1:2]) {
		t.Errorf("the subagents are %v", got)
	}
	if h.Parent(paths[1]) != paths[0] || h.Parent(paths[0]) != "" {
		t.Errorf("the parents are %q and %q", h.Parent(paths[1]), h.Parent(paths[0]))
	}
	raw, _ := json.Marshal(testbox.Fields{
		"hook_event_name": "PostToolUse", "session_id": thread + "a", "agent_id": thread + "b",
		"transcript_path": paths[1],
	})
	if p := h.Decode(string(raw)); p.Transcript != paths[0] || p.AgentTranscript != paths[1] {
		t.Errorf("inside a subagent the transcripts are %s and %s", p.Transcript, p.AgentTranscript)
	}
	b.Write(filepath.Join(filepath.Dir(paths[0]), "rollout-gone.jsonl"),
		`{"type":"session_meta","payload":{"id":"x","cwd":"/no/such/folder"}}`)
	if got := hooks.PastSessions(b.Dir); len(got) != 1 || !slices.Equal(got[b.Dir], paths) {
		t.Errorf("the past sessions are %v", got)
	}
}

func TestOnlyEventsThatTakeAnAnswerGetOne(t *testing.T) {
	h := codex.Host{}
	reply := host.Reply{Context: "<kedge>\"é\"</kedge>", Notice: "told"}
	for event, answers := range map[string]bool{
		host.SessionStart: true, host.UserPromptSubmit: true, host.SubagentStart: true, host.PostToolUse: true,
		host.Stop: false, host.StopFailure: false, host.SubagentStop: false, host.PreCompact: false,
		host.SessionEnd: false,
	} {
		printed := h.Encode(event, reply)
		if answers && h.DecodeReply(printed) != reply || !answers && printed != nil {
			t.Errorf("%s prints %q", event, printed)
		}
	}
}

func TestInstructionFiles(t *testing.T) {
	b := testbox.New(t)
	b.Setenv("CODEX_HOME", filepath.Join(b.Home, "elsewhere"))
	want := map[string]string{
		b.Path("AGENTS.md"):                          host.ProjectFile,
		b.Path("api/AGENTS.override.md"):             host.LocalFile,
		filepath.Join(b.Home, "elsewhere/AGENTS.md"): host.UserFile,
	}
	b.Write("CLAUDE.md", "Rules.")
	for path := range want {
		b.Write(path, "Rules.")
	}
	for _, file := range hooks.Instructions(context.Background(), b.Dir) {
		if want[file.Path] == file.Kind {
			delete(want, file.Path)
		}
	}
	if len(want) > 0 {
		t.Errorf("not listed as such: %v", want)
	}
}

func FuzzParse(f *testing.F) {
	fixtures, _ := filepath.Glob("testdata/*/rollout-*")
	for _, fixture := range fixtures {
		data, _ := os.ReadFile(fixture)
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, transcript string) {
		h := codex.Host{}
		state := host.State{}
		for line := range strings.Lines(transcript) {
			h.Action("apply_patch", gjson.Parse(line))
			records, _ := h.Parse(line, state)
			for _, record := range records {
				for _, part := range record.Parts {
					h.Outcome(part.Tool, h.Action(part.Tool, part.Input).Target, part)
					if record.ID == "" {
						t.Errorf("a record with parts has no id: %s", line)
					}
				}
			}
		}
	})
}
