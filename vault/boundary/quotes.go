package boundary

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// A shorter quote could be found anywhere, and would prove nothing.
	minQuote = 12
	maxQuote = 600
)

// locateQuotes finds where each quote was said, and returns the anchor of the first.
// A distilled proposal takes its date from that, and is stated only if it quotes the person.
func (w *Writer) locateQuotes(c *vault.Conclusion, from Source) (first *vault.Anchor, err error) {
	if from.Origin == vault.ByModel {
		first, err = w.weighQuotes(c, from)
	} else {
		first, err = locateAll(c, from)
	}
	if err != nil || !from.distilled() {
		return first, err
	}
	byUser := func(e vault.Evidence) bool { return e.Speaker == string(vault.RoleUser) }
	if c.Basis == vault.Stated && !slices.ContainsFunc(c.Evidence, byUser) {
		c.Basis = vault.Observed
	}
	c.Created = first.Time
	return first, nil
}

// locateAll is for quotes that code, a person or an agent gave. Those from code must all be real.
func locateAll(c *vault.Conclusion, from Source) (first *vault.Anchor, err error) {
	c.Evidence = slices.DeleteFunc(c.Evidence, func(e vault.Evidence) bool { return strings.TrimSpace(e.Quote) == "" })
	proven := false
	for i, claimed := range c.Evidence {
		anchor, found := locate(claimed, from.Anchors)
		switch {
		case anchor != nil:
			c.Evidence[i] = found
			proven = proven || len(text.Letters(found.Quote)) >= minQuote
			if first == nil {
				first = anchor
			}
		case from.distilled():
			return nil, fmt.Errorf("the quote %q is not in the session", text.Clip(text.Line(claimed.Quote), 80))
		case from.Origin == vault.ByAgent:
			// An agent may not put words in the user's mouth.
			c.Evidence[i] = vault.Evidence{
				Quote:   claimed.Quote,
				Speaker: string(vault.RoleAssistant),
				Source:  vault.FromNowhere,
			}
		case claimed.Anchor != "" && !ident.Valid(claimed.Anchor) || claimed.Record != "" && !ident.Valid(claimed.Record):
			return nil, errors.New("evidence names an anchor or a record that is no id: give the quote alone")
		}
	}
	if from.distilled() && !proven {
		return nil, errors.New("it has no quote long enough to show that it was said")
	}
	return first, nil
}

// locate prefers words said live to the same words in a summary or on an
// abandoned branch. The quote that it returns is the anchor's own text.
func locate(claimed vault.Evidence, anchors []*vault.Anchor) (in *vault.Anchor, found vault.Evidence) {
	for _, anchor := range anchors {
		for _, entry := range anchor.Entries {
			if claimed.Record != "" && claimed.Record != entry.Record {
				continue
			}
			for _, said := range []string{entry.Text, entry.Detail} {
				start, end := FindQuote(said, claimed.Quote)
				if end == 0 {
					continue
				}
				evidence := anchor.Quote(entry, text.Clip(said[start:end], maxQuote))
				if evidence.Source == "" {
					return anchor, evidence
				}
				if in == nil {
					in = anchor
					found = evidence
				}
			}
		}
	}
	return in, found
}

// FindQuote returns where quote stands in said, allowing for white space,
// Markdown, letter case and the style of quotation marks. end is 0 if it does not.
func FindQuote(said, quote string) (start, end int) {
	quote = strings.Trim(quote, " \n…")
	if quote == "" || said == "" {
		return 0, 0
	}
	if at := strings.Index(said, quote); at >= 0 {
		return at, at + len(quote)
	}
	wanted := strings.Trim(strings.Map(bare, quote), ".,;:")
	at := strings.Index(strings.Map(bare, said), wanted)
	if at < 0 || wanted == "" {
		return 0, 0
	}
	position := 0
	for i, r := range said {
		if bare(r) < 0 {
			continue
		}
		if position == at {
			start = i
		}
		position += utf8.RuneLen(bare(r))
		if position >= at+len(wanted) {
			_, size := utf8.DecodeRuneInString(said[i:])
			return start, i + size
		}
	}
	return 0, 0
}

// bare maps a rune for a loose comparison: to lower case, or to -1 if it is ignored.
func bare(r rune) rune {
	if unicode.IsSpace(r) || strings.ContainsRune("*_`#>~\\-–—\"'“”‘’", r) {
		return -1
	}
	return unicode.ToLower(r)
}
