package diff

import "kedge/internal/ident"

// A line that only moved is told by at most this many lines that end in it.
const maxSpan = 4

// Mark tells whether a version of a file has one change, without the change's text.
type Mark struct {
	Sign Sign `json:"sign"`
	// Hash is of Span lines that end in the changed one, and Before is how often
	// the old version had them.
	Hash   string `json:"hash"`
	Span   int    `json:"span"`
	Before int    `json:"before"`
}

// Mark returns the mark of a changed line. There is none if the line and those
// above it are as common in one version as in the other.
func (f *File) Mark(line Line) (Mark, bool) {
	old := keysOf(split(f.before, Removed))
	own := old
	if line.Sign == Added {
		own = keysOf(split(f.after, Added))
	}
	end := line.index + 1
	for span := 1; span <= min(maxSpan, end); span++ {
		mark := Mark{Sign: line.Sign, Hash: ident.Of(own[end-span : end]...), Span: span}
		mark.Before = len(mark.places(f.before))
		if _, stands := mark.In(f.after); stands {
			return mark, true
		}
	}
	return Mark{}, false
}

// In reports whether content has the change, and for an added line where.
func (m Mark) In(content string) (line int, stands bool) {
	places := m.places(content)
	if m.Sign == Removed {
		return 0, len(places) < m.Before
	}
	if len(places) == 0 || len(places) <= m.Before {
		return 0, false
	}
	return places[0], true
}

// places returns the numbers of the lines that the mark is of.
func (m Mark) places(content string) (numbers []int) {
	lines := split(content, Same)
	keys := keysOf(lines)
	for end := m.Span; m.Span > 0 && end <= len(keys); end++ {
		if ident.Of(keys[end-m.Span:end]...) == m.Hash {
			numbers = append(numbers, lines[end-1].Number)
		}
	}
	return numbers
}
