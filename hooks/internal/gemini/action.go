package gemini

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	shellTool    = "run_shell_command"
	fetchTool    = "web_fetch"
	questionTool = "ask_user"
	planTool     = "exit_plan_mode"
	agentTool    = "invoke_agent"
	// finishTool ends a subagent. Its parent's call has the same report.
	finishTool = "complete_task"
)

// Action implements host.Transcripts.
func (Host) Action(tool string, input gjson.Result) host.Action {
	a := host.Action{Searched: firstOf(input, "dir_path", "path")}
	switch tool {
	case shellTool:
		a.Class = vault.ToolShell
		a.Target = firstOf(input, "command")
	case "read_file":
		a.Class = vault.ToolRead
		a.Target = firstOf(input, "file_path", "absolute_path")
	case "replace", "write_file":
		a.Class = vault.ToolEdit
		a.Target = firstOf(input, "file_path")
		a.Old = firstOf(input, "old_string")
		a.New = firstOf(input, "new_string", "content")
	case agentTool:
		a.Target = firstOf(input, "agent_name")
		a.Brief = firstOf(input, "prompt")
	case questionTool:
		for _, question := range input.Get("questions").Array() {
			a.Target += question.Get("question").Str + " " + question.Get("options.#.label").Raw + " "
			a.Asked += asked(question)
		}
	case "write_todos":
		for _, todo := range input.Get("todos").Array() {
			a.Tasks = append(a.Tasks, host.Task{Title: todo.Get("description").Str, Status: taskStatus(todo)})
		}
	default:
		named := firstOf(input, "command", "url", "query", "pattern", "prompt", "name", "dir_path", "path", "title")
		a.Target = cmp.Or(named, input.Raw)
	}
	onFile := a.Class == vault.ToolRead || a.Class == vault.ToolEdit
	if onFile && a.Target != "" {
		a.Files = []string{a.Target}
	}
	return a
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

func taskStatus(todo gjson.Result) string {
	switch todo.Get("status").Str {
	case "in_progress":
		return "doing"
	case "completed", "cancelled":
		return "done"
	}
	return "open"
}

// firstOf returns the first of some fields that is not empty.
func firstOf(input gjson.Result, paths ...string) string {
	for _, path := range paths {
		if value := input.Get(path).String(); value != "" {
			return value
		}
	}
	return ""
}
