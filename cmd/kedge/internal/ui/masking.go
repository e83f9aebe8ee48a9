package ui

import (
	"html"

	"kedge/cmd/kedge/internal/mask"
	"kedge/internal/lazy"
)

// readable finds what a person can read on a page. The templates escape these delimiters everywhere else.
var readable = lazy.Regexp(`(>)([^<>]+)(<)|( (?:title|aria-label)=")([^"]+)(")`)

// maskPage applies the user's patterns to a page, since one may have been added after its text was stored.
func maskPage(page []byte, patterns []string) ([]byte, error) {
	m, err := mask.Patterns(patterns)
	if m == nil {
		return page, err
	}
	return readable().ReplaceAllFunc(page, func(match []byte) []byte {
		words := html.UnescapeString(string(readable().ReplaceAll(match, []byte("$2$5"))))
		masked := m.Output(words)
		if masked == words {
			return match
		}
		opening := readable().ReplaceAll(match, []byte("$1$4"))
		return append(opening, html.EscapeString(masked)+string(match[len(match)-1:])...)
	}), nil
}
