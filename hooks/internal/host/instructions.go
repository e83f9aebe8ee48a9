package host

// Instructions describes the files that a host loads by itself in one checkout.
// Its paths are absolute, and need not exist.
type Instructions struct {
	// InFolder lists the files that the host loads for one folder of the checkout.
	InFolder func(dir string) []InstructionFile
	// Outside lists the files that it loads from beyond the checkout.
	Outside []InstructionFile
	// Imports lists the paths that a file's content pulls in. It is nil for a
	// host without imports.
	Imports func(path, content string) []string
	// ImportDepth is how many imports in a row the host follows.
	ImportDepth int
}

// InstructionFile is a file that a host loads by itself.
type InstructionFile struct {
	// Path is absolute.
	Path string
	// Kind is "project", "local" or "rule" inside the checkout, and "user" or
	// "memory" outside it. An imported file has the kind of its importer.
	Kind string
	// Nested is true for a file that is loaded only once the agent works in a subfolder.
	Nested bool
	// ImportedBy is the path of the file that pulls this one in, if one does.
	ImportedBy string
}

// The kinds of instruction file.
const (
	ProjectFile = "project"
	// LocalFile is one person's own, and is not meant to be committed.
	LocalFile = "local"
	RuleFile  = "rule"
	UserFile  = "user"
	// MemoryFile is a note that the host wrote itself.
	MemoryFile = "memory"
)
