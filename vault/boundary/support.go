package boundary

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

// A reply of up to this many bytes may mean nothing without what it answers.
const terseReply = 200

// bearing is how much a quote has to do with a note.
type bearing int

const (
	unrelated bearing = iota
	// touches is for a step of the argument that would not show the claim by itself.
	touches
	supports
)

// occurrence is a place where a quote was said.
type occurrence struct {
	anchor   *vault.Anchor
	evidence vault.Evidence
	bearing  bearing
}

// weighQuotes keeps those of a model's quotes that were said and bear on its note, and returns
// the anchor of the one that supports it. Code finds who said each, whatever the model claims.
func (w *Writer) weighQuotes(c *vault.Conclusion, from Source) (*vault.Anchor, error) {
	var found []occurrence
	var faults []string
	for _, claimed := range c.Evidence {
		quote := text.Clip(text.Line(claimed.Quote), 80)
		switch o := bestOccurrence(c, claimed.Quote, from); {
		case quote == "":
		case o.anchor == nil:
			faults = append(faults, fmt.Sprintf("the quote %q is not in the session", quote))
		case o.bearing == unrelated:
			faults = append(faults, fmt.Sprintf("the quote %q has nothing to do with the claim", quote))
		default:
			found = append(found, o)
		}
	}
	main := slices.IndexFunc(found, func(o occurrence) bool { return o.bearing == supports })
	if main < 0 {
		return nil, errors.New(strings.Join(append([]string{"no quote supports it"}, faults...), "; "))
	}
	for _, fault := range faults {
		w.leaveOut(c, fault, from)
	}
	c.Evidence = []vault.Evidence{found[main].evidence}
	for i, o := range found {
		if i != main {
			c.Evidence = append(c.Evidence, o.evidence)
		}
	}
	return found[main].anchor, nil
}

// bestOccurrence prefers the place that bears most on a note, and then words said live.
func bestOccurrence(c *vault.Conclusion, quote string, from Source) (best occurrence) {
	// A very short quote could be found anywhere, so it counts only as a person's whole reply.
	short := len(text.Letters(quote)) < minQuote
	answered := ""
	for _, anchor := range from.Anchors {
		for _, entry := range anchor.Entries {
			if short && (entry.Role != vault.RoleUser || text.Letters(entry.Text) != text.Letters(quote)) {
				answered = lastOffer(answered, entry)
				continue
			}
			for _, said := range []string{entry.Text, entry.Detail} {
				start, end := FindQuote(said, quote)
				if end == 0 {
					continue
				}
				o := occurrence{anchor: anchor, evidence: anchor.Quote(entry, text.Clip(said[start:end], maxQuote))}
				o.bearing = bearingOn(c, sentenceAround(said, start, end), entry.Text+"\n"+entry.Detail, from.amends)
				if entry.Role == vault.RoleUser && len(entry.Text) <= terseReply && isReplyTo(c, entry.Text, answered) {
					o.bearing = supports
				}
				isLive := o.evidence.Source == "" && best.evidence.Source != ""
				if best.anchor == nil || o.bearing > best.bearing || o.bearing == best.bearing && isLive {
					best = o
				}
			}
			answered = lastOffer(answered, entry)
		}
	}
	return best
}

// lastOffer is what the next reply answers, once an entry has been said.
func lastOffer(before string, e vault.Entry) string {
	if e.Role == vault.RoleAssistant || e.Role == vault.RolePlan {
		return e.Text
	}
	return before
}

// sentenceAround widens a quote to its sentences, since a model often quotes only the reason in one.
func sentenceAround(said string, start, end int) string {
	start = max(strings.LastIndex(said[:start], ". "), strings.LastIndexByte(said[:start], '\n')) + 1
	rest, _, _ := strings.Cut(said[end-1:], "\n")
	rest, _, _ = strings.Cut(rest, ". ")
	return said[start : end-1+len(rest)]
}

// bearingOn weighs a quote, which stands in a message, against a note.
func bearingOn(c *vault.Conclusion, quote, message string, amends bool) bearing {
	said := prose.Subject(quote)
	claim := prose.Subject(c.Claim)
	argument := argumentOf(c)
	switch {
	case says(said, claim):
		return supports
	case says(said, argument) && (amends || says(terms.SetOf(message), claim)):
		// It gives the reason, and the subject is known or its message names it.
		return supports
	case said.Shared(claim)+said.Shared(argument) > 0:
		return touches
	}
	return unrelated
}

// says reports whether some words have more in common with a statement than one word of many.
func says(words, statement terms.Set) bool {
	return statement.Shared(words) >= 3 || statement.Within(words) >= 0.25 && statement.Shared(words) >= min(2, len(statement)/2)
}

// isReplyTo reports whether a claim is drawn from a reply together with what that answers.
// A message is long, so it must have a good part of the claim.
func isReplyTo(c *vault.Conclusion, reply, answered string) bool {
	return prose.Subject(c.Claim).Within(terms.SetOf(reply, answered)) >= 0.5
}

func argumentOf(c *vault.Conclusion) terms.Set {
	words := []string{c.Why, c.Fix, c.Surprise}
	for _, rejected := range c.Rejected {
		words = append(words, rejected.Option, rejected.Because)
	}
	for _, premise := range c.AllPremises() {
		words = append(words, premise.Text)
	}
	return prose.Subject(words...)
}

// guessesAtAbsence is true for a check that something is missing from a path which the session
// never named. Any invented path would pass such a check, for ever.
func guessesAtAbsence(check *vault.Check, anchors []*vault.Anchor) bool {
	if check.Kind != vault.CheckAbsent && check.Kind != vault.CheckLacks {
		return false
	}
	names := func(words string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(words, endsPath), func(word string) bool {
			word = strings.TrimRight(word, "./")
			return word == check.File || word == path.Base(check.File) && strings.Contains(word, ".") || strings.HasSuffix(word, "/"+check.File)
		})
	}
	for _, a := range anchors {
		if slices.Contains(a.Files, check.File) || slices.ContainsFunc(a.Entries, func(e vault.Entry) bool { return names(e.Text) }) {
			return false
		}
	}
	return true
}

func endsPath(r rune) bool { return strings.ContainsRune(" \t\n`'\"()[],:;?!", r) }
