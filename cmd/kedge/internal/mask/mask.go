// Package mask hides words in text that is already stored: what a pattern that was
// added later covers, a leaked value, or the sentences of something forgotten.
package mask

import (
	"regexp"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
)

// span is the start and end of a match.
type span = []int

// finder returns the matches in a text.
type finder func(s string) []span

// Mask finds some words and puts a mark in their place. A nil Mask finds nothing.
type Mask struct {
	inText finder
	// inName allows for a file name's having lost the words' letter case and punctuation.
	inName finder
	mark   string
}

// Patterns masks what the user's regular expressions match. It is nil if there are none.
func Patterns(patterns []string) (*Mask, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	var exact, caseless []*regexp.Regexp
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		exact = append(exact, compiled)
		caseless = append(caseless, regexp.MustCompile("(?i)"+pattern))
	}
	inText := func(s string) []span {
		found := matching(exact...)(s)
		for _, topic := range topics().FindAllStringIndex(s, -1) {
			for _, at := range respelt(matching(exact...), " ")(s[topic[0]:topic[1]]) {
				found = append(found, span{topic[0] + at[0], topic[0] + at[1]})
			}
		}
		return found
	}
	return &Mask{inText: inText, inName: respelt(matching(caseless...), "-"), mark: redact.Masked}, nil
}

// topics finds the words in brackets before a claim, which may be a branch's name without its punctuation.
var topics = lazy.Regexp(`\([\pL\pN ]+\) `)

// respelt searches a text in which a separator stands for any punctuation.
func respelt(find finder, separator string) finder {
	return func(s string) (found []span) {
		for _, original := range []string{"-", " ", "_", ".", "/"} {
			found = append(found, find(strings.ReplaceAll(s, separator, original))...)
		}
		return found
	}
}

// Value masks a value in any letter case, however it is wrapped. It also finds
// it with other signs between its words, as in the name of a file or a branch.
func Value(value string) *Mask {
	words := strings.Fields(text.Clean(value))
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	verbatim := regexp.MustCompile("(?i)" + strings.Join(words, `[\s>]+`))
	parts := strings.FieldsFunc(value, func(r rune) bool { return !isLetter(r) })
	loose := regexp.MustCompile("(?i)" + strings.Join(parts, "[-_./ ]"))
	inText := matching(verbatim, loose)
	if len(parts) == 1 {
		// Without its signs, "pass!" is an ordinary word.
		inText = matching(verbatim)
	}
	return &Mask{inText: inText, inName: matching(verbatim, loose), mark: vault.ForgottenWords}
}

func matching(patterns ...*regexp.Regexp) finder {
	return func(s string) (found []span) {
		for _, pattern := range patterns {
			found = append(found, pattern.FindAllStringIndex(s, -1)...)
		}
		return found
	}
}

// Holds reports whether s has anything to mask.
func (m *Mask) Holds(s string) bool { return m != nil && len(unmasked(s, m.inText(s))) > 0 }

// Text returns s with each match masked.
func (m *Mask) Text(s string) string {
	if m == nil {
		return s
	}
	return replace(s, m.inText(s), m.mark)
}

var marks = lazy.Regexp(regexp.QuoteMeta(redact.Masked) + "|" + regexp.QuoteMeta(vault.ForgottenWords))

// unmasked drops the matches that are empty or part of a mark, so that masking twice changes nothing.
func unmasked(s string, found []span) []span {
	found = slices.DeleteFunc(found, func(at span) bool { return at[0] == at[1] })
	if len(found) == 0 {
		return nil
	}
	masked := marks().FindAllStringIndex(s, -1)
	return slices.DeleteFunc(found, func(at span) bool {
		return slices.ContainsFunc(masked, func(mark span) bool { return mark[0] <= at[0] && at[1] <= mark[1] })
	})
}

func replace(s string, found []span, mark string) string {
	found = unmasked(s, found)
	if len(found) == 0 {
		return s
	}
	slices.SortFunc(found, func(a, b span) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for _, at := range found {
		if at[0] >= done {
			out.WriteString(s[done:at[0]] + mark)
		}
		done = max(done, at[1])
	}
	return out.String() + s[done:]
}
