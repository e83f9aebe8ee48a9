package diff

import (
	"fmt"
	"slices"
	"strings"

	"kedge/internal/redact"
	"kedge/internal/text"
)

const (
	contextLines = 3
	// A long change is cut into hunks of about this many bytes, so that part of it can be chosen.
	hunkBytes = 700
	lineChars = 240
)

// Redact masks the secrets in the lines as they are shown. Each version is
// redacted whole, since a line in the middle of a private key looks harmless alone.
func (f *File) Redact(redactor *redact.Redactor) {
	old := keySet(redactor.Text(f.before))
	now := keySet(redactor.Text(f.after))
	for i, line := range f.Lines {
		safe := now
		if line.Sign == Removed {
			safe = old
		}
		shown := text.Clean(line.Text)
		if !safe[text.Line(shown)] {
			shown = redactor.Text(shown)
		}
		if !safe[text.Line(shown)] {
			shown = redact.Masked
		}
		f.Lines[i].Text = strings.ReplaceAll(shown, "\n", " ")
	}
}

func keySet(content string) map[string]bool {
	set := map[string]bool{}
	for line := range strings.Lines(content) {
		set[text.Line(line)] = true
	}
	return set
}

// Hunk is some changed lines of a file, and those around them.
type Hunk struct {
	File  *File
	Lines []Line
}

// Hunks returns the file's changes in order.
func (f *File) Hunks() (hunks []Hunk) {
	isChanged := func(line Line) bool { return line.Sign != Same }
	var open []Line
	size := 0
	finish := func() {
		if slices.ContainsFunc(open, isChanged) {
			hunks = append(hunks, Hunk{f, open})
		}
		open = nil
		size = 0
	}
	for i, line := range f.Lines {
		near := f.Lines[max(0, i-contextLines):min(len(f.Lines), i+contextLines+1)]
		if !slices.ContainsFunc(near, isChanged) {
			finish()
			continue
		}
		line.Text = text.Clip(line.Text, lineChars)
		if size+len(line.Text) > hunkBytes {
			finish()
		}
		open = append(open, line)
		size += len(line.Text) + len("+\n")
	}
	finish()
	return hunks
}

// String is the hunk as in a patch, under a line that names its file.
func (h Hunk) String() string {
	name := h.File.Path()
	switch {
	case h.File.Was == "":
		name += " (new)"
	case h.File.Name == "":
		name += " (deleted)"
	case h.File.Was != h.File.Name:
		name += " (was " + h.File.Was + ")"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "@@ %s, line %d\n", text.Line(name), h.Lines[0].Number)
	for _, line := range h.Lines {
		out.WriteString(string(line.Sign) + line.Text + "\n")
	}
	return out.String()
}
