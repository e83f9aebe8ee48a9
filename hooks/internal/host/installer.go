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
	// in one project or, if that is empty, in all. Its File is the same for each.
	Server(project, command string) Server
	// Skills returns the folder that skills are installed in, and files that
	// hold skills/NAME/SKILL.md for each.
	Skills() (dir string, files fs.FS)
}

// Event is one of a host's hook events.
type Event struct {
	// Name is the host's own name for it, and Means the event that kedge takes it for.
	Name, Means string
	// Since is the first version of the client that is known to accept it.
	Since string
	// Timeout is in the host's own unit.
	Timeout int
}

// Settings says how a host reads its settings files.
type Settings struct {
	// Strict is true if the host ignores a file with comments or trailing commas.
	Strict bool
	// AssumedVersion stands in for a client that does not tell its version.
	AssumedVersion string
	// AllowRules, added to the list at AllowKey, permit kedge's read-only commands.
	AllowKey, AllowRules []string
	// Blocker names the setting that keeps hooks from running, or returns "".
	Blocker func(Lookup) string
	// HasPlugin reports whether kedge's plugin is enabled.
	HasPlugin func(Lookup) bool
}

// Lookup returns the value at a key of one settings file as Go data, or nil.
type Lookup func(key ...string) any

// Server is the value to put at a key of a file.
type Server struct {
	File  string
	Key   []string
	Value any
}
