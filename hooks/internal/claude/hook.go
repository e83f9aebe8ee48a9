package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
	"kedge/internal/text"
)

// maxResponse is how much of each stream of a tool's response is searched for errors.
const maxResponse = 32 << 10

// Decode implements host.Hooks. The client's names for events are kedge's own.
func (h Host) Decode(raw string) host.Payload {
	p := host.Payload{Session: ident.Of(""), ProjectDir: os.Getenv(projectVariable)}
	var response gjson.Result
	interrupted := false
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "hook_event_name":
			p.Event = value.Str
		case "session_id":
			p.Session = ident.Safe(value.Str)
		case "agent_id":
			p.Agent = safeID(value)
		case "transcript_path":
			p.Transcript = value.Str
		case "agent_transcript_path":
			p.AgentTranscript = value.Str
		case "cwd":
			p.WorkDir = value.Str
		case "source":
			p.Compacted = value.Str == "compact"
		case "prompt":
			p.Prompt = Typed(value.Str)
		case "tool_name":
			p.Tool = value.Str
		case "tool_input":
			p.Input = value
		case "tool_response":
			response = value
		case "error":
			p.Error = value.Str
		case "is_interrupt":
			interrupted = value.Bool()
		}
		return true
	})
	_, refused := Refusal(p.Error)
	if interrupted || refused || cancelled(p.Error) {
		p.Error = ""
	}
	p.QuietError = func() string { return h.quietError(p.Tool, p.Input, response) }
	return p
}

func (h Host) quietError(tool string, input, response gjson.Result) string {
	if Inert(tool) {
		return ""
	}
	var output string
	for _, stream := range response.Get("[stdout,stderr,result,0.text]").Array() {
		output += text.Head(stream.Str, maxResponse) + "\n"
	}
	if !QuietFailure(tool, h.Action(tool, input).Target, output) {
		return ""
	}
	return strings.Join(h.ErrorLines(output), "\n")
}

// output is the client's format for a hook's answer.
type output struct {
	Specific *specificOutput `json:"hookSpecificOutput,omitempty"`
	Notice   string          `json:"systemMessage,omitempty"`
}

type specificOutput struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// Encode implements host.Hooks. Most events allow no output: on Stop, for one,
// it forces another turn.
func (Host) Encode(event string, reply host.Reply) []byte {
	if reply == (host.Reply{}) {
		return nil
	}
	switch event {
	case host.PreCompact:
		// The client adds all that is printed to its instructions for the summary.
		return []byte(reply.Context)
	case host.SessionStart, host.UserPromptSubmit, host.SubagentStart, host.PostToolUse, host.PostToolUseFailure:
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
	return nil
}

// DecodeReply implements host.Hooks.
func (Host) DecodeReply(printed []byte) host.Reply {
	var out output
	err := json.Unmarshal(printed, &out)
	if err != nil || out.Specific == nil {
		return host.Reply{}
	}
	return host.Reply{Context: out.Specific.Context, Notice: out.Notice}
}
