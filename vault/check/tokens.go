package check

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kedge/internal/words"
)

// tokenize spells s as its tokens with one space around each, so that a run of
// whole tokens is a substring. Left out is what a formatter adds when it
// re-wraps: the mark that continues a line, and a trailing comma.
func tokenize(s string) string {
	out := make([]byte, 1, len(s)+len(s)/2+1)
	out[0] = ' '
	for line := range strings.Lines(s) {
		line = strings.TrimSuffix(strings.TrimSpace(line), `\`)
		for len(line) > 0 {
			size := tokenLength(line)
			token := line[:size]
			line = line[size:]
			if r, _ := utf8.DecodeRuneInString(token); unicode.IsSpace(r) {
				continue
			}
			if end := len(out) - 2; end > 0 && out[end] == ',' && (token == ")" || token == "]" || token == "}") {
				out = out[:end]
			}
			out = append(out, token...)
			out = append(out, ' ')
		}
	}
	return string(out)
}

// withoutLeaders drops the marks that continue a comment or a quote.
func withoutLeaders(s string) string {
	var out strings.Builder
	for line := range strings.Lines(s) {
		if leader, rest, _ := strings.Cut(strings.TrimLeft(line, " \t"), " "); slices.Contains([]string{"///", "//", "#", "*", ">", "--"}, leader) {
			line = rest
		}
		out.WriteString(line)
	}
	return out.String()
}

// tokenLength measures a word, a number such as 1.2.3, or one other character.
func tokenLength(s string) int {
	for i, r := range s {
		word := r == '_' || (unicode.IsLetter(r) || unicode.IsDigit(r)) && !words.Unspaced(r)
		decimal := r == '.' && i > 0 && digitAt(s, i-1) && digitAt(s, i+1)
		if !word && !decimal {
			if i == 0 {
				_, i = utf8.DecodeRuneInString(s)
			}
			return i
		}
	}
	return len(s)
}

func digitAt(s string, i int) bool { return i < len(s) && s[i] >= '0' && s[i] <= '9' }
