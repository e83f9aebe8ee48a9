package ui

import (
	"html"

	"kedge/cmd/kedge/internal/mask"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/lazy"
	"kedge/internal/text"
	"kedge/vault"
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

// masker prepares words that will be cut or marked. That can split a match, which maskPage would then miss.
type masker struct{ *mask.Mask }

func maskerOf(w *workspace.Workspace) masker {
	// A pattern that does not compile fails the whole page in maskPage.
	m, _ := mask.Patterns(w.Config.Capture.Redact)
	return masker{m}
}

func (m masker) text(stored string) string { return m.Output(text.Clean(stored)) }

func (m masker) title(o *outline) string { return text.Clip(text.Line(m.text(o.opening)), titleLength) }

func (m masker) entries(stored []vault.Entry) (shown []vault.Entry) {
	for _, e := range stored {
		e.Text = m.text(e.Text)
		e.Detail = m.text(e.Detail)
		shown = append(shown, e)
	}
	return shown
}
