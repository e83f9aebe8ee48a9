package check

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kedge/internal/terms"
	"kedge/vault"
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
			out = append(append(out, token...), ' ')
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
		word := r == '_' || (unicode.IsLetter(r) || unicode.IsDigit(r)) && !terms.Unspaced(r)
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

// has reads a file as it is, and then as prose that may have been re-wrapped:
// a * or > at the start of a line may be an operator or a leader.
func (r *reader) has(file string, value vault.Loose) (bool, error) {
	content, err := r.text(file)
	if err != nil {
		return false, err
	}
	wanted := strings.TrimRight(string(value), ", \n")
	// Mostly the value stands as it was written, and only its own lines need a look.
	if at := strings.Index(content, wanted); at >= 0 {
		before, after := content[:at], content[at+len(wanted):]
		rest, _, _ := strings.Cut(after, "\n")
		if lines := before[strings.LastIndexByte(before, '\n')+1:] + wanted + rest; len(lines) < 1000 && strings.Contains(tokenize(lines), tokenize(wanted)) {
			return true, nil
		}
	}
	tokens, _ := remember(r.tokens, file, func(string) (string, error) { return tokenize(content), nil })
	if strings.Contains(tokens, tokenize(wanted)) {
		return true, nil
	}
	tokens, _ = remember(r.prose, file, func(string) (string, error) { return tokenize(withoutLeaders(content)), nil })
	// Code that the value shows as commented out must not match it switched on.
	if !strings.ContainsAny(wanted, "={") {
		wanted = withoutLeaders(wanted)
	}
	return strings.Contains(tokens, tokenize(wanted)), nil
}

func (r *reader) contains(file string, check vault.Check) result {
	has, err := r.has(file, check.Value)
	switch {
	case err != nil:
		return unsure(err)
	case has:
		return holds("%s has `%s`", file, check.Value)
	}
	content, _ := r.text(file)
	if line := nearestLine(content, string(check.Value)); line != "" {
		return broken("%s now has `%s`, not `%s`", file, line, check.Value)
	}
	return broken("%s no longer has `%s`", file, check.Value)
}

func (r *reader) lacks(file string, check vault.Check) result {
	has, err := r.has(file, check.Value)
	switch {
	case err != nil:
		return unsure(err)
	case has:
		return broken("%s now has `%s`", file, check.Value)
	}
	return holds("%s has no `%s`", file, check.Value)
}

// nearestLine finds what took the place of value: the line that has its longest
// word and the most of its other tokens.
func nearestLine(content, value string) (nearest string) {
	wanted, longest, best := strings.Fields(tokenize(value)), "", 0
	for _, token := range wanted {
		if len(token) > len(longest) {
			longest = token
		}
	}
	for line := range strings.Lines(content) {
		if len(line) > 160 || !strings.Contains(line, longest) {
			continue
		}
		tokens, score := tokenize(line), 0
		for _, token := range wanted {
			if strings.Contains(tokens, " "+token+" ") {
				score++
			}
		}
		if score > best && 2*score >= len(wanted) {
			nearest, best = strings.TrimSpace(line), score
		}
	}
	return nearest
}
