package codex

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/text"
	"kedge/vault"
)

// The lines of a patch that name a file.
const (
	updateFile = "*** Update File: "
	addFile    = "*** Add File: "
	deleteFile = "*** Delete File: "
	moveTo     = "*** Move to: "
)

// patchFailure begins the error for a patch that does not apply.
const patchFailure = "apply_patch verification failed"

// editAction lists every file of a patch. Old and New are the lines that it changes in the first.
func editAction(patch string) host.Action {
	a := host.Action{Class: vault.ToolEdit}
	var old, updated strings.Builder
	for i, section := range sections(patch) {
		for line := range strings.Lines(section) {
			switch {
			case text.HasAnyPrefix(line, updateFile, addFile, deleteFile, moveTo):
				_, path, _ := strings.Cut(line, ": ")
				a.Files = append(a.Files, strings.TrimSpace(path))
			case i == 0 && line[0] == '-':
				old.WriteString(line[1:])
			case i == 0 && line[0] == '+':
				updated.WriteString(line[1:])
			}
		}
	}
	if len(a.Files) > 0 {
		a.Target = a.Files[0]
	}
	a.Old = old.String()
	a.New = updated.String()
	return a
}

// sections splits a patch into one for each file.
func sections(patch string) (all []string) {
	start := -1
	at := 0
	for line := range strings.Lines(patch) {
		if text.HasAnyPrefix(line, updateFile, addFile, deleteFile) {
			if start >= 0 {
				all = append(all, patch[start:at])
			}
			start = at
		}
		at += len(line)
	}
	if start >= 0 {
		all = append(all, patch[start:])
	}
	return all
}

// located makes the path on a section's first line absolute.
func located(section, dir string) string {
	header, rest, _ := strings.Cut(section, ": ")
	if dir == "" || strings.HasPrefix(rest, "/") || filepath.IsAbs(rest) {
		return section
	}
	return header + ": " + dir + "/" + rest
}

// sectionsOf spells the changes that the client reports as the sections of a patch.
func sectionsOf(changes gjson.Result) (all []string) {
	for path, change := range changes.ForEach {
		section := updateFile + path.Str + "\n"
		if moved := change.Get("move_path").Str; moved != "" {
			section += moveTo + moved + "\n"
		}
		if change.Get("type").Str == "add" {
			section += "+" + strings.ReplaceAll(change.Get("content").Str, "\n", "\n+")
		}
		all = append(all, section+change.Get("unified_diff").Str)
	}
	return all
}

// failedSection names the file that a patch's error is about, if it names one.
func failedSection(message string) string {
	_, path, found := strings.Cut(message, " lines in ")
	if !found {
		return ""
	}
	return updateFile + strings.TrimSuffix(path, ":")
}
