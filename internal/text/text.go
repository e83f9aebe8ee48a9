// Package text reads, measures and shortens text as people really save it.
package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// BOM is the byte-order mark as UTF-8.
const BOM = "\uFEFF"

// Decode returns a file's text as UTF-8 with Unix line ends, whether it was
// saved with a byte-order mark, as UTF-16, as Latin-1 or with other line ends.
func Decode(data []byte) string {
	var s string
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		s = fromUTF16(data[2:], binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		s = fromUTF16(data[2:], binary.BigEndian)
	case !utf8.Valid(data):
		s = fromWindows1252(data)
	default:
		s = strings.TrimPrefix(string(data), BOM)
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// fromWindows1252 keeps whatever is valid UTF-8. The table is here because the
// encoding library's would double the size of the capture hook's data.
func fromWindows1252(data []byte) string {
	high := []rune("€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ")
	var out strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			if r = rune(data[0]); r < 0xA0 {
				r = high[r-0x80]
			}
		}
		out.WriteRune(r)
		data = data[size:]
	}
	return out.String()
}

// Clean drops terminal escape sequences, control characters and the marks that
// reverse or hide text, so that what is stored is what a reader sees.
func Clean(s string) string {
	if !strings.ContainsFunc(s, unseen) && utf8.ValidString(s) {
		return s
	}
	var out strings.Builder
	inSequence := false
	for i, r := range s {
		switch {
		case inSequence:
			inSequence = r != '\n' && (r < '@' || r > '~' || s[i-1] == '\x1b')
		case r == '\x1b':
			inSequence = strings.HasPrefix(s[i+1:], "[")
		case r == '\r' && !strings.HasPrefix(s[i+1:], "\n"):
			out.WriteByte('\n')
		case !unseen(r):
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unseen(r rune) bool {
	if r < 0x7F {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return r < 0xA0 || r == 0xFEFF || r == 0x200B || r >= 0x202A && r <= 0x202E ||
		r >= 0x2066 && r <= 0x2069 || r >= 0xE0000 && r <= 0xE007F
}

// Line puts s on one line with single spaces.
func Line(s string) string { return strings.Join(strings.Fields(s), " ") }

// Clip shortens s to at most limit characters, at a word where it can.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	count, end := 0, 0
	for i := range s {
		if count++; count == limit {
			end = i
		} else if count > limit {
			if space := strings.LastIndexAny(s[:end], " \n"); space > end*3/4 {
				end = space
			}
			return s[:end] + "…"
		}
	}
	return s
}

// Head returns at most size bytes of s. It cuts at white space, so that no token is left in part.
func Head(s string, size int) string {
	if len(s) <= size {
		return s
	}
	return s[:strings.LastIndexAny(s[:size], " \n\t")+1]
}

// Units is the length of s in UTF-16 code units, which is how the host counts.
func Units(s string) (units int) {
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

// Letters is s in lower case with only its letters and digits: what stays the
// same when it is re-wrapped or loses its Markdown.
func Letters(s string) string {
	return strings.Map(func(r rune) rune {
		if wordRune(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// Slug is the start of s as a file name that every platform accepts.
func Slug(s string) string {
	slug := ""
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return !wordRune(r) }) {
		if len(slug)+len(word) > 48 {
			break
		}
		slug += word + "-"
	}
	if slug == "" {
		return "note"
	}
	return slug[:len(slug)-1]
}

func wordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Count spells a number with its noun: "1 note", "2 notes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ContainsAny reports whether s contains one of the parts.
func ContainsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

// HasAnyPrefix reports whether s starts with one of the prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// Nearest returns the choice that a misspelt word most likely meant, or "".
func Nearest(word string, choices []string) string {
	best, bestDistance := "", len(word)/3+2
	for _, choice := range choices {
		if d := distance(strings.ToLower(Clip(word, 100)), choice); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	return best
}

func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal = 1 + min(diagonal, row[j], row[j+1])
			}
			diagonal, row[j+1] = row[j+1], diagonal
		}
	}
	return row[len(b)]
}
