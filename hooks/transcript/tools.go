package transcript

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/internal/text"
)

// Action is what a tool call is aimed at, in terms that need no knowledge of the host.
type Action struct {
	// Target is a command, a path, an address or a query.
	Target string
	// File is set for a call that reads or edits one file.
	File string
	// Old and New are the two sides of an edit.
	Old, New string
	Edits    bool
	Plan     string
	// Brief is what a subagent is asked to do.
	Brief string
	Tasks []Task
}

// Task is an item of the agent's task list, or a change to one.
type Task struct{ ID, Title, Status string }

var taskStatus = map[string]string{"pending": "open", "in_progress": "doing", "completed": "done", "deleted": "done"}

// ActionOf reads the input of a tool call.
func ActionOf(tool string, input gjson.Result) (a Action) {
	get := func(paths ...string) string {
		for _, path := range paths {
			if value := input.Get(path).String(); value != "" {
				return value
			}
		}
		return ""
	}
	switch tool {
	case "Read":
		a.File = get("file_path")
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		a.File, a.Edits = get("file_path", "notebook_path"), true
		a.Old, a.New = get("old_string", "edits.0.old_string"), get("new_string", "edits.0.new_string", "content", "new_source")
	case "ExitPlanMode":
		a.Plan = get("plan")
	case "Task", "Agent":
		a.Target, a.Brief = get("description"), get("prompt")
	case "AskUserQuestion":
		for _, question := range input.Get("questions").Array() {
			a.Target += question.Get("question").Str + " " + question.Get("options.#.label").Raw + " "
		}
	case "TodoWrite":
		for _, todo := range input.Get("todos").Array() {
			a.Tasks = append(a.Tasks, Task{Title: todo.Get("content").Str, Status: cmp.Or(taskStatus[todo.Get("status").Str], "open")})
		}
	case "TaskCreate":
		a.Tasks = []Task{{Title: get("subject"), Status: "open"}}
	case "TaskUpdate":
		a.Tasks = []Task{{ID: get("taskId"), Status: taskStatus[get("status")]}}
	default:
		a.Target = cmp.Or(get("command", "url", "query", "pattern", "skill", "description", "path", "title"), input.Raw)
	}
	a.Target = cmp.Or(a.File, a.Target)
	return a
}

// CreatedTask returns the id in the result of a call that created a task.
func CreatedTask(output string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(output, "Task #"), " ")
	return id
}

// Refusal reports whether a failed result is the user's refusal, and what they said.
func Refusal(output string) (said string, refused bool) {
	if !text.HasAnyPrefix(output, "The user doesn't want", "[Request interrupted", "User rejected", "Permission for this tool use was denied") {
		return "", false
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
	if lead, answers, found := strings.Cut(output, ": "); found && strings.Contains(lead, "answered") {
		output = answers
	}
	output, _, _ = strings.Cut(output, " You can now continue with")
	return output
}

// AgentReport returns a subagent's answer, if output is one.
func AgentReport(tool, output string) string {
	if tool != "Task" && tool != "Agent" || strings.HasPrefix(output, "Async agent launched") {
		return ""
	}
	output, _, _ = strings.Cut(without(output, "usage"), "\nagentId: ")
	return strings.TrimSpace(output)
}

// Inert is true for a tool whose successful output is never needed.
func Inert(tool string) bool {
	return !text.HasAnyPrefix(tool, "Bash", "PowerShell", "WebFetch", "mcp__", "AskUserQuestion", "Task", "Agent") || strings.Contains(tool, "kedge")
}
