package host

import "github.com/tidwall/gjson"

// The events that kedge listens to. A host with other names maps them onto these.
const (
	SessionStart       = "SessionStart"
	UserPromptSubmit   = "UserPromptSubmit"
	SubagentStart      = "SubagentStart"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	Stop               = "Stop"
	StopFailure        = "StopFailure"
	SubagentStop       = "SubagentStop"
	PreCompact         = "PreCompact"
	PostCompact        = "PostCompact"
	SessionEnd         = "SessionEnd"
)

// Payload is a hook's input in kedge's terms. All of it is untrusted.
type Payload struct {
	Event string
	// Session and Agent are safe as file names. Agent is set inside a subagent.
	Session, Agent string
	// Transcript is the main thread's. AgentTranscript is the subagent's, if the input names it.
	Transcript, AgentTranscript string
	// ProjectDir is where the session started, if the host says. WorkDir is where it is now.
	ProjectDir, WorkDir string
	// Compacted is true when a session starts again after a compaction.
	Compacted bool
	// Prompt is what the user typed. It is empty if a machine made the prompt.
	Prompt string

	// Tool and Input are a tool call, for Transcripts.Action.
	Tool  string
	Input gjson.Result
	// Error is the output of a call that failed. It is empty if the call was cancelled or refused.
	Error string
	// QuietError returns the error lines of a call that claimed success, if it
	// printed any. It is a function because few calls need it. It may be nil.
	QuietError func() string
	// Unheard is true if no reply to this call would reach the model.
	Unheard bool
}

// Reply is what a hook has to say.
type Reply struct {
	// Context goes to the model, and Notice to the user alone.
	Context, Notice string
}
