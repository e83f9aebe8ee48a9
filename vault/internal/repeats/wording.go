package repeats

import (
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/vault"
)

func addLink(c *vault.Conclusion, rel string, to *vault.Conclusion, note string) {
	c.Links = append(c.Links, vault.Link{Rel: rel, To: to.ID, Note: note})
}

// linkByWording links c to the one conclusion that it amends, and to those that it contradicts.
func (d *Detector) linkByWording(c *vault.Conclusion, others []*vault.Conclusion) {
	amended := findAmended(c, others)
	for _, other := range others {
		if other == amended {
			addLink(c, vault.Supersedes, other, "a stated amendment")
			continue
		}
		note := d.conflict(c, other)
		linked := slices.ContainsFunc(c.Links, func(l vault.Link) bool { return l.To == other.ID })
		if note != "" && !linked {
			addLink(c, vault.Contradicts, other, note)
		}
	}
}

// findAmended returns the earlier conclusion that c most surely replaces, or nil.
// Only the offline rules need this guess: everyone else names what they supersede.
func findAmended(c *vault.Conclusion, others []*vault.Conclusion) *vault.Conclusion {
	if c.Origin != vault.ByRules {
		return nil
	}
	var amended *vault.Conclusion
	best := 0.0
	for _, other := range others {
		fit := amendment(c, other)
		if fit > best && !other.Created.After(c.Created.Time) {
			amended = other
			best = fit
		}
	}
	return amended
}

// amendment says how surely c is meant to replace other; 0 is not at all.
func amendment(c, other *vault.Conclusion) float64 {
	said := c.Claim + "\n" + c.Why
	for _, e := range c.Evidence {
		said += "\n" + e.Quote
	}
	cues, _ := prose.Weigh(said)
	old := prose.Subject(gist(other))
	subject := prose.Subject(gist(c))
	overlap := max(old.Within(subject), subject.Within(old))
	reversed := strings.Contains(c.Claim, " instead") && prose.Reverses(c.Claim, other.Claim)
	if (cues.Has(prose.Amends) || reversed) && old.Shared(subject) >= 2 && overlap >= 0.4 && !sharesRecord(c, other) {
		return overlap
	}
	return 0
}

func sharesRecord(a, b *vault.Conclusion) bool {
	return len(a.Evidence) > 0 && Quotes(b, a.Evidence[0])
}

// conflict says how c goes against other, or is empty.
func (d *Detector) conflict(c, other *vault.Conclusion) string {
	if c.Origin == vault.ByTools || sharesRecord(c, other) {
		return ""
	}
	if premise := d.deniedPremise(c, other); premise != nil {
		return "it goes against the premise that " + premise.Text
	}
	if c.Origin != vault.ByRules || c.Kind == vault.Gotcha {
		return ""
	}
	claim := gist(c)
	old := gist(other)
	if prose.Subject(claim).Likeness(prose.Subject(old)) < sameSubject {
		return ""
	}
	if prose.Denies(claim, old) || swapped(claim, old) || prose.Reverses(c.Claim, other.Claim) {
		return "the same subject with another answer"
	}
	return ""
}

// deniedPremise returns the first premise of other that c's words deny, or nil.
// A premise with a check counts too, since a decision comes before the edit that
// would break the check. One that is already broken is reported as that.
func (d *Detector) deniedPremise(c, other *vault.Conclusion) *vault.Premise {
	said := c.Claim + "\n" + c.Why
	subject := prose.Subject(said)
	for i, premise := range other.Premises {
		within := prose.Subject(premise.Text).Within(subject)
		touched := within == 1 || within >= 0.5 && premise.Check == nil
		if !premise.Worded() || !touched || !prose.Denies(said, premise.Text) {
			continue
		}
		judged := d.judge.Apply(other)
		if judged.Premises[i].Verdict != vault.Broken {
			return &premise
		}
	}
	return nil
}

// swapped is true for "A instead of B" against "B instead of A".
func swapped(a, b string) bool {
	lostA := terms.SetOf(prose.Loser(a))
	lostB := terms.SetOf(prose.Loser(b))
	if len(lostA) == 0 || len(lostB) == 0 {
		return false
	}
	return lostA.Likeness(lostB) < 0.5 && lostA.Within(terms.SetOf(b)) == 1 && lostB.Within(terms.SetOf(a)) == 1
}
