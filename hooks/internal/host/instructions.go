package host

import "kedge/internal/instruction"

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
type InstructionFile = instruction.File

// The kinds of instruction file.
const (
	ProjectFile = "project"
	// LocalFile is one person's own, and is not meant to be committed.
	LocalFile = "local"
	RuleFile  = "rule"
	UserFile  = instruction.UserKind
	// MemoryFile is a note that the host wrote itself.
	MemoryFile = "memory"
)
