// Package instruction has the types that describe instruction files, which are
// the files that a coding agent loads by itself, and what is outdated in them.
package instruction

import (
	"fmt"
	"strings"

	"kedge/internal/git"
	"kedge/internal/ident"
)

// File is a file that a host loads by itself.
type File struct {
	// Path is absolute.
	Path string
	// Kind is "project", "local", "rule" or "other" inside the checkout, and "user"
	// or "memory" outside it. An imported file has the kind of its importer.
	Kind string
	// Nested is true for a file that is loaded only once the agent works in a subfolder.
	Nested bool
	// ImportedBy is the path of the file that pulls this one in, if one does.
	ImportedBy string
	// InLoop is true for a file whose imports lead back to it.
	InLoop bool
}

// UserKind is the kind of a file that applies to every project.
const UserKind = "user"

// Options say how instruction files are checked.
type Options struct {
	// Register allows adding the project to the vault, if a line that is not
	// committed has a citation to remember.
	Register bool
	// Since, if set, is a commit. What was already outdated there is left out.
	Since string
}

// Finding is something that a line names, and that is gone or has changed.
type Finding struct {
	// ID is that of the line, so the findings of one line share it.
	ID string `json:"id"`
	// File is as NameOf gives it.
	File  string `json:"file"`
	Line  int    `json:"line"`
	Name  string `json:"name"`
	Found string `json:"found"`
	// CitedFile and CitedLine are where the thing named is. Was and Now are set if its value has changed.
	CitedFile string `json:"-"`
	CitedLine int    `json:"-"`
	Was       string `json:"-"`
	Now       string `json:"-"`
}

// Place is FILE:LINE.
func (f Finding) Place() string { return fmt.Sprintf("%s:%d", f.File, f.Line) }

// Report is the outcome of checking instruction files.
type Report struct {
	// Files counts the files that were checked.
	Files    int
	Findings []Finding
	// Dismissed are the findings that a person has dismissed.
	Dismissed []Finding
	// Remarks say what kept the check from being complete.
	Remarks []string
}

// CountLines counts the lines that some findings are about.
func CountLines(findings []Finding) int {
	places := map[string]bool{}
	for _, finding := range findings {
		places[finding.Place()] = true
	}
	return len(places)
}

// NameOf is the name under which a file is reported: its links are followed, and
// it is relative to the checkout if it is inside, and absolute if not.
func NameOf(checkout git.Checkout, path string) string {
	resolved := git.Resolve(path)
	if name, inside := checkout.Relative(resolved); inside {
		return name
	}
	return resolved
}

// LineID stands for a line without giving its words away. It stays the same when
// the line moves within its file or its white space changes.
func LineID(name, line string) string {
	return ident.Of("instruction", name, strings.Join(strings.Fields(line), ""))
}
