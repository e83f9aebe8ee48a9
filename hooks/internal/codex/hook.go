package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/failure"
	"kedge/internal/ident"
	"kedge/internal/shell"
	"kedge/internal/text"
)

// maxResponse is how much of a tool's response is searched for errors.
const maxResponse = 64 << 10

// Decode implements host.Hooks.
func (Host) Decode(raw string) host.Payload {
	p := host.Payload{Session: ident.Of("")}
	var response gjson.Result
	for key, value := range gjson.Parse(raw).ForEach {
		switch key.Str {
		case "hook_event_name":
			p.Event = value.Str
		case "session_id":
			p.Session = ident.Safe(value.Str)
		case "agent_id":
			p.Agent = safeID(value.Str)
		case "transcript_path":
			p.Transcript = value.Str
		case "agent_transcript_path":
			p.AgentTranscript = value.Str
		case "cwd":
			p.WorkDir = value.Str
		case "source":
			p.Compacted = value.Str == "compact"
		case "prompt":
			p.Prompt = typed(value.Str)
		case "tool_name":
			p.Tool = value.Str
		case "tool_input":
			p.Input = value
		case "tool_response":
			response = value
		}
	}
	if p.Event == "Interrupt" {
		p.Event = host.StopFailure
	}
	// Inside a subagent, the client names only that one's transcript.
	if p.Agent != "" && p.AgentTranscript == "" && p.Transcript != "" {
		p.AgentTranscript = p.Transcript
		p.Transcript = cmp.Or(rolloutBefore(p.Transcript, p.Session), p.Transcript)
	}
	p.QuietError = func() string { return possibleError(p.Tool, p.Input, response) }
	return p
}

func safeID(id string) string {
	if id == "" {
		return ""
	}
	return ident.Safe(id)
}

// possibleError returns the output in which a known error may stand. A hook is
// not told a command's exit code, so any that does more than read may have failed.
func possibleError(tool string, input, response gjson.Result) string {
	output := text.Head(textOf(response), maxResponse)
	switch {
	case tool == shellTool && !shell.OnlyReads(commandOf(input)):
		return output
	case isForeignServer(tool) && (response.Get("isError").Bool() || failure.InReply(output)):
		return output
	}
	return ""
}

// output is the client's format for a hook's answer. Any other key voids the whole.
type output struct {
	Specific *specificOutput `json:"hookSpecificOutput,omitempty"`
	Notice   string          `json:"systemMessage,omitempty"`
}

type specificOutput struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// Encode implements host.Hooks. On any other event the client ignores an
// answer, as before a compaction, or marks the hook as failed.
func (Host) Encode(event string, reply host.Reply) []byte {
	switch event {
	case host.SessionStart, host.UserPromptSubmit, host.SubagentStart, host.PostToolUse:
	default:
		return nil
	}
	if reply == (host.Reply{}) {
		return nil
	}
	out := output{Notice: reply.Notice}
	if reply.Context != "" {
		out.Specific = &specificOutput{Event: event, Context: reply.Context}
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(out)
	return encoded.Bytes()
}

// DecodeReply implements host.Hooks.
func (Host) DecodeReply(printed []byte) host.Reply {
	return host.Reply{
		Context: gjson.GetBytes(printed, "hookSpecificOutput.additionalContext").Str,
		Notice:  gjson.GetBytes(printed, "systemMessage").Str,
	}
}

// isForeignServer is true for a tool of an MCP server other than kedge's, whose answers quote errors.
func isForeignServer(tool string) bool {
	return strings.HasPrefix(tool, serverPrefix) && !strings.Contains(tool, "kedge")
}
