package mask

import (
	"path/filepath"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/text"
)

const idPattern = `[0-9a-hjkmnp-tv-z]{12}`

var (
	wholeID = lazy.Regexp(`^` + idPattern + `$`)
	// noteEnding follows the words in the name of a note's file.
	noteEnding = lazy.Regexp(`(?:(?:^|-)` + idPattern + `)?\.md$`)
)

// IsID reports whether s has the shape of one of kedge's ids. Digits alone are more likely a number.
func IsID(s string) bool { return wholeID().MatchString(s) && strings.Trim(s, "0123456789") != "" }

// Name masks the name of a file or folder. A note's id and extension stay.
func (m *Mask) Name(name string) string {
	if m == nil {
		return name
	}
	ending := noteEnding().FindString(name)
	words := strings.TrimSuffix(name, ending)
	word := text.Slug(m.mark)
	// The mark may itself fit a pattern, and stays as it is.
	parts := strings.Split(words, word)
	for i, part := range parts {
		parts[i] = replace(part, m.inName(part), word)
	}
	return strings.Join(parts, word) + ending
}

// NoteName is Name for the file of a note whose title has been masked. A name that was
// made from the title is made again, since it may hold a part of a match that no pattern finds.
func (m *Mask) NoteName(name, title string) string {
	if m == nil {
		return name
	}
	ending := noteEnding().FindString(name)
	remade := text.Slug(title) + ending
	if name == remade || strings.HasPrefix(ending, "-") && strings.Contains(title, m.mark) {
		return remade
	}
	return m.Name(name)
}

// NotePath is NoteName for a whole path.
func (m *Mask) NotePath(path, title string) string {
	dir, name := filepath.Split(path)
	return m.Output(dir) + m.NoteName(name, title)
}
