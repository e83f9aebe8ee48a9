package claude

import (
	"reflect"
	"slices"
	"testing"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
)

func TestDecode(t *testing.T) {
	t.Setenv(projectVariable, "/shop")
	tests := map[string]host.Payload{
		`{"hook_event_name":"SessionStart","session_id":"s","source":"compact","transcript_path":"/t","cwd":"/shop/api"}`: {
			Event: host.SessionStart, Session: "s", Compacted: true, Transcript: "/t", WorkDir: "/shop/api",
		},
		`{"session_id":"s","prompt":"Go<ide_selection>x</ide_selection>"}`: {Session: "s", Prompt: "Go"},
		`{"session_id":"s","agent_id":"a","agent_transcript_path":"/a"}`:   {Session: "s", Agent: "a", AgentTranscript: "/a"},
		`{"agent_id":"","tool_name":"Bash","error":"no"}`:                  {Session: ident.Of(""), Tool: "Bash", Error: "no"},
	}
	for raw, want := range tests {
		got := Host{}.Decode(raw)
		got.QuietError = nil
		want.ProjectDir = "/shop"
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestQuietError(t *testing.T) {
	for raw, want := range map[string]string{
		`{"tool_name":"Bash","tool_input":{"command":"make"},"tool_response":{"stdout":"ok","stderr":"fatal: x"}}`: "fatal: x",
		`{"tool_name":"Bash","tool_input":{"command":"cat log"},"tool_response":{"stdout":"fatal: x"}}`:            "",
		`{"tool_name":"WebFetch","tool_response":{"result":"Access denied"}}`:                                      "Access denied",
		`{"tool_name":"mcp__db__run","tool_response":[{"text":"Rate limit exceeded"}]}`:                            "Rate limit exceeded",
		`{"tool_name":"Read","tool_response":{"stdout":"fatal: x"}}`:                                               "",
		`{"tool_name":"Bash"}`: "",
	} {
		if got := (Host{}).Decode(raw).QuietError(); got != want {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

func TestTheClientsOwnPromptsAreMarked(t *testing.T) {
	const plan = "Implement the following plan: A. If you need specific details from before"
	for line, want := range map[string]host.Part{
		`{"type":"user","message":{"content":"` + plan + `"}}`:                            {Text: plan, StartsPlan: true, Plan: " A. "},
		`{"type":"user","isSidechain":true,"agentId":"a","message":{"content":"Warmup"}}`: {Text: "Warmup", Warmup: true},
		`{"type":"user","message":{"content":"Warmup"}}`:                                  {Text: "Warmup"},
	} {
		records, err := Host{}.Parse(line, nil)
		if err != nil || !reflect.DeepEqual(records[0].Parts, []host.Part{want}) {
			t.Errorf("got %+v, %v; want %+v", records, err, want)
		}
	}
}

func TestImports(t *testing.T) {
	t.Setenv("HOME", "/home/dev")
	for content, want := range map[string][]string{
		"@a.md and\n- @../b.md#usage":               {"/shop/docs/a.md", "/shop/b.md"},
		`@~/mine.md @/etc/all.md @my\ notes.md`:     {"/home/dev/mine.md", "/etc/all.md", "/shop/docs/my notes.md"},
		"dev@example.com @ `x @span.md` @#":         nil,
		"<!--\n@comment.md\n-->":                    nil,
		"````md\n```\n@code.md\n```\n````\n@after":  {"/shop/docs/after"},
		"~~~\r\n@code.md\r\n~~~\r\n@after\r\n```\n": {"/shop/docs/after"},
	} {
		if got := imports("/shop/docs/CLAUDE.md", content); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}
