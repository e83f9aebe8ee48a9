package vault

import (
	"slices"

	"kedge/internal/text"
)

// ToolClass says what a tool does, whatever its host calls it.
type ToolClass string

// The classes. Most tools have none.
const (
	ToolShell ToolClass = "shell"
	ToolEdit  ToolClass = "edit"
	ToolRead  ToolClass = "read"
)

// ClassOf returns the class of the tool that one of the anchor's entries calls, or "".
func (a *Anchor) ClassOf(e Entry) ToolClass {
	for _, class := range []ToolClass{ToolShell, ToolEdit, ToolRead} {
		if slices.Contains(a.ToolClasses[class], e.Tool) {
			return class
		}
	}
	return classByName(e.Tool)
}

// classByName is for anchors that were filed without classes. All of those are
// Claude Code's.
func classByName(tool string) ToolClass {
	switch {
	case tool == "Bash":
		return ToolShell
	case tool == "Read":
		return ToolRead
	case text.ContainsAny(tool, "Edit", "Write"):
		return ToolEdit
	}
	return ""
}
