package transcript

import (
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/claude"
	"kedge/hooks/internal/host"
	"kedge/vault"
)

// Kind says what a part of a record is.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
type Kind int

// The kinds.
const (
	// Prompt is what the user typed, or in a subagent what its parent asked.
	Prompt   = Kind(host.Prompt)
	Text     = Kind(host.Text)
	Thinking = Kind(host.Thinking)
	Call     = Kind(host.Call)
	Result   = Kind(host.Result)
	Summary  = Kind(host.Summary)
	// Report is a background agent's answer.
	Report = Kind(host.Report)
	// Enqueued is a prompt typed during a turn. It is then Dequeued as a prompt
	// of its own, Absorbed into the running turn, or Withdrawn to the editor.
	Enqueued  = Kind(host.Enqueued)
	Dequeued  = Kind(host.Dequeued)
	Absorbed  = Kind(host.Absorbed)
	Withdrawn = Kind(host.Withdrawn)
	// Interjected is the text of an absorbed prompt, where the client repeats it.
	Interjected = Kind(host.Interjected)
)

// Part is one block of a record.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
type Part struct {
	Kind Kind
	Text string
	// CallID ties a Result to its Call.
	CallID string
	Tool   string
	Input  gjson.Result
	Failed bool
}

// Output is the text of a Result.
func (p Part) Output() string { return claude.Output(host.Part{Text: p.Text, Input: p.Input}) }

// Record is one JSON object of a transcript.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
type Record struct {
	// ID and Session are safe as file names.
	ID, Session string
	// Parent is "null" for a record that says it has none.
	Parent      string
	Agent       string
	Sidechain   bool
	Time        time.Time
	Dir, Branch string
	// Conversation is true for the user's and the model's records.
	Conversation bool
	// Boundary is true where the context was compacted.
	Boundary bool
	Parts    []Part
}

func recordOf(r host.Record) Record {
	record := Record{
		ID: r.ID, Session: r.Session, Parent: r.Parent, Agent: r.Agent, Sidechain: r.Sidechain,
		Time: r.Time, Dir: r.Dir, Branch: r.Branch, Conversation: r.Conversation, Boundary: r.Boundary,
	}
	for _, p := range r.Parts {
		part := Part{Kind: Kind(p.Kind), Text: p.Text, CallID: p.CallID, Tool: p.Tool, Input: p.Input, Failed: p.Failed}
		// This package's queue records hold only what the user typed.
		if p.From != "" && p.Kind != host.Report {
			part.Text = ""
		}
		record.Parts = append(record.Parts, part)
	}
	return record
}

// Parse returns the records on a line, which is nearly always one, and why any
// of the line had to be skipped.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func Parse(line string) (records []Record, err error) {
	parsed, err := claude.Host{}.Parse(line, nil)
	for _, record := range parsed {
		records = append(records, recordOf(record))
	}
	return records, err
}

// Sniff returns the first record of a conversation in a file, which is empty if
// the session never began, or says why the file is no transcript.
//
// Deprecated: It knows only Claude Code. Use capture.TargetOf.
func Sniff(path string) (Record, error) {
	first, err := host.Sniff(claude.Host{}, path)
	return recordOf(first), err
}

// Action is what a tool call is aimed at.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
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
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
type Task struct{ ID, Title, Status string }

// ActionOf reads the input of a tool call.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func ActionOf(tool string, input gjson.Result) Action {
	a := claude.Host{}.Action(tool, input)
	action := Action{
		Target: a.Target, Old: a.Old, New: a.New, Edits: a.Class == vault.ToolEdit, Plan: a.Plan, Brief: a.Brief,
	}
	if len(a.Files) > 0 {
		action.File = a.Files[0]
	}
	for _, task := range a.Tasks {
		action.Tasks = append(action.Tasks, Task(task))
	}
	return action
}

// Typed returns what the user typed of a prompt, which is empty if a machine made it.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func Typed(prompt string) string { return claude.Typed(prompt) }

// CreatedTask returns the id in the result of a call that created a task.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func CreatedTask(output string) string { return claude.CreatedTask(output) }

// Refusal reports whether a failed result is the user's refusal, and what they said.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func Refusal(output string) (said string, refused bool) { return claude.Refusal(output) }

// Answers returns what the user answered, if output is the result of a question.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func Answers(tool, output string) string { return claude.Answers(tool, output) }

// AgentReport returns a subagent's answer, if output is one.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func AgentReport(tool, output string) string { return claude.AgentReport(tool, output) }

// Inert is true for a tool whose successful output is never needed.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func Inert(tool string) bool { return claude.Inert(tool) }

// QuietFailure reports whether a call that claims success printed an error.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func QuietFailure(tool, target, output string) bool { return claude.QuietFailure(tool, target, output) }

// ErrorLines picks the lines of a failed call's output that say what went wrong.
//
// Deprecated: It knows only Claude Code. Use capture.Reader.
func ErrorLines(output string) []string { return claude.Host{}.ErrorLines(output) }
