package render

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"charm.land/lipgloss/v2"

	"kedge/internal/lazy"
	"kedge/internal/text"
)

// styled matches what one of the styles makes of a line of clean text.
var styled = lazy.Regexp(`(\x1b\[(?:1|2|3[123])m)([^\x1b\n]*)(\x1b\[m)`)

// style returns a function that cleans a text and then styles it.
func style(s lipgloss.Style) func(...string) string {
	return func(words ...string) string { return s.Render(text.Clean(strings.Join(words, " "))) }
}

// Safe drops every control character from s but line ends, tabs and this package's styles.
func Safe(s string) string { return Map(s, func(words string) string { return words }) }

// Map is Safe, and also changes the text in and between the styles.
func Map(s string, change func(string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range styled().FindAllStringSubmatchIndex(s, -1) {
		out.WriteString(change(text.Clean(s[done:at[0]])))
		out.WriteString(s[at[2]:at[3]] + change(text.Clean(s[at[4]:at[5]])) + s[at[6]:at[7]])
		done = at[1]
	}
	return out.String() + change(text.Clean(s[done:]))
}

// SafeJSON escapes the control characters that JSON allows in a string, so that its values stay the same.
func SafeJSON(data []byte) []byte {
	if text.Clean(string(data)) == string(data) {
		return data
	}
	var out []byte
	for _, r := range string(data) {
		if text.Clean(string(r)) != "" {
			out = append(out, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
