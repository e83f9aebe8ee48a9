package host

import (
	"time"

	"github.com/tidwall/gjson"

	"kedge/vault"
)

// State is what a host remembers from one line of a transcript to the next, such
// as a folder that only the first line names. Capture saves it with the offset,
// unredacted, so it must hold none of the conversation's words.
type State map[string]string

// NoParent is the Parent of a record that says it has none.
const NoParent = "null"

// Record is one step of a conversation.
type Record struct {
	// ID and Session are safe as file names.
	ID, Session string
	// Parent is the record that this one follows, or empty if that is unknown.
	// A second prompt with the same parent means that the user rewound.
	Parent string
	Agent  string
	// Sidechain is true inside a subagent.
	Sidechain   bool
	Time        time.Time
	Dir, Branch string
	// Conversation is true for the user's and the model's records.
	Conversation bool
	// Boundary is true where the context was compacted.
	Boundary bool
	// StartsTurn is true for a prompt without words, such as a bare command that the model is to carry out.
	StartsTurn bool
	// RewoundTo is the id of a prompt that was taken back, with all after it.
	RewoundTo string
	Parts     []Part
}

// Kind says what a part of a record is.
type Kind int

// The kinds. Package transcript has released the same values, so add new ones at the end.
const (
	// Prompt is what the user typed, or in a subagent what its parent asked.
	Prompt Kind = iota
	Text
	Thinking
	Call
	Result
	Summary
	// Report is a background agent's answer or, with From, another agent's message.
	Report
	// Enqueued is a prompt typed during a turn. It is then Dequeued as a prompt
	// of its own, Absorbed into the running turn, or Withdrawn to the editor.
	Enqueued
	Dequeued
	Absorbed
	Withdrawn
	// Interjected is the text of an absorbed prompt, where the client repeats it.
	Interjected
)

// Part is one block of a record.
type Part struct {
	Kind Kind
	Text string
	// From is vault.RoleReport or RoleBrief for another agent's words that came
	// the way the user's do, as a prompt or through the queue.
	From vault.Role
	// CallID ties a Result to its Call.
	CallID string
	Tool   string
	// Input is a Call's input or a Result's content, which only the host can read.
	// It is left as JSON because most of a transcript is output that nothing needs.
	Input  gjson.Result
	Failed bool

	// StartsPlan marks a Prompt with which the client starts work on Plan.
	StartsPlan bool
	Plan       string
	// Warmup marks the start of a turn that the client runs for its own purposes.
	Warmup bool
}

// Action is what a tool call is aimed at.
type Action struct {
	// Class is empty for a tool that is no shell, edit or read.
	Class vault.ToolClass
	// Target is a command, a path, an address or a query.
	Target string
	// Files are those that the call reads or edits. The first is its target.
	Files []string
	// Searched is the file or folder that a search looks in.
	Searched string
	// Asked is what the call asks the person: each question, with its options as a numbered list.
	Asked string
	// Old and New are the two sides of an edit.
	Old, New string
	Plan     string
	// Brief is what a subagent is asked to do.
	Brief string
	Tasks []Task
}

// Task is an item of the agent's task list, or a change to one.
type Task struct{ ID, Title, Status string }

// Outcome is how a tool call ended.
type Outcome struct {
	// Status is vault.Succeeded, Failed, FailedQuietly or Refused.
	Status string
	// Output is set for a failure.
	Output string
	// Said is the user's answer to a question, or their reason for refusing.
	Said string
	// Report is a subagent's answer.
	Report string
	// Task is the id of the task that the call created, if it was such a call.
	Task string
}
