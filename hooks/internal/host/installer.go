package host

import "io/fs"

// Installer describes how kedge is registered with a host. It only describes:
// package install edits the files, so kedge-capture links no editor.
type Installer interface {
	// SettingsFiles lists the JSON files from which the host takes a project's
	// hooks. The user's comes first, and the project's local one last.
	SettingsFiles(project string) []string
	// Events lists the events to register.
	Events() []Event
	// Settings says how the host reads those files.
	Settings() Settings
	// Server is the entry that makes the host run command as kedge's MCP server,
	// in one project or, if that is empty, in all.
	Server(project, command string) Server
	// Skills returns the folder that skills are installed in, and files that
	// hold skills/NAME/SKILL.md for each.
	Skills() (dir string, files fs.FS)
}

// Event is one of a host's hook events.
type Event struct {
	// Name is the host's own name for it, and Means the event that kedge takes it for.
	Name, Means string
	// Since is the first version of the client that is known to accept it. Empty means all do.
	Since string
	// Matcher, if set, narrows the occasions on which the host runs the hook.
	Matcher string
	// Timeout is in the host's own unit.
	Timeout int
}

// Settings says how a host reads its settings files.
type Settings struct {
	// Strict is true if the host ignores a file with comments or trailing commas.
	Strict bool
	// AssumedVersion stands in for a client that does not tell its version.
	AssumedVersion string
	// FailureBlocks is true if a hook that cannot even start may block the session.
	FailureBlocks bool
	// LocalIsShared is true if the project's settings file is one that a team may commit.
	LocalIsShared bool
	// Thinking is the setting that puts the model's reasoning in transcripts, if one is needed.
	Thinking Setting
	// AllowRules, added to the list at AllowKey, permit kedge's read-only commands.
	AllowKey, AllowRules []string
	// Blocker names the setting that keeps hooks from running, or returns "".
	Blocker func(Lookup) string
	// HasPlugin reports whether kedge's plugin is enabled.
	HasPlugin func(Lookup) bool
	// WhenSilent says what keeps the host from running hooks that are installed.
	WhenSilent string
	// Trust is set if the host runs only the hooks that its user has approved.
	Trust *Trust
}

// Setting is a value for a top-level key, in the settings file unless File names a TOML file.
type Setting struct {
	File, Key string
	Value     any
}

// Trust says how to learn whether the user has approved a hook. kedge never approves one.
type Trust struct {
	// Advice tells the user how to approve.
	Advice string
	// File is the TOML file of approvals, and Recorded reports whether it has one for a
	// handler. The handler may have changed since, which only the client can tell.
	File     string
	Recorded func(Lookup, Handler) bool
	// Args make the client answer each line of Requests with a line of JSON that has an id.
	Args     []string
	Requests func(project string) []string
	// Verdicts reads the last answer: whether the hook with each command line will run.
	Verdicts func(answer string) []Verdict
}

// Handler is the place of one hook in a settings file.
type Handler struct {
	File, Event  string
	Group, Index int
}

// Verdict says whether the host will run a hook.
type Verdict struct {
	Command string
	Runs    bool
}

// Lookup returns the value at a key of one settings file as Go data, or nil.
type Lookup func(key ...string) any

// Server is the entry to put at a key of a JSON or TOML file.
type Server struct {
	File string
	Key  []string
	// Value has the fields that are kedge's to set. Defaults are added where they are
	// missing, and so is Allowed if the user lets the agent use kedge without asking.
	Value, Defaults, Allowed map[string]any
}
