package capture

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"kedge/config/lean"
	"kedge/hooks"
	"kedge/internal/policy"
	"kedge/internal/testbox"
	"kedge/vault"
)

type fields = testbox.Fields

func readWith(s *testbox.Session, settings lean.Capture, final bool) (total Stats) {
	s.Box.Helper()
	for _, target := range (Target{s.Path, s.ID}).WithSubagents() {
		stats, err := Reader{Project: s.Box.Project(), Settings: settings, Final: final, Patience: time.Minute}.Read(s.Box.Context(), target)
		s.Box.Must(err)
		total.Add(stats)
	}
	return total
}

func read(s *testbox.Session) Stats { return readWith(s, lean.Capture{}, false) }

// filed tells a session's anchors, one entry to a line.
func filed(s *testbox.Session) string {
	anchors, err := s.Box.Project().Anchors(s.ID)
	s.Box.Must(err)
	var lines []string
	for _, a := range anchors {
		for _, e := range a.Entries {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(a.Quote(e, "").Source, " ", e.Role, " ", e.Outcome, " ", e.Text, " ", e.Detail)), " "))
		}
	}
	return strings.Join(lines, "\n")
}

func wantFiled(s *testbox.Session, lines ...string) {
	s.Box.Helper()
	if got, want := filed(s), strings.Join(lines, "\n"); got != want {
		s.Box.Errorf("filed:\n%s\nwant:\n%s", got, want)
	}
}

func TestWhatIsKeptAndWhatIsLeftOut(t *testing.T) {
	b := testbox.New(t)
	meta := testbox.Message("user", "a skill's body")
	meta["isMeta"] = true
	s := b.Session().
		User("<command-name>/clear</command-name>\n<command-args></command-args>").User("<local-command-stdout>ok</local-command-stdout>").Record(meta).
		User("<ide_opened_file>a.go</ide_opened_file>Fix it<system-reminder><kedge>old note</kedge></system-reminder>").
		Record(fields{"type": "attachment", "attachment": fields{"type": "hook_additional_context", "content": []string{"old note"}}}).
		Record(fields{"type": "api-request-blob", "message": fields{"role": "user", "content": "Fix it"}}).
		Record(testbox.Message("assistant", []fields{{"type": "thinking", "thinking": ""}, {"type": "thinking", "thinking": "Maybe the clock."}})).
		Open("a.go").Bash("make", "Exit code 2\nbuilding\nerror: no rule\ncleaning", true).Bash("make | tail", "fatal: no remote", false).
		Bash("grep error log", "error: an old one", false).
		Tool("Edit", fields{"file_path": b.Path("a.go"), "old_string": "a\nttl = 5", "new_string": "a\nttl = 60"}, "done", false).
		Tool("AskUserQuestion", fields{"questions": []fields{{"question": "Which?"}}}, `User has answered your questions: "Which?"="TTL". You can now continue with this.`, false).
		Bash("rm -r x", "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nkeep x", true).
		Tool("TodoWrite", fields{"todos": []fields{{"content": "Soak", "status": "pending"}}}, "ok", false).
		Record(fields{"type": "queue-operation", "operation": "enqueue", "content": "and be quick"}).Record(fields{"type": "queue-operation", "operation": "remove"}).
		Record(fields{"type": "attachment", "attachment": fields{"type": "queued_command", "prompt": "and be quick"}}).
		Agent("Done. <kedge>old note</kedge>").User("[Request interrupted by user]").Compact("It was fixed.").
		Record(fields{"type": "queue-operation", "operation": "enqueue", "content": "Next"}).Record(fields{"type": "queue-operation", "operation": "dequeue"}).User("Next")
	stats := readWith(s, lean.Capture{}, true)
	wantFiled(s, "user Fix it", "thinking Maybe the clock.", "tool ok a.go", "tool failed make error: no rule", "tool failed-quietly make | tail fatal: no remote",
		"tool ok grep error log", "tool ok a.go - ttl = 5 + ttl = 60", "assistant Which?", "tool ok Which?", `user "Which?"="TTL".`, "tool refused rm -r x", "user keep x",
		"task open Soak", "user and be quick", "assistant Done.", "summary summary It was fixed.", "user Next")
	if want := (Stats{Anchors: 3, Thinking: 1, EmptyThinking: 1}); stats != want {
		t.Errorf("got %+v, want %+v", stats, want)
	}
}

