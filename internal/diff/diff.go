// Package diff compares two versions of a file by lines, and finds a quote among
// the lines that changed. Blank lines and the amount of white space do not count,
// so re-indenting is no change.
package diff

import (
	"slices"
	"strings"

	"kedge/internal/ident"
	"kedge/internal/text"
)

// Sign says what happened to a line.
type Sign string

// The signs, as a patch writes them.
const (
	Same    Sign = " "
	Added   Sign = "+"
	Removed Sign = "-"
)

// Line is a line of either version, or of both.
type Line struct {
	Sign Sign
	// Text is the line as it may be shown.
	Text string
	// Number counts from 1, in the old version for a removed line and otherwise in the new.
	Number int
	// Edit names the run of changed lines that it is part of. The same change
	// has the same name whatever else happens to the file.
	Edit string

	// key is the line with single spaces, and index its place among its version's keys.
	key   string
	index int
}

// File is the comparison of a file's two versions.
type File struct {
	// Was and Name are its names then and now. One is empty for a new or a deleted file.
	Was, Name string
	Lines     []Line

	before, after string
}

// Compare returns every line of both versions, in the order of a patch.
func Compare(was, name, before, after string) *File {
	f := &File{Was: was, Name: name, before: before, after: after}
	old := split(before, Removed)
	now := split(after, Added)
	var done pair
	for _, match := range common(keysOf(old), keysOf(now)) {
		f.addEdit(old[done.old:match.old], now[done.now:match.now])
		same := now[match.now]
		same.Sign = Same
		f.Lines = append(f.Lines, same)
		done = pair{match.old + 1, match.now + 1}
	}
	f.addEdit(old[done.old:], now[done.now:])
	return f
}

func split(content string, sign Sign) (lines []Line) {
	number := 0
	for line := range strings.Lines(content) {
		number++
		key := text.Line(line)
		if key != "" {
			shown := strings.TrimRight(line, " \t\r\n")
			lines = append(lines, Line{Sign: sign, Text: shown, Number: number, key: key, index: len(lines)})
		}
	}
	return lines
}

func keysOf(lines []Line) []string {
	keys := make([]string, len(lines))
	for i, line := range lines {
		keys[i] = line.key
	}
	return keys
}

func (f *File) addEdit(removed, added []Line) {
	if len(removed)+len(added) == 0 {
		return
	}
	// The line above tells apart the same change made in two places.
	above := ""
	if len(f.Lines) > 0 {
		above = f.Lines[len(f.Lines)-1].key
	}
	edit := ident.Of(f.Was, above, strings.Join(keysOf(removed), "\n"), strings.Join(keysOf(added), "\n"))
	for _, line := range slices.Concat(removed, added) {
		line.Edit = edit
		f.Lines = append(f.Lines, line)
	}
}

// Path is the file's name now, or its last name if it is deleted.
func (f *File) Path() string {
	if f.Name == "" {
		return f.Was
	}
	return f.Name
}

// Edits names the runs of changed lines.
func (f *File) Edits() (edits []string) {
	for _, line := range f.Lines {
		if line.Sign != Same {
			edits = append(edits, line.Edit)
		}
	}
	return slices.Compact(edits)
}

// Accept returns the comparison as if some edits had been in the old version too.
func (f *File) Accept(accepted func(edit string) bool) *File {
	rest := *f
	rest.Lines = nil
	for _, line := range f.Lines {
		if line.Sign != Same && accepted(line.Edit) {
			if line.Sign == Removed {
				continue
			}
			line.Sign = Same
			line.Edit = ""
		}
		rest.Lines = append(rest.Lines, line)
	}
	return &rest
}

// Extent returns how many lines have changed, and how many the longer version has.
func (f *File) Extent() (changed, total int) {
	count := map[Sign]int{}
	for _, line := range f.Lines {
		count[line.Sign]++
	}
	changed = max(count[Added], count[Removed])
	return changed, changed + count[Same]
}
