package diff

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kedge/internal/redact"
	"kedge/internal/text"
)

// The fewest letters and digits in a quote of a whole line, of part of one, and
// of a whole line that the file also has unchanged.
const (
	leastWhole    = 4
	leastPart     = 8
	leastRepeated = 16
)

// The reasons that a quote is refused.
var (
	ErrNotChanged = errors.New("its quote is not among the added or removed lines")
	ErrScrap      = errors.New("its quote is a scrap that could be anywhere")
)

// A line of only these words is in every program.
var commonWords = strings.Fields(`if else elif for while do done end fi then try catch except finally return break continue pass
	func function def fn class const let var import package public private static void new this self
	err error nil null none undefined true false ok`)

// Quoted is a quote that was found in a changed line.
type Quoted struct {
	File *File
	Line Line
	// Words are the quote with single spaces and without its sign.
	Words string
}

// FindQuote finds the changed line that a quote is of. A quote of several lines
// must be in the hunks all through, and one changed line of it counts.
func FindQuote(hunks []Hunk, quote string) (Quoted, error) {
	var best Quoted
	refusal := ErrNotChanged
	for part := range strings.Lines(quote) {
		part = text.Line(part)
		if part == "" {
			continue
		}
		matches := linesWith(hunks, part)
		if len(matches) == 0 {
			return Quoted{}, ErrNotChanged
		}
		for _, match := range matches {
			switch {
			case match.Line.Sign == Same:
			case match.isScrap():
				refusal = ErrScrap
			case best.File == nil:
				best = match
			}
		}
	}
	if best.File == nil {
		return Quoted{}, refusal
	}
	return best, nil
}

// linesWith returns the lines that have some words, which may start with the line's sign.
func linesWith(hunks []Hunk, words string) (found []Quoted) {
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			shown := text.Line(line.Text)
			unsigned := strings.TrimSpace(strings.TrimPrefix(words, string(line.Sign)))
			if strings.Contains(shown, words) {
				found = append(found, Quoted{hunk.File, line, words})
			} else if strings.Contains(shown, unsigned) {
				found = append(found, Quoted{hunk.File, line, unsigned})
			}
		}
	}
	return found
}

// isScrap is true for a quote that does not single out a change.
func (q Quoted) isScrap() bool {
	said := strings.ToLower(strings.ReplaceAll(q.Words, redact.Masked, " "))
	words := strings.FieldsFunc(said, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(commonWords, word) }) {
		return true
	}
	letters := utf8.RuneCountInString(strings.Join(words, ""))
	has := func(line Line) bool { return strings.Contains(text.Line(line.Text), q.Words) }
	if q.Words != text.Line(q.Line.Text) {
		// Part of a line must be the part that changed.
		return letters < leastPart || slices.ContainsFunc(q.File.Lines, func(l Line) bool { return l.Sign != q.Line.Sign && has(l) })
	}
	if slices.ContainsFunc(q.File.Lines, func(l Line) bool { return l.Sign == Same && has(l) }) {
		return letters < leastRepeated
	}
	return letters < leastWhole
}
