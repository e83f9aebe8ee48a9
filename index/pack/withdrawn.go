package pack

import (
	"slices"
	"strings"

	"kedge/internal/text"
	"kedge/vault"
)

// A quote with fewer letters, such as "yes", says something else in another record.
const distinctQuote = 20

// withdrawn is the words of the notes that are outdated, broken, dropped or superseded.
// All of it is as text.Letters gives it.
type withdrawn struct {
	// quotes are by the record that they are from, and phrases count in any record.
	quotes   map[string][]string
	phrases  []string
	outdated func(words string) bool
}

// withdrawnIn gathers the notes that were drawn from some anchors, and the findings offered so far.
func (b *Builder) withdrawnIn(anchors []*vault.Anchor) withdrawn {
	var ids []string
	for _, item := range b.items {
		ids = append(ids, item.ID)
	}
	for _, a := range anchors {
		for _, e := range a.Entries {
			if e.Spoken() && b.Catalog.Total > 0 {
				ids = append(ids, b.Catalog.Quoting(e.Record)...)
			}
		}
	}
	var unsound []*vault.Conclusion
	// A note is also superseded by a better reading of the same words, which then still stand.
	var standing []string
	for _, id := range vault.Distinct(ids) {
		c := b.Judge.Get(id)
		switch {
		case c == nil:
		case c.Status == vault.Dropped || c.Status == vault.Superseded || overtaken(c):
			unsound = append(unsound, c)
		case c.Status.Live():
			standing = append(standing, text.Letters(c.Claim))
			for _, e := range c.Evidence {
				standing = append(standing, e.Record+text.Letters(e.Quote))
			}
		}
	}
	w := withdrawn{quotes: map[string][]string{}, outdated: b.saysOutdated}
	for _, c := range unsound {
		w.add(c, standing)
	}
	return w
}

func (w *withdrawn) add(c *vault.Conclusion, standing []string) {
	claim := text.Letters(c.Claim)
	if len(claim) >= distinctQuote && !slices.Contains(standing, claim) {
		w.phrases = append(w.phrases, claim)
	}
	for _, e := range c.Evidence {
		quote := text.Letters(e.Quote)
		requoted := func(other string) bool {
			words, same := strings.CutPrefix(other, e.Record)
			return same && overlap(words, quote)
		}
		if quote == "" || c.Status == vault.Superseded && slices.ContainsFunc(standing, requoted) {
			continue
		}
		w.quotes[e.Record] = append(w.quotes[e.Record], quote)
	}
}

// has reports whether some words of a record say what a withdrawn note says.
func (w withdrawn) has(record, words string) bool {
	if w.outdated(words) {
		return true
	}
	if len(w.phrases) == 0 && len(w.quotes[record]) == 0 {
		return false
	}
	letters := text.Letters(words)
	inQuote := func(quote string) bool { return overlap(letters, quote) }
	hasPhrase := func(phrase string) bool { return strings.Contains(letters, phrase) }
	return slices.ContainsFunc(w.quotes[record], inQuote) || slices.ContainsFunc(w.phrases, hasPhrase)
}

func overlap(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}
