package gemini

import (
	"testing"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/vault"
)

func TestDecode(t *testing.T) {
	const shell = `"AfterTool","tool_name":"run_shell_command","tool_response":`
	for raw, want := range map[string]host.Payload{
		`"PreCompress","trigger":"auto"`:                              {Event: "PreCompress"},
		`"PreCompress","trigger":"manual"`:                            {Event: host.PreCompact},
		`"AfterAgent","transcript_path":"/t"`:                         {Event: host.Stop, Transcript: "/t"},
		`"SessionStart","source":"resume","transcript_path":"/stub"`:  {Event: host.SessionStart},
		`"BeforeAgent","prompt":"<hook_context>x</hook_context>\nGo"`: {Event: host.UserPromptSubmit, Prompt: "Go"},
		shell + `{"llmContent":"Output: fine"}`:                       {Event: host.PostToolUse},
		shell + `{"llmContent":"Output: no\nExit Code: 1"}`:           {Event: host.PostToolUseFailure, Error: "no"},
		shell + `{"error":{"message":"no"}}`:                          {Event: host.PostToolUseFailure, Unheard: true},
	} {
		got := Host{}.Decode(`{"hook_event_name":` + raw + `}`)
		if got.Event != want.Event || got.Transcript != want.Transcript || got.Prompt != want.Prompt ||
			got.Error != want.Error || got.Unheard != want.Unheard {
			t.Errorf("%s gives %+v, want %+v", raw, got, want)
		}
	}
}

func TestEncodeSaysOnlyWhatAnEventAllows(t *testing.T) {
	reply := host.Reply{Context: "<kedge>", Notice: "told"}
	for event, want := range map[string]host.Reply{
		host.UserPromptSubmit: reply, host.PostToolUse: reply, host.PostToolUseFailure: reply,
		host.SessionStart: {Notice: "told"}, host.Stop: {}, host.PreCompact: {}, host.SessionEnd: {},
	} {
		printed := Host{}.Encode(event, reply)
		if got := (Host{}).DecodeReply(printed); got != want || want == (host.Reply{}) && printed != nil {
			t.Errorf("%s prints %s", event, printed)
		}
	}
}

func TestOutcome(t *testing.T) {
	for _, c := range []struct{ tool, status, output, want, said string }{
		{shellTool, succeeded, "Output: Exit Code: 1\nProcess Group PGID: 4", vault.Succeeded, ""},
		{shellTool, succeeded, "Output: a\nExit Code: 1\nb\nProcess Group PGID: 4", vault.Succeeded, ""},
		{shellTool, succeeded, "Output: a\nSignal: 9\nProcess Group PGID: 4", vault.Failed, ""},
		{shellTool, succeeded, "Output: a\nError: (none)\nExit Code: 0\nSignal: (none)", vault.Succeeded, ""},
		{shellTool, succeeded, "Output: bash: line 1: pnpm: command not found", vault.FailedQuietly, ""},
		{shellTool, succeeded, "Command was cancelled by user before it could complete.", vault.NoResult, ""},
		{shellTool, cancelled, "[Operation Cancelled] Reason: User cancelled operation", vault.NoResult, ""},
		{"replace", cancelled, "[Operation Cancelled] Reason: User denied execution.", vault.Refused, ""},
		{"read_file", errored, "File not found", vault.Failed, ""},
		{questionTool, succeeded, `{"answers":{"0":"Postgres","1":"No"}}`, vault.Succeeded, "Postgres\nNo"},
		{planTool, succeeded, "Plan rejected. User feedback: No cron.\n\nThe plan is stored at", vault.Refused, "No cron."},
	} {
		result := host.Part{Text: c.status, Input: gjson.Result{Type: gjson.String, Str: c.output}}
		if got := (Host{}).Outcome(c.tool, "pnpm test | tail", result); got.Status != c.want || got.Said != c.said {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}