func TestBadLinesAreCountedAndTheRestIsKept(t *testing.T) {
	s := testbox.New(t).Session()
	s.Raw("\uFEFF" + strings.Replace(s.Line(testbox.Message("user", "one")), "\n", "\r\n", 1)).
		Raw("{\"type\":\"user\",\"mess\n").Raw("{\"type\":\"hologram\",\"message\":{}}\n\n").Raw(strings.Repeat("[", 1<<20) + "\n").Raw(strings.Repeat("x", 33<<20) + "\n").
		Raw(strings.TrimSpace(s.Line(testbox.Message("user", "two"))) + s.Line(testbox.Message("user", "three"))).
		Raw(strings.TrimSpace(s.Line(testbox.Message("user", "four"))))
	if stats := read(s); stats.Skipped != 4 || !strings.Contains(stats.FirstSkip, "line 2") {
		t.Errorf("got %+v", stats)
	}
	wantFiled(s, "user one", "user two", "user three")
	readWith(s, lean.Capture{}, true)
	read(s.Raw("\n"))
	wantFiled(s, "user one", "user two", "user three", "user four")
}

func TestARewoundBranchIsAbandoned(t *testing.T) {
	s := testbox.New(t).Session().User("Start").Agent("Started.")
	fork := s.Last
	read(s.User("Add retries").Agent("Added.").User("More"))
	s.Last = fork
	read(s.User("No retries"))
	wantFiled(s, "user Start", "assistant Started.", "abandoned user Add retries", "abandoned assistant Added.", "abandoned user More", "user No retries")
}

func TestARewindIsSeenPastASlashCommand(t *testing.T) {
	s := testbox.New(t).Session().User("Start").Agent("Started.")
	fork := s.Last
	s.User("Add retries").Agent("Added.").Last = fork
	read(s.User("<command-name>/model</command-name>\n<command-args></command-args>").User("<local-command-stdout>ok</local-command-stdout>"))
	read(s.User("No retries"))
	wantFiled(s, "user Start", "assistant Started.", "abandoned user Add retries", "abandoned assistant Added.", "user No retries")
}

func TestASubagentsWordsAreKeptOnce(t *testing.T) {
	b := testbox.New(t)
	report := strings.Repeat("The limit is set in two places. ", 5)
	s, agent := b.Session().User("Find it").Tool("Agent", fields{"description": "Find"}, report, false), b.Session()
	agent.Path = hooks.SubagentDir(s.Path) + "/agent-a1.jsonl"
	for _, record := range []fields{testbox.Message("user", "Find the limit"), testbox.Message("assistant", report)} {
		record["isSidechain"], record["agentId"] = true, "a1"
		agent.Record(record)
	}
	read(s)
	if b.Has(filed(s), "brief Find the limit"); strings.Count(filed(s), strings.TrimSpace(report)) != 1 {
		t.Errorf("filed:\n%s", filed(s))
	}
}

func TestPausedWordsAreNeverFiled(t *testing.T) {
	b := testbox.New(t)
	s := b.Session().User("before")
	read(s)
	readWith(s.User("during"), lean.Capture{Paused: true}, false)
	read(s.Agent("an answer that lagged").User("after").Compact("It retells what was said during."))
	wantFiled(s, "user before", "user after")
}

func TestExcludedPathsLeaveNoTrace(t *testing.T) {
	b := testbox.New(t)
	s := b.Session().User("Go").Tool("Write", fields{"file_path": b.Path("payroll/2026.csv"), "content": "salaries"}, "", false).
		Bash("wc payroll/2026.csv", "error: salaries", true).Tool("Write", fields{"file_path": b.Path(".env"), "content": "ODD=shape"}, "", false).
		Bash("run --in=payroll/a.csv", "error: salaries", true).Bash("run <payroll/a.csv", "error: salaries", true).
		Tool("Grep", fields{"pattern": "salaries", "path": b.Path("payroll")}, "", false).Bash("cat >.env <<EOF\nODD=shape\nEOF", "", false)
	readWith(s, lean.Capture{ExcludePaths: []string{"payroll/"}}, false)
	b.Has(filed(s), "tool ok [excluded]", "tool ok .env")
	b.Lacks(b.ReadAll(string(b.Vault)), "payroll", "salaries", "shape")
}

