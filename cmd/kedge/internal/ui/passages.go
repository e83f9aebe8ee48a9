package ui

import (
	"html/template"
	"strings"
	"time"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/index/corpus"
	"kedge/internal/terms"
	"kedge/vault"
)

const (
	passagesPerPage = 10
	// excerptContext is how many bytes are shown on each side of the matches.
	excerptContext = 110
)

// passage is something said that a search found. Base leads to its project.
type passage struct {
	Base, Session, Anchor  string
	Title, Speaker, Source string
	Time                   time.Time
	Spot                   spot
	Excerpt                template.HTML
}

// excerpt finds some words in a passage. It leaves the title to the caller.
func excerpt(w *workspace.Workspace, found *corpus.Passage, words string) passage {
	p := passage{Session: found.Session, Anchor: found.Anchor, Source: found.Source, Time: found.Time}
	shown := maskerOf(w)
	a, err := w.Project.Anchor(found.Session, found.Anchor)
	if err != nil {
		// The index may be a moment behind an expiry.
		p.Excerpt = "Its anchor has expired."
		return p
	}
	a.Entries = shown.entries(a.Entries)
	asked := terms.SetOf(words)
	p.Spot = passageSpot(a, shown.entries(found.Parts), asked)
	if !p.Spot.found() {
		// What matched has been masked.
		p.Spot = recordSpot(a, found.Parts[0].Record)
	}
	if !p.Spot.found() {
		return p
	}
	before, within, after := around(textsOf(a)[p.Spot.field], p.Spot.span, excerptContext)
	p.Speaker = a.Entries[p.Spot.field/2].Speaker()
	p.Excerpt = withMatches(strings.TrimSpace(before+within+after), asked)
	return p
}

// recordSpot is the first word of a record.
func recordSpot(a *vault.Anchor, record string) spot {
	for _, e := range a.Entries {
		if words := strings.Fields(e.Text); e.Record == record && len(words) > 0 {
			return quoteSpot(a, words[0], record)
		}
	}
	return spot{}
}

func withMatches(said string, asked terms.Set) template.HTML {
	var spans []span
	for _, m := range matchesIn(said, asked) {
		spans = append(spans, m.span)
	}
	return verbatim(said, spans...)
}

func (v *visit) passages(found []*corpus.Passage, words string) (shown []passage) {
	for _, one := range found {
		p := excerpt(&v.workspace, one, words)
		p.Title = maskerOf(&v.workspace).title(v.outlines.of(v.workspace.Project, p.Session))
		shown = append(shown, p)
	}
	return shown
}
