package gemini

import (
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/failure"
	"kedge/internal/text"
	"kedge/vault"
)

// The statuses of a call that has ended. A Result's Text is one of them.
const (
	succeeded = "success"
	errored   = "error"
	cancelled = "cancelled"
)

// Outcome implements host.Transcripts.
func (Host) Outcome(tool, target string, result host.Part) host.Outcome {
	if result.Text == succeeded && inert(tool) {
		return host.Outcome{Status: vault.Succeeded}
	}
	output := unwrapped(result.Input.String())
	switch {
	case result.Text == cancelled && text.ContainsAny(output, "User denied", "User did not allow"):
		return host.Outcome{Status: vault.Refused}
	case result.Text == cancelled:
		return host.Outcome{Status: vault.NoResult}
	case result.Text == errored:
		return host.Outcome{Status: vault.Failed, Output: output}
	}
	return completed(tool, target, output)
}

// inert is true for a tool whose successful output is never needed.
func inert(tool string) bool {
	return strings.Contains(tool, "kedge") ||
		!text.HasAnyPrefix(tool, shellTool, fetchTool, questionTool, planTool, agentTool, "mcp_")
}

// completed reads the output of a call that the client counts as a success.
func completed(tool, target, output string) host.Outcome {
	switch tool {
	case shellTool:
		return commandOutcome(target, output)
	case questionTool:
		return questionOutcome(output)
	case planTool:
		return planOutcome(output)
	case agentTool:
		_, report, _ := strings.Cut(output, "\nResult:\n")
		return host.Outcome{Status: vault.Succeeded, Report: report}
	}
	if failure.InReply(output) {
		return host.Outcome{Status: vault.FailedQuietly, Output: output}
	}
	return host.Outcome{Status: vault.Succeeded}
}

func commandOutcome(command, output string) host.Outcome {
	printed, status := commandResult(output)
	switch {
	case status == vault.Failed:
		return host.Outcome{Status: status, Output: printed}
	case status == vault.Succeeded && failure.InCommand(command, printed):
		return host.Outcome{Status: vault.FailedQuietly, Output: printed}
	}
	return host.Outcome{Status: status}
}

// commandResult takes the client's frame off a command's output. Only the frame's
// closing lines show that the command failed. They are read from the end and in
// their order, since a command may print the same words.
func commandResult(output string) (printed, status string) {
	switch {
	case strings.HasPrefix(output, "Command was cancelled by user"):
		return "", vault.NoResult
	case strings.HasPrefix(output, "Command was automatically cancelled"):
		return output, vault.Failed
	}
	output, _ = cutField(output, "Process Group PGID")
	output, _ = cutField(output, "Background PIDs")
	output, signal := cutField(output, "Signal")
	output, code := cutField(output, "Exit Code")
	// Older clients begin with the command, and write every field.
	output = strings.TrimSuffix(output, "\nError: (none)")
	if strings.HasPrefix(output, "Command: ") {
		_, output, _ = strings.Cut(output, "\nOutput: ")
	}
	printed = strings.TrimPrefix(output, "Output: ")
	if isSet(code) || isSet(signal) {
		return printed, vault.Failed
	}
	return printed, vault.Succeeded
}

// cutField removes the last line if it is the named field.
func cutField(output, name string) (rest, value string) {
	at := strings.LastIndexByte(output, '\n')
	value, found := strings.CutPrefix(output[at+1:], name+": ")
	if at < 0 || !found {
		return output, ""
	}
	return output[:at], value
}

func isSet(value string) bool { return value != "" && value != "0" && value != "(none)" }

func questionOutcome(output string) host.Outcome {
	var answers []string
	for _, answer := range gjson.Get(output, "answers").ForEach {
		answers = append(answers, answer.String())
	}
	if len(answers) == 0 {
		return host.Outcome{Status: vault.Refused}
	}
	return host.Outcome{Status: vault.Succeeded, Said: strings.Join(answers, "\n")}
}

func planOutcome(output string) host.Outcome {
	if !text.HasAnyPrefix(output, "Plan rejected", "User cancelled") {
		return host.Outcome{Status: vault.Succeeded}
	}
	_, said, _ := strings.Cut(output, "User feedback: ")
	said, _, _ = strings.Cut(said, "\n\nThe plan is stored at")
	return host.Outcome{Status: vault.Refused, Said: said}
}

// ErrorLines implements host.Transcripts.
func (Host) ErrorLines(output string) []string { return failure.Lines(output) }

// unwrapped is a tool's output without what the client and hooks put around it.
func unwrapped(output string) string {
	output = strings.TrimPrefix(withoutInjected(output), "<untrusted_context>")
	return strings.TrimSpace(strings.TrimSuffix(output, "</untrusted_context>"))
}
