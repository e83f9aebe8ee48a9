package boundary

import (
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

// How alike two claims' subjects must be, as a Jaccard index.
const (
	sameClaim   = 0.75
	sameSubject = 0.5
)

// compare returns the conclusion that c repeats, if there is one. Otherwise it
// gives c the links that its wording clearly calls for.
func (w *Writer) compare(c *vault.Conclusion, from Source) (repeated *vault.Conclusion, err error) {
	for _, id := range c.Linked(vault.Repeats) {
		if repeated = w.get(id); w.unwanted(repeated) {
			return nil, ErrUnwanted
		} else if repeated.Status.Live() {
			return repeated, nil
		}
	}
	c.Links = slices.DeleteFunc(c.Links, func(link vault.Link) bool { return link.Rel == vault.Repeats })
	for _, id := range slices.Backward(w.nearby().byKey[claimKey(c)]) {
		if same := w.get(id); same != nil && same.Status.Live() && !slices.Contains(c.Linked(vault.Supersedes), id) {
			return same, nil
		}
	}
	if !from.distilled() {
		// Two claims that a person gave may differ on purpose; only a premise in words cannot speak for itself.
		near := w.nearby().assuming(c)
		if slices.Contains(c.Tags, vault.MarkTag) {
			near = vault.Distinct(append(near, w.nearby().around(c)...))
		}
		w.linkByWording(c, w.live(near))
		return nil, nil
	}
	var others []*vault.Conclusion
	for _, id := range w.nearby().around(c) {
		if other := w.get(id); other != nil && !slices.ContainsFunc(c.Links, func(l vault.Link) bool { return l.To == id && l.Rel != vault.Extends }) {
			others = append(others, other)
		}
	}
	if repeated, err = w.sameAsOne(c, others); repeated != nil || err != nil {
		return repeated, err
	}
	w.linkByWording(c, slices.DeleteFunc(others, func(other *vault.Conclusion) bool { return !other.Status.Live() }))
	return nil, nil
}

func (w *Writer) unwanted(c *vault.Conclusion) bool {
	return c.Status == vault.Dropped && !w.ledger[c.ID].Withdrawn
}

func (w *Writer) live(ids []string) (found []*vault.Conclusion) {
	for _, id := range ids {
		if c := w.get(id); c != nil && c.Status.Live() {
			found = append(found, c)
		}
	}
	return found
}

// gist is a claim without its reason, if that leaves enough to tell it by.
func gist(c *vault.Conclusion) string {
	if claim, _ := prose.Reason(c.Claim); len(prose.Subject(claim)) >= 2 {
		return claim
	}
	return c.Claim
}

// sameAsOne looks for a conclusion that says the same in other words, or was
// drawn from the same words.
func (w *Writer) sameAsOne(c *vault.Conclusion, others []*vault.Conclusion) (*vault.Conclusion, error) {
	subject := prose.Subject(gist(c))
	for _, other := range others {
		likeness := subject.Likeness(prose.Subject(gist(other)))
		sameWords := w.changed[other.ID] == nil && sharesQuote(c, other)
		saysSame := likeness >= sameClaim && prose.Agree(gist(c), gist(other))
		switch {
		case w.unwanted(other) && (sameWords || likeness >= sameSubject && prose.Agree(gist(c), gist(other))):
			return nil, ErrUnwanted
		case (sameWords || saysSame) && c.Origin == vault.ByModel && other.Origin == vault.ByRules && other.Status == vault.Unreviewed:
			c.Links = append(c.Links, vault.Link{Rel: vault.Supersedes, To: other.ID, Note: "the same words, read by a model"})
		case sameWords && (other.Status != vault.Superseded || c.Origin == other.Origin), saysSame && other.Status.Live():
			return other, nil
		}
	}
	return nil, nil
}

// sharesQuote is true when the main quote of one conclusion overlaps a quote of the other.
func sharesQuote(a, b *vault.Conclusion) bool {
	overlaps := func(main, others []vault.Evidence) bool {
		return len(main) > 0 && slices.ContainsFunc(others, func(e vault.Evidence) bool {
			x, y := text.Letters(main[0].Quote), text.Letters(e.Quote)
			return e.Record == main[0].Record && (strings.Contains(x, y) || strings.Contains(y, x))
		})
	}
	return overlaps(a.Evidence, b.Evidence) && (a.Origin != b.Origin || overlaps(b.Evidence, a.Evidence))
}

// linkByWording finds the one conclusion that c amends, and those that it goes against.
func (w *Writer) linkByWording(c *vault.Conclusion, others []*vault.Conclusion) {
	var amended *vault.Conclusion
	best := 0.0
	for _, other := range others {
		if fit := amendment(c, other); c.Origin == vault.ByRules && fit > best && !other.Created.After(c.Created.Time) {
			amended, best = other, fit
		}
	}
	for _, other := range others {
		if other == amended {
			c.Links = append(c.Links, vault.Link{Rel: vault.Supersedes, To: other.ID, Note: "a stated amendment"})
		} else if note := w.conflict(c, other); note != "" && !slices.ContainsFunc(c.Links, func(l vault.Link) bool { return l.To == other.ID }) {
			c.Links = append(c.Links, vault.Link{Rel: vault.Contradicts, To: other.ID, Note: note})
		}
	}
}

// amendment says how surely c is meant to replace other; 0 is not at all.
func amendment(c, other *vault.Conclusion) float64 {
	said := c.Claim + "\n" + c.Why
	for _, e := range c.Evidence {
		said += "\n" + e.Quote
	}
	cues, _ := prose.Weigh(said)
	old, subject := prose.Subject(gist(other)), prose.Subject(gist(c))
	overlap := max(old.Within(subject), subject.Within(old))
	reversed := strings.Contains(c.Claim, " instead") && prose.Reverses(c.Claim, other.Claim)
	if (cues.Has(prose.Amends) || reversed) && old.Shared(subject) >= 2 && overlap >= 0.4 && !sharesRecord(c, other) {
		return overlap
	}
	return 0
}

func sharesRecord(a, b *vault.Conclusion) bool {
	return len(a.Evidence) > 0 && quotesSame(b, a.Evidence[0])
}

// conflict says how c goes against other, or is empty.
func (w *Writer) conflict(c, other *vault.Conclusion) string {
	if c.Origin == vault.ByTools || sharesRecord(c, other) {
		return ""
	}
	said := c.Claim + "\n" + c.Why
	subject := prose.Subject(said)
	for i, premise := range other.Premises {
		// A decision comes before the edit that would break a check, and a broken one speaks for itself.
		within := prose.Subject(premise.Text).Within(subject)
		if premise.Worded() && (within == 1 || within >= 0.5 && premise.Check == nil) && prose.Denies(said, premise.Text) &&
			w.judge.Apply(other).Premises[i].Verdict != vault.Broken {
			return "it goes against the premise that " + premise.Text
		}
	}
	if c.Origin != vault.ByRules || c.Kind == vault.Gotcha {
		return ""
	}
	claim, old := gist(c), gist(other)
	if prose.Subject(claim).Likeness(prose.Subject(old)) >= sameSubject && (prose.Denies(claim, old) || swapped(claim, old) || prose.Reverses(c.Claim, other.Claim)) {
		return "the same subject with another answer"
	}
	return ""
}

// swapped is true for "A instead of B" against "B instead of A".
func swapped(a, b string) bool {
	lostA, lostB := terms.SetOf(prose.Loser(a)), terms.SetOf(prose.Loser(b))
	return len(lostA) > 0 && len(lostB) > 0 && lostA.Likeness(lostB) < 0.5 && lostA.Within(terms.SetOf(b)) == 1 && lostB.Within(terms.SetOf(a)) == 1
}