// Transcripts grow by arbitrary bytes, and are forked, shortened, replaced and
// distilled at arbitrary moments.
func TestEachRecordIsFiledExactlyOnce(t *testing.T) {
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b, random := testbox.New(t), rand.New(rand.NewPCG(seed, 4))
			s, said := b.Session().Raw(""), 0
			for range 40 {
				lines := strings.SplitAfter(b.Read(s.Path), "\n")
				switch random.IntN(10) {
				case 0:
					fork := b.Session().Raw(strings.Join(lines[random.IntN(len(lines)):], ""))
					fork.Last = s.Last
					read(fork)
					read(s)
					s = fork
				case 1:
					read(s)
					b.Write(s.Path, strings.Join(lines[:random.IntN(len(lines))], ""))
				case 2:
					b.Must(os.RemoveAll(b.Project().Path("state", "pending")))
				case 3:
					s.Compact("A summary.")
				default:
					said++
					line := s.Line(testbox.Message([]string{"user", "assistant"}[random.IntN(2)], fmt.Sprintf("<%d>", said)))
					cut := random.IntN(len(line))
					if s.Raw(line[:cut]); random.IntN(2) == 0 {
						read(s)
					}
					s.Raw(line[cut:])
				}
			}
			read(s)
			all := b.ReadAll(b.Project().Path("anchors"))
			for n := 1; n <= said; n++ {
				if count := strings.Count(all, fmt.Sprintf("<%d>", n)); count != 1 {
					t.Errorf("record %d is filed %d times", n, count)
				}
			}
		})
	}
}

func TestAStepThatFailsHalfWayIsFinishedLater(t *testing.T) {
	for _, blocked := range []string{"anchors", "state/seen", "state/pending"} {
		t.Run(blocked, func(t *testing.T) {
			b := testbox.New(t)
			s, p := b.Session().User("one").Agent("two"), b.Project()
			b.Write(p.Path(blocked), "a file where a folder belongs")
			if _, err := (Reader{Project: p, Patience: time.Second}).Read(t.Context(), Target{s.Path, s.ID}); err == nil {
				t.Fatal("the write did not fail")
			}
			b.Must(os.Remove(p.Path(blocked)))
			read(s.Agent("three"))
			wantFiled(s, "user one", "assistant two", "assistant three")
		})
	}
}

func FuzzTranscript(f *testing.F) {
	for _, seed := range []string{
		`{"type":"user","uuid":"1","message":{"content":"<bash-input>ls</bash-input>"}}`,
		`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"TodoWrite","input":{"todos":[{"content":"x"}]}}]}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"error: x"}]}}`,
		`{"type":"queue-operation","operation":"remove"}{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{"file_path":"/a"}}]}}`,
	} {
		f.Add(seed)
	}
	p := &vault.Project{Home: vault.Home(f.TempDir()), ID: "p"}
	f.Fuzz(func(t *testing.T, content string) {
		rules, _ := policy.For(p.Home, lean.Capture{ExcludePaths: []string{"x"}}, p.Checkout.Root)
		filer, _ := newFiler(p, rules, &cursor{Session: "s"})
		if _, err := (Reader{Final: true}).consume(t.Context(), filer, strings.NewReader(content)); err != nil || filer.cursor.Offset > int64(len(content)) {
			t.Fatalf("offset %d of %d, %v", filer.cursor.Offset, len(content), err)
		}
		if _, err := filer.journal(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestOnlyNewBytesAreReadAndNoImageIsKept(t *testing.T) {
	b := testbox.New(t)
	picture := []fields{{"type": "image", "source": fields{"data": "pixels"}}, {"type": "text", "text": "See this"}}
	s := b.Session().Record(testbox.Message("user", picture)).Agent(strings.Repeat("word ", 200))
	read(s)
	b.Write(s.Path, "#"+b.Read(s.Path)[1:])
	if stats := read(s.User("Next")); stats.Skipped != 0 || stats.Anchors != 1 {
		t.Errorf("the first line was read again: %+v", stats)
	}
	b.Lacks(b.ReadAll(string(b.Vault)), "pixels")
}
