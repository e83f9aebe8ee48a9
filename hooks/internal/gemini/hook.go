package gemini

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
	"kedge/vault"
)

// Decode implements host.Hooks. An event that means nothing to kedge keeps its own name.
func (h Host) Decode(raw string) host.Payload {
	p := host.Payload{Session: ident.Of("")}
	var response gjson.Result
	var source, trigger string
	for key, value := range gjson.Parse(raw).ForEach {
		switch key.Str {
		case "hook_event_name":
			p.Event = value.Str
		case "session_id":
			p.Session = ident.Safe(value.Str)
		case "transcript_path":
			p.Transcript = value.Str
		case "cwd":
			p.WorkDir = value.Str
		case "source":
			source = value.Str
		case "trigger":
			trigger = value.Str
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
	switch p.Event {
	case "BeforeAgent":
		p.Event = host.UserPromptSubmit
	case "AfterAgent":
		p.Event = host.Stop
	case "AfterTool":
		h.decodeResponse(&p, response)
	case "PreCompress":
		// The other trigger fires before every request, whether or not anything is compacted.
		if trigger == "manual" {
			p.Event = host.PreCompact
		}
	case "SessionStart":
		// On a resume it names a stub, which the client then deletes.
		if source == "resume" {
			p.Transcript = ""
		}
	}
	return p
}

func (h Host) decodeResponse(p *host.Payload, response gjson.Result) {
	p.Event = host.PostToolUse
	if failure := response.Get("error"); failure.IsObject() {
		p.Event = host.PostToolUseFailure
		p.Unheard = true
		return
	}
	// A subagent makes no request after this call.
	p.Unheard = p.Tool == finishTool
	if inert(p.Tool) {
		return
	}
	content := plainText(response.Get("llmContent"))
	if p.Tool == shellTool {
		if output, status := commandResult(unwrapped(content)); status == vault.Failed {
			p.Event = host.PostToolUseFailure
			p.Error = output
			return
		}
	}
	p.QuietError = func() string {
		outcome := completed(p.Tool, h.Action(p.Tool, p.Input).Target, unwrapped(content))
		return strings.Join(h.ErrorLines(outcome.Output), "\n")
	}
}

// answer is the client's format for what a hook prints.
type answer struct {
	Specific struct {
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput,omitzero"`
	Notice string `json:"systemMessage,omitempty"`
}

// Encode implements host.Hooks. The client itself escapes angle brackets.
func (Host) Encode(event string, reply host.Reply) []byte {
	out := answer{Notice: reply.Notice}
	switch event {
	case host.SessionStart:
		// Context would go in front of the prompt, which a later resume then drops.
	case host.UserPromptSubmit, host.PostToolUse, host.PostToolUseFailure:
		out.Specific.Context = reply.Context
	default:
		return nil
	}
	if out == (answer{}) {
		return nil
	}
	encoded, _ := json.Marshal(out)
	return append(encoded, '\n')
}

// DecodeReply implements host.Hooks.
func (Host) DecodeReply(printed []byte) host.Reply {
	var out answer
	if err := json.Unmarshal(printed, &out); err != nil {
		return host.Reply{}
	}
	return host.Reply{Context: out.Specific.Context, Notice: out.Notice}
}
