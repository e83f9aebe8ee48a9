package transcript

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

var kindNames = map[Kind]string{
	Prompt: "prompt", Text: "text", Thinking: "thinking", Call: "call", Result: "result", Summary: "summary",
	Report: "report", Enqueued: "enqueued", Dequeued: "dequeued", Absorbed: "absorbed", Withdrawn: "withdrawn",
	Interjected: "interjected",
}

func describe(records []Record) string {
	var lines []string
	for _, record := range records {
		for _, part := range record.Parts {
			words := []string{kindNames[part.Kind], part.CallID, part.Tool, part.Text}
			switch part.Kind {
			case Call:
				words = append(words, part.Input.Raw)
			case Result:
				words = []string{"result", part.CallID, strconv.FormatBool(part.Failed), part.Output()}
			}
			lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
	}
	return strings.Join(lines, " | ")
}

func message(role, content string) string {
	return fmt.Sprintf(`{"type":%q,"message":{"content":%s}}`, role, content)
}

func user(words string) string { return message("user", strconv.Quote(words)) }

func TestParseKeepsWhatWasSaidAndDone(t *testing.T) {
	tests := []struct{ name, line, want string }{
		{"prompt", user("Fix it"), "prompt Fix it"},
		{"prompt in blocks", message("user", `[{"type":"text","text":"a"},{"type":"image"},{"type":"text","text":"b"}]`), "prompt a b"},
		{"injected text", user("<system-reminder>x</system-reminder>Go<kedge>y</kedge>"), "prompt Go"},
		{"meta", `{"type":"user","isMeta":true,"message":{"content":"x"}}`, ""},
		{"API error", `{"type":"assistant","isApiErrorMessage":true,"message":{"content":"x"}}`, ""},
		{"synthetic", `{"type":"assistant","message":{"model":"<synthetic>","content":"x"}}`, ""},
		{"summariser", `{"type":"assistant","agentId":"acompact-1","message":{"content":"x"}}`, ""},
		{"text", message("assistant", `"Done."`), "text Done."},
		{"thinking", message("assistant", `[{"type":"thinking","thinking":"Hm"},{"type":"thinking","thinking":""}]`), "thinking Hm | thinking"},
		{"thinking in text", message("assistant", `"<thinking>Hm</thinking>Yes"`), "thinking Hm | text Yes"},
		{"call", message("assistant", `[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"ls"}}]`), `call c Bash {"command":"ls"}`},
		{"result", message("user", `[{"type":"tool_result","tool_use_id":"c","is_error":true,"content":"no<kedge>x</kedge>"}]`), "result c true no"},
		{"result in blocks", message("user", `[{"type":"tool_result","tool_use_id":"c","content":[{"type":"text","text":"ok"}]}]`), "result c false ok"},
		{"user's command", user("<bash-input>ls</bash-input>"), "call user-shell Bash ls"},
		{"its output", user("<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>"), "result user-shell false a b"},
		{"report", user("<task-notification><result>Found</result></task-notification>"), "report Found"},
		{"summary", `{"type":"user","isCompactSummary":true,"message":{"content":"All of it"}}`, "summary All of it"},
		{
			"framed summary",
			user("This session is being continued from a previous conversation.\nBody\nPlease continue the conversation from where"),
			"summary Body",
		},
		{"enqueue", `{"type":"queue-operation","operation":"enqueue","content":"also"}`, "enqueued also"},
		{"dequeue", `{"type":"queue-operation","operation":"dequeue"}`, "dequeued"},
		{"remove", `{"type":"queue-operation","operation":"remove"}`, "absorbed"},
		{"popAll", `{"type":"queue-operation","operation":"popAll"}`, "withdrawn"},
		{"queued command", `{"type":"attachment","attachment":{"type":"queued_command","prompt":"also"}}`, "interjected also"},
		{"other attachment", `{"type":"attachment","attachment":{"type":"hook_success","prompt":"x"}}`, ""},
		{"bookkeeping", `{"type":"api-request-blob","message":{"content":"x"}}`, ""},
		{"two on a line", "\uFEFF" + user("a") + "\x00 " + user("b") + "\r\n", "prompt a | prompt b"},
		{"blank", " \n", ""},
	}
	for _, test := range tests {
		records, err := Parse(test.line)
		if got := describe(records); got != test.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}

func TestParseSaysWhyItSkips(t *testing.T) {
	tests := []struct{ line, kept, cause string }{
		{"words", "", "not a JSON object"},
		{"[1]", "", "not a JSON object"},
		{user("a") + `{"type":`, "prompt a", "not a JSON object"},
		{`{"type":"user","message":"x"}`, "", "a user record without a valid message"},
		{`{"type":"novel","message":{}}` + user("a"), "prompt a", `a record of the unknown type "novel"`},
		{`{}`, "", `a record of the unknown type ""`},
	}
	for _, test := range tests {
		records, err := Parse(test.line)
		if got := describe(records); got != test.kept || fmt.Sprint(err) != test.cause {
			t.Errorf("%s: got %q, %v", test.line, got, err)
		}
	}
}

func TestParseReadsTheEnvelope(t *testing.T) {
	tests := map[string]Record{
		`{"type":"system","subtype":"compact_boundary","uuid":"u","parentUuid":null}`: {ID: "u", Parent: "null", Boundary: true},
		`{"type":"user","uuid":"u","parentUuid":"p","sessionId":"s","agentId":"a","isSidechain":true,` +
			`"timestamp":"2026-01-02T03:04:05Z","cwd":"/shop","gitBranch":"main","message":{"content":""}}`: {
			ID: "u", Parent: "p", Session: "s", Agent: "a", Sidechain: true, Conversation: true,
			Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Dir: "/shop", Branch: "main",
		},
	}
	for line, want := range tests {
		got, err := Parse(line)
		if err != nil || !reflect.DeepEqual(got, []Record{want}) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestIDsAreStableAndSafeAsFileNames(t *testing.T) {
	records, _ := Parse(user("a") + user("a") + user("b") + `{"type":"system","uuid":"../x","sessionId":"/y"}`)
	if records[0].ID == "" || records[0].ID != records[1].ID || records[0].ID == records[2].ID {
		t.Errorf("records without an id got %q, %q and %q", records[0].ID, records[1].ID, records[2].ID)
	}
	if last := records[3]; strings.ContainsAny(last.ID+last.Session, "./") {
		t.Errorf("got %q and %q", last.ID, last.Session)
	}
}

func TestTyped(t *testing.T) {
	for prompt, want := range map[string]string{
		" Fix it ":                               "Fix it",
		"<ide_selection>x</ide_selection>Fix it": "Fix it",
		"an open <kedge> tag":                    "an open <kedge> tag",
		"<command-name>/mark</command-name><command-args>use cron</command-args>": "/mark use cron",
		"<command-name>/model</command-name><command-args>opus</command-args>":    "",
		"<command-name>/clear</command-name>":                                     "",
		"<local-command-stdout>ok</local-command-stdout>":                         "",
		"[Request interrupted by user]":                                           "",
		"Stop hook feedback: go on":                                               "",
	} {
		if got := Typed(prompt); got != want {
			t.Errorf("%q: got %q, want %q", prompt, got, want)
		}
	}
}

func TestActionOf(t *testing.T) {
	tests := []struct {
		tool, input string
		want        Action
	}{
		{"Read", `{"file_path":"a"}`, Action{Target: "a", File: "a"}},
		{"Edit", `{"file_path":"a","old_string":"o","new_string":"n"}`, Action{Target: "a", File: "a", Old: "o", New: "n", Edits: true}},
		{"MultiEdit", `{"file_path":"a","edits":[{"old_string":"o","new_string":"n"}]}`, Action{Target: "a", File: "a", Old: "o", New: "n", Edits: true}},
		{"Write", `{"content":"n"}`, Action{New: "n", Edits: true}},
		{"NotebookEdit", `{"notebook_path":"a","new_source":"n"}`, Action{Target: "a", File: "a", New: "n", Edits: true}},
		{"Bash", `{"description":"d","command":"ls"}`, Action{Target: "ls"}},
		{"Grep", `{"path":"src","pattern":"x"}`, Action{Target: "x"}},
		{"mcp__db__run", `{"sql":"x"}`, Action{Target: `{"sql":"x"}`}},
		{"ExitPlanMode", `{"plan":"p"}`, Action{Plan: "p"}},
		{"Agent", `{"description":"d","prompt":"p"}`, Action{Target: "d", Brief: "p"}},
		{"AskUserQuestion", `{"questions":[{"question":"Which?","options":[{"label":"A"}]}]}`, Action{Target: `Which? ["A"] `}},
		{
			"TodoWrite", `{"todos":[{"content":"a","status":"in_progress"},{"content":"b"}]}`,
			Action{Tasks: []Task{{Title: "a", Status: "doing"}, {Title: "b", Status: "open"}}},
		},
		{"TodoWrite", `{"todos":[]}`, Action{}},
		{"TaskCreate", `{"subject":"a"}`, Action{Tasks: []Task{{Title: "a", Status: "open"}}}},
		{"TaskUpdate", `{"taskId":3,"status":"completed"}`, Action{Tasks: []Task{{ID: "3", Status: "done"}}}},
	}
	for _, test := range tests {
		if got := ActionOf(test.tool, gjson.Parse(test.input)); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s %s: got %+v, want %+v", test.tool, test.input, got, test.want)
		}
	}
}

func TestRefusal(t *testing.T) {
	tests := []struct {
		output, said string
		refused      bool
	}{
		{"Exit code 1", "", false},
		{"[Request interrupted by user for tool use]", "", true},
		{"The user doesn't want to proceed. the user said:\nkeep x\n\nNote: The user's next message may", "keep x", true},
		{"User rejected it, with this reason for the rejection: too big", "too big", true},
	}
	for _, test := range tests {
		if said, refused := Refusal(test.output); said != test.said || refused != test.refused {
			t.Errorf("%q: got %q, %v", test.output, said, refused)
		}
	}
}

func TestWhatAResultSays(t *testing.T) {
	tests := []struct{ got, want string }{
		{Answers("AskUserQuestion", `User has answered: "Which?"="A". You can now continue with it.`), `"Which?"="A".`},
		{Answers("Bash", "User has answered: x"), ""},
		{AgentReport("Agent", "Found.\nagentId: a1\n<usage>9</usage>"), "Found."},
		{AgentReport("Task", "Async agent launched"), ""},
		{AgentReport("Bash", "Found."), ""},
		{CreatedTask("Task #12 created"), "12"},
	}
	for i, test := range tests {
		if test.got != test.want {
			t.Errorf("case %d: got %q, want %q", i, test.got, test.want)
		}
	}
}

func TestInert(t *testing.T) {
	for tool, want := range map[string]bool{
		"Read": true, "Edit": true, "mcp__kedge__search": true,
		"Bash": false, "PowerShell": false, "WebFetch": false, "mcp__db__run": false, "TaskCreate": false, "Agent": false,
	} {
		if got := Inert(tool); got != want {
			t.Errorf("%s: got %v", tool, got)
		}
	}
}

func TestQuietFailure(t *testing.T) {
	tests := []struct {
		tool, target, output string
		want                 bool
	}{
		{"Bash", "make | tail", "building\nfatal: no remote", true},
		{"Bash", "node a.js", "TypeError: x", true},
		{"Bash", "make", "no Error: here", false},
		{"Bash", "make", "0 errors", false},
		{"Bash", "grep error log", "error: an old one", false},
		{"Bash", "curl https://example.com", `{"ok": false}`, true},
		{"Bash", "make", `{"ok": false}`, false},
		{"WebFetch", "https://example.com", "Just a moment...", true},
		{"WebFetch", "https://example.com", "error: how to handle one", false},
		{"mcp__db__run", "x", `{"error":"no"}`, true},
		{"mcp__db__run", "x", `{"error":""}`, false},
		{"Read", "a", "error: x", false},
		{"Agent", "a", "error: x", false},
	}
	for _, test := range tests {
		if got := QuietFailure(test.tool, test.target, test.output); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestErrorLines(t *testing.T) {
	for output, want := range map[string][]string{
		"Exit code 2\nbuilding\nit cannot link\na.go:3: bad\nerror: x": {"a.go:3: bad", "error: x", "it cannot link"},
		"<tool_use_error>String is absent</tool_use_error>":            {"String is absent"},
		"---\na\nb\nc\nd":               {"a", "b", "c"},
		strings.Repeat("error: x\n", 9): slices.Repeat([]string{"error: x"}, 6),
		"Exit code 1":                   nil,
	} {
		if got := ErrorLines(output); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestLinesSkipsALongLineAndReturnsAnUnfinishedOne(t *testing.T) {
	long := strings.Repeat("x", 32<<20) + "\n"
	lines := NewLines(strings.NewReader("a\n" + long + "b"))
	for _, want := range []struct {
		line string
		size int
		err  error
	}{{"a\n", 2, nil}, {"", len(long), ErrLong}, {"b", 1, io.EOF}} {
		line, size, err := lines.Next()
		if line != want.line || size != int64(want.size) || !errors.Is(err, want.err) {
			t.Errorf("got %.20q, %d, %v; want %v", line, size, err, want)
		}
	}
}

func TestSniff(t *testing.T) {
	tests := []struct{ content, dir, cause string }{
		{"junk\n" + `{"type":"mode"}` + "\n" + `{"type":"user","cwd":"/shop","message":{}}`, "/shop", ""},
		{"junk\n" + `{"type":"mode"}`, "", ""},
		{"", "", ""},
		{"\njunk\nmore", "", ": line 2: not a JSON object, so this is no Claude Code transcript: those are the .jsonl files under ~/.claude/projects"},
	}
	path := filepath.Join(t.TempDir(), "a.jsonl")
	for _, test := range tests {
		if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		first, err := Sniff(path)
		cause := ""
		if err != nil {
			cause = strings.TrimPrefix(err.Error(), path)
		}
		if first.Dir != test.dir || cause != test.cause {
			t.Errorf("%q: got %q, %v", test.content, first.Dir, err)
		}
	}
	if _, err := Sniff(filepath.Dir(path)); !errors.Is(err, ErrNotAFile) {
		t.Errorf("a folder gave %v", err)
	}
}
