package claude

import (
	"cmp"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/internal/failure"
	"kedge/internal/text"
	"kedge/vault"
)

var refusalOpenings = []string{
	"The user doesn't want", "[Request interrupted", "User rejected", "Permission for this tool use was denied",
}

// cancelOpenings begin the result of a call that the client gave up, mostly because a call beside it failed.
var cancelOpenings = []string{"Cancelled: parallel tool call", "Sibling tool call errored", "Interrupted by user"}

// cancelled reports whether a failed result only says that the call was stopped.
func cancelled(output string) bool {
	output = strings.TrimPrefix(strings.TrimSpace(output), "<tool_use_error>")
	lastLine := output[strings.LastIndexByte(output, '\n')+1:]
	return text.HasAnyPrefix(output, cancelOpenings...) || strings.HasPrefix(lastLine, "[Request interrupted")
}

// Outcome implements host.Transcripts.
func (Host) Outcome(tool, target string, result host.Part) host.Outcome {
	if !result.Failed && Inert(tool) {
		return host.Outcome{Status: vault.Succeeded}
	}
	output := Output(result)
	said, refused := Refusal(output)
	switch {
	case result.Failed && refused:
		return host.Outcome{Status: vault.Refused, Said: said}
	case result.Failed && cancelled(output):
		return host.Outcome{Status: vault.NoResult}
	case result.Failed:
		return host.Outcome{Status: vault.Failed, Output: output}
	case QuietFailure(tool, target, output):
		return host.Outcome{Status: vault.FailedQuietly, Output: output}
	}
	return host.Outcome{
		Status: vault.Succeeded,
		Said:   Answers(tool, output),
		Report: AgentReport(tool, output),
		Task:   CreatedTask(output),
	}
}

// ErrorLines implements host.Transcripts. It leaves out the client's own frame.
func (Host) ErrorLines(output string) []string {
	output = strings.NewReplacer("<tool_use_error>", "", "</tool_use_error>", "").Replace(output)
	var printed strings.Builder
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(strings.TrimSpace(line), "Exit code ") {
			printed.WriteString(line)
		}
	}
	return failure.Lines(printed.String())
}

// Output is the text of a result.
func Output(result host.Part) string {
	return withoutInjected(cmp.Or(result.Text, plainText(result.Input)))
}

// Inert is true for a tool whose successful output is never needed.
func Inert(tool string) bool {
	if strings.Contains(tool, "kedge") {
		return true
	}
	return !text.HasAnyPrefix(tool, "Bash", "PowerShell", "WebFetch", "mcp__", "AskUserQuestion", "Task", "Agent")
}

// QuietFailure reports whether a call that claims success printed an error.
func QuietFailure(tool, target, output string) bool {
	switch {
	case Inert(tool) || text.HasAnyPrefix(tool, "Task", "Agent", "Ask"):
		return false
	case tool == "WebFetch" || strings.HasPrefix(tool, "mcp__"):
		return failure.InReply(output)
	}
	return failure.InCommand(target, output)
}

// Refusal reports whether a failed result is the user's refusal, and what they said.
func Refusal(output string) (said string, refused bool) {
	if !text.HasAnyPrefix(output, refusalOpenings...) {
		return "", false
	}
	// When the user would rather talk a question over, the client writes the reason itself.
	if strings.Contains(output, "The user wants to clarify these questions") {
		return "", true
	}
	for _, lead := range []string{"reason for the rejection:", "the user said:"} {
		if _, said, found := strings.Cut(output, lead); found {
			said, _, _ = strings.Cut(said, "\n\nNote: The user's next message")
			return strings.TrimSpace(said), true
		}
	}
	return "", true
}

// Answers returns what the user answered, if output is the result of a question.
func Answers(tool, output string) string {
	if tool != "AskUserQuestion" {
		return ""
	}
	lead, answers, found := strings.Cut(output, ": ")
	if found && strings.Contains(lead, "answered") {
		output = answers
	}
	output, _, _ = strings.Cut(output, " You can now continue with")
	return output
}

// AgentReport returns a subagent's answer, if output is one.
func AgentReport(tool, output string) string {
	isAgent := tool == "Task" || tool == "Agent"
	if !isAgent || strings.HasPrefix(output, "Async agent launched") {
		return ""
	}
	output, _, _ = strings.Cut(without(output, "usage"), "\nagentId: ")
	return handedBack(output)
}

// CreatedTask returns the id in the result of a call that created a task.
func CreatedTask(output string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(output, "Task #"), " ")
	return id
}
