package codex

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/failure"
	"kedge/internal/shell"
	"kedge/internal/text"
	"kedge/vault"
)

// The tools, by the names that hooks give them.
const (
	shellTool    = "Bash"
	patchTool    = "apply_patch"
	questionTool = "request_user_input"
	serverPrefix = "mcp__"
	// planTool stands for a plan that the model proposes, which is an item and no call.
	planTool = "proposed_plan"
)

// The client's words for a call that was not run, and for one that was stopped.
const (
	rejected = "rejected by user"
	aborted  = "aborted"
)

var taskStatuses = map[string]string{"pending": "open", "in_progress": "doing", "completed": "done"}

// Action implements host.Transcripts.
func (Host) Action(tool string, input gjson.Result) host.Action {
	a := host.Action{Searched: input.Get("path").Str}
	switch tool {
	case shellTool:
		a.Class = vault.ToolShell
		a.Target = commandOf(input)
	case patchTool:
		return editAction(input.Get("command").Str)
	case planTool:
		a.Plan = input.Get("text").Str
	case "update_plan":
		for _, step := range input.Get("plan").Array() {
			status := cmp.Or(taskStatuses[step.Get("status").Str], "open")
			a.Tasks = append(a.Tasks, host.Task{Title: step.Get("step").Str, Status: status})
		}
	case questionTool:
		for _, question := range input.Get("questions").Array() {
			a.Target += question.Get("question").Str + " "
			a.Asked += asked(question)
		}
	case "spawn_agent", "send_input", "send_message", "followup_task":
		a.Target = firstOf(input, "task_name", "agent_type", "target", "id")
		a.Brief = readable(input.Get("message").Str)
	default:
		a.Target = cmp.Or(firstOf(input, "command", "url", "query", "pattern", "path", "title"), input.Raw)
	}
	return a
}

// commandOf returns a command line, without the shell that the client wraps it in.
func commandOf(input gjson.Result) string {
	command := input.Get("command")
	if !command.IsArray() {
		return firstOf(input, "cmd", "command")
	}
	argv := command.Array()
	if len(argv) >= 3 && text.HasAnyPrefix(argv[len(argv)-2].Str, "-lc", "-Command") {
		return argv[len(argv)-1].Str
	}
	if len(argv) == 3 && argv[1].Str == "-c" && strings.HasSuffix(argv[0].Str, "sh") {
		return argv[2].Str
	}
	var words []string
	for _, word := range argv {
		words = append(words, shell.Quote(word.Str))
	}
	return strings.Join(words, " ")
}

// asked is a question and its options, as a numbered list.
func asked(question gjson.Result) string {
	lines := []string{text.Line(question.Get("question").Str)}
	for i, option := range question.Get("options").Array() {
		line := fmt.Sprintf("%d. **%s**: %s", i+1, option.Get("label").Str, option.Get("description").Str)
		lines = append(lines, text.Line(line))
	}
	return strings.Join(lines, "\n") + "\n\n"
}

// firstOf returns the first of some fields that is not empty.
func firstOf(input gjson.Result, paths ...string) string {
	for _, path := range paths {
		if value := input.Get(path).Str; value != "" {
			return value
		}
	}
	return ""
}

// Outcome implements host.Transcripts.
func (Host) Outcome(tool, target string, result host.Part) host.Outcome {
	output := withoutInjected(result.Input.Str)
	switch {
	case result.Failed && output == rejected:
		return host.Outcome{Status: vault.Refused}
	case result.Failed && output == aborted:
		return host.Outcome{Status: vault.NoResult}
	case result.Failed:
		return host.Outcome{Status: vault.Failed, Output: output}
	case tool == shellTool && failure.InCommand(target, output), isForeignServer(tool) && failure.InReply(output):
		return host.Outcome{Status: vault.FailedQuietly, Output: output}
	case tool == questionTool:
		return host.Outcome{Status: vault.Succeeded, Said: answers(output)}
	}
	return host.Outcome{Status: vault.Succeeded}
}

// answers returns what the user chose, a line for each answer.
func answers(output string) string {
	var said []string
	for _, question := range object(output).Get("answers").ForEach {
		said = append(said, textOf(question.Get("answers")))
	}
	return strings.Join(said, "\n")
}

// ErrorLines implements host.Transcripts.
func (Host) ErrorLines(output string) []string { return failure.Lines(output) }
