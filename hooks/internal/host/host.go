// Package host says what kedge needs from a coding agent that runs its hooks.
//
// A host is one package that implements Host and Installer, and one row in
// package hosts. No other code names a host's tools, files or variables.
// kedge-capture links every host, so a host's package imports no parser, editor
// or client, and does no work when it is loaded.
package host

import (
	"github.com/tidwall/gjson"

	"kedge/internal/git"
)

// Host translates between one coding agent and kedge's own terms.
type Host interface {
	Profile() Profile
	Hooks
	Transcripts
	Files
}

// Hooks is how a host talks to the programs that it starts.
type Hooks interface {
	// Decode reads a hook's input, which is one JSON object.
	Decode(raw string) Payload
	// Encode returns what a hook prints. It is empty for an event on which any
	// output would change the session.
	Encode(event string, reply Reply) []byte
	// DecodeReply is the inverse of Encode, for a hook that runs another.
	DecodeReply(printed []byte) Reply
	// Caller says what this process's environment, and the metadata of an MCP
	// call if there is one, reveal of the session that started it.
	Caller(meta map[string]any) Caller
}

// Transcripts reads what a host has written about a session.
type Transcripts interface {
	// Parse returns the records on a line, and why any of the line was skipped.
	// It leaves out what the client or a hook added to the conversation.
	Parse(line string, state State) ([]Record, error)
	// Action reads the input of a tool call.
	Action(tool string, input gjson.Result) Action
	// Outcome reads the result of a call that had the given tool and target.
	Outcome(tool, target string, result Part) Outcome
	// ErrorLines picks what went wrong from the output of a failed call.
	ErrorLines(output string) []string
}

// Files finds a host's files.
type Files interface {
	// Owns reports whether a transcript is this host's.
	Owns(transcript string) bool
	// SessionOf names the session of a transcript that begins with a record.
	SessionOf(transcript string, first Record) string
	// StartedIn is the folder that a session began in, or "" if that is not known.
	// A host that tells a command no session is asked with "".
	StartedIn(session string) string
	// Subagent is the transcript of one subagent of a session. It need not exist yet.
	Subagent(transcript, agent string) string
	// Parent is the transcript of the session that a subagent's belongs to, or "" for any other.
	Parent(transcript string) string
	// Subagents lists the transcripts of a session's subagents.
	Subagents(transcript string) []string
	// Histories lists all past sessions, also of folders that are gone. Where a host
	// cannot tell the folder for sure, it may assume root, unless that is empty.
	Histories(root string) []History
	// Instructions describes the files that the host loads by itself in a checkout.
	Instructions(checkout git.Checkout) Instructions
}

// Profile has the names by which the rest of kedge refers to a host.
type Profile struct {
	// Name is the short name, Title the one for people, and Command the client's program.
	Name, Title, Command string
	// Variables locate the host's files, so the watcher must inherit them.
	Variables []string
	// KeyVariable holds an API key that the client uses in place of a login.
	KeyVariable string

	// Histories is the folder of past sessions. TranscriptHint tells a person
	// which files in it are transcripts.
	Histories, TranscriptHint string
	// OlderTranscripts is a pattern for the names of those that do not end in .jsonl.
	OlderTranscripts string
	// ScratchFolders name the folders among transcripts that hold nothing to import.
	ScratchFolders []string
	// ScratchFiles name the files there that look like transcripts and are none.
	ScratchFiles []string
	// MainInstructions are a project's chief instruction files, from its root.
	// The first is the usual one.
	MainInstructions []string
	// MemoryFolder and MemoryIndex name the folder and the main file of the
	// notes that the host keeps by itself, if it does.
	MemoryFolder, MemoryIndex string
	// ContextBytes is the most that a hook may tell the model, if the host counts bytes.
	ContextBytes int

	// ThinkingSetting is the setting that puts the model's reasoning in transcripts.
	ThinkingSetting string
	// AddServer and RemovePlugin are the command lines with which a person
	// registers kedge's MCP server and removes kedge's plugin.
	AddServer, RemovePlugin string
}

// Caller is what a command or an MCP call can know of the session that runs it.
type Caller struct {
	// Agent is true when an agent, and not a person, started this process.
	Agent bool
	// Session may be stale after the user clears the context.
	Session string
	// CallID is the id of the tool call, which will appear in the right transcript.
	CallID string
	// Dir is the project's folder, if the host names it.
	Dir string
}

// History is a transcript or a folder of them, and the folder where its sessions ran.
type History struct{ Path, Dir string }
