package claude

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/text"
	"kedge/vault"
)

// Action implements host.Transcripts.
func (Host) Action(tool string, input gjson.Result) host.Action {
	a := host.Action{Searched: input.Get("path").Str}
	switch tool {
	case "Bash":
		a.Class = vault.ToolShell
		a.Target = likelyTarget(input)
	case "Read":
		a.Class = vault.ToolRead
		a.Target = firstOf(input, "file_path")
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		a.Class = vault.ToolEdit
		a.Target = firstOf(input, "file_path", "notebook_path")
		a.Old = firstOf(input, "old_string", "edits.0.old_string")
		a.New = firstOf(input, "new_string", "edits.0.new_string", "content", "new_source")
	case "ExitPlanMode":
		a.Plan = firstOf(input, "plan")
	case "Task", "Agent":
		a.Target = firstOf(input, "description")
		a.Brief = firstOf(input, "prompt")
	case "AskUserQuestion":
		for _, question := range input.Get("questions").Array() {
			a.Target += question.Get("question").Str + " " + question.Get("options.#.label").Raw + " "
			a.Asked += asked(question)
		}
	case "TodoWrite":
		for _, todo := range input.Get("todos").Array() {
			status := cmp.Or(taskStatus(todo.Get("status").Str), "open")
			a.Tasks = append(a.Tasks, host.Task{Title: todo.Get("content").Str, Status: status})
		}
	case "TaskCreate":
		a.Tasks = []host.Task{{Title: firstOf(input, "subject"), Status: "open"}}
	case "TaskUpdate":
		a.Tasks = []host.Task{{ID: firstOf(input, "taskId"), Status: taskStatus(firstOf(input, "status"))}}
	default:
		a.Target = likelyTarget(input)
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
		lines = append(lines, text.Line(fmt.Sprintf("%d. **%s**: %s", i+1, option.Get("label").Str, option.Get("description").Str)))
	}
	return strings.Join(lines, "\n") + "\n\n"
}

// likelyTarget tries the usual names of a tool's main argument, and then takes the whole input.
func likelyTarget(input gjson.Result) string {
	named := firstOf(input, "command", "url", "query", "pattern", "skill", "description", "path", "title")
	return cmp.Or(named, input.Raw)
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

func taskStatus(status string) string {
	switch status {
	case "pending":
		return "open"
	case "in_progress":
		return "doing"
	case "completed", "deleted":
		return "done"
	}
	return ""
}
