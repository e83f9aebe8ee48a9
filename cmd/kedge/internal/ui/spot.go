package ui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"

	"kedge/internal/terms"
	"kedge/vault"
	"kedge/vault/boundary"
)

// Matches that are further apart than this many bytes are not shown in one excerpt.
const matchReach = 240

// spot is the place in an anchor that a link leads to. An address gives it in
// numbers, so that no stored words end up in a browser's history.
type spot struct {
	// field counts the anchor's texts: each entry has its words, and then its detail.
	field int
	span
}

func (s spot) String() string { return fmt.Sprintf("%d.%d.%d", s.field, s.start, s.end) }

func (s spot) found() bool { return s.end > 0 }

func textsOf(a *vault.Anchor) (fields []string) {
	for _, e := range a.Entries {
		fields = append(fields, e.Text, e.Detail)
	}
	return fields
}

// parseSpot returns no spot for numbers that do not fit the anchor.
func parseSpot(a *vault.Anchor, numbers string) (s spot) {
	fields := textsOf(a)
	_, err := fmt.Sscanf(numbers, "%d.%d.%d", &s.field, &s.start, &s.end)
	if err != nil || s.field < 0 || s.field >= len(fields) || s.start < 0 || s.start >= s.end {
		return spot{}
	}
	if said := fields[s.field]; s.end > len(said) || !utf8.ValidString(said[s.start:s.end]) {
		return spot{}
	}
	return s
}

// quoteSpot finds a quote, in its own record if it is there.
func quoteSpot(a *vault.Anchor, quote, record string) (best spot) {
	for field, said := range textsOf(a) {
		start, end := boundary.FindQuote(said, quote)
		here := spot{field, span{start: start, end: end}}
		if here.found() && a.Entries[field/2].Record == record {
			return here
		}
		if !best.found() {
			best = here
		}
	}
	return best
}

// passageSpot finds where a passage has the most of some terms close together.
func passageSpot(a *vault.Anchor, parts []vault.Entry, asked terms.Set) (best spot) {
	most := 0
	for field, said := range textsOf(a) {
		for _, part := range parts {
			if part.Record != a.Entries[field/2].Record {
				continue
			}
			// A part that was shortened is looked for in all of its record.
			from := strings.Index(said, part.Text)
			to := from + len(part.Text)
			if from < 0 || part.Text == "" {
				from = 0
				to = len(said)
			}
			s, count := densest(matchesIn(said[from:to], asked))
			if count > most {
				most = count
				best = spot{field, span{start: from + s.start, end: from + s.end}}
			}
		}
	}
	return best
}

// match is a word that has some of a query's terms.
type match struct {
	span
	terms []string
}

// matchesIn compares words as the index does, so "batching" finds "batched" and "maxBatch".
func matchesIn(said string, asked terms.Set) (found []match) {
	from := 0
	for _, word := range terms.Words(said) {
		at := indexOfWord(said, word.Spelt, from)
		if at < 0 {
			continue
		}
		from = at + 1
		shared := slices.DeleteFunc(append(word.Parts, word.Term), func(term string) bool { return !asked[term] })
		if len(shared) > 0 {
			found = append(found, match{span{start: at, end: at + len(word.Spelt)}, shared})
		}
	}
	return found
}

// indexOfWord passes over a word's letters inside a longer one, as "hat" is in "that".
func indexOfWord(said, word string, from int) int {
	inWord := func(i int) bool { return i >= 0 && i < len(said) && util.IsAlphaNumeric(said[i]) }
	for {
		at := strings.Index(said[from:], word)
		if at < 0 {
			return -1
		}
		start := from + at
		end := start + len(word)
		runsOn := inWord(start) && inWord(start-1) || inWord(end-1) && inWord(end)
		if !runsOn {
			return start
		}
		from = start + 1
	}
}

// densest is the first stretch within reach that has the most distinct terms, and their number.
func densest(matches []match) (best span, most int) {
	for i, opening := range matches {
		seen := terms.Set{}
		for _, m := range matches[i:] {
			if m.start-opening.start > matchReach {
				break
			}
			for _, term := range m.terms {
				seen[term] = true
			}
			if len(seen) > most {
				most = len(seen)
				best = span{start: opening.start, end: m.end}
			}
		}
	}
	return best, most
}

// among adds the spot to the spans of a field, if it lies there. It covers what it overlaps.
func (s spot) among(field int, spans []span) []span {
	if !s.found() || s.field != field {
		return spans
	}
	all := []span{{s.start, s.end, true}}
	for _, other := range spans {
		all = append(all, span{start: other.start, end: min(other.end, s.start)})
		all = append(all, span{start: max(other.start, s.end), end: other.end})
	}
	return all
}

// landing is the words that a link leads to: a quote of a conclusion, or else a spot.
type landing struct {
	anchor, spot string
	quote        *vault.Evidence
}

// takeLanding removes the landing from the form, so that the pager's links do not repeat it.
func (v *visit) takeLanding() landing {
	to := landing{anchor: v.form.Get("at"), spot: v.form.Get("spot")}
	id, digits, _ := strings.Cut(v.form.Get("evidence"), ".")
	number, _ := strconv.Atoi(digits)
	if c := v.byID[id]; c != nil && number >= 0 && number < len(c.Evidence) {
		to.quote = &c.Evidence[number]
	}
	for _, field := range []string{"at", "spot", "evidence"} {
		v.form.Del(field)
	}
	return to
}

func (to landing) in(a *vault.Anchor, shown masker) spot {
	switch {
	case a.ID != to.anchor:
		return spot{}
	case to.quote != nil:
		return quoteSpot(a, shown.text(to.quote.Quote), to.quote.Record)
	}
	return parseSpot(a, to.spot)
}
