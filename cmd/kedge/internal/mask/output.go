package mask

import (
	"cmp"
	"slices"

	"kedge/internal/lazy"
)

var (
	noteNames = lazy.Regexp(`(?:\bhandovers[/\\][^\s/\\"]+[/\\])?[^\s/\\"]+\.md\b`)
	ids       = lazy.Regexp(`\b` + idPattern + `\b`)
)

// Output masks text that is about to be shown, and the names of notes' files in it.
// A match that is only a part of an id is left, so that the id can still be used.
func (m *Mask) Output(s string) string {
	if m == nil {
		return s
	}
	found := m.inText(s)
	if len(found) > 0 {
		for _, id := range ids().FindAllStringIndex(s, -1) {
			found = slices.DeleteFunc(found, func(at span) bool {
				return id[0] <= at[0] && at[1] <= id[1] && !slices.Equal(at, id) && IsID(s[id[0]:id[1]])
			})
		}
	}
	return noteNames().ReplaceAllStringFunc(replace(s, found, m.mark), m.Name)
}

// JSON is Output for valid JSON.
func (m *Mask) JSON(data []byte) []byte {
	if m == nil {
		return data
	}
	return Strings(data, func(within Object, key, value string) string {
		switch {
		case Fixed(key, value):
			return value
		case key == "path":
			return m.NotePath(value, cmp.Or(within["claim"], within["name"]))
		}
		return m.Output(value)
	})
}
