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
	d.linkReversals(c, others)
	amended := d.findAmended(c, others)
	if amended != nil {
		c.Links = slices.DeleteFunc(c.Links, func(l vault.Link) bool { return l.To == amended.ID })
		addLink(c, vault.Supersedes, amended, "a stated amendment")
	}
	for _, other := range others {
		if linksTo(c, other) || c.Origin == vault.ByTools || sharesRecord(c, other) {
			continue
		}
		if premise := d.deniedPremise(c, other); premise != nil {
			c.Links = append(c.Links, vault.DoubtLink(other.ID, premise.Text))
		} else if d.conflicts(c, other) {
			addLink(c, vault.Contradicts, other, "the same subject with another answer")
		}
	}
}

// findAmended returns the earlier conclusion that c most surely replaces, or nil.
// Only the offline rules need this guess: everyone else names what they supersede.
func (d *Detector) findAmended(c *vault.Conclusion, others []*vault.Conclusion) *vault.Conclusion {
	if c.Origin != vault.ByRules || d.stance(c).IsPick() || len(c.Linked(vault.Supersedes)) > 0 {
		return nil
	}
	var amended *vault.Conclusion
	best := 0.0
	for _, other := range others {
		fit := amendment(c, other)
		if fit <= best || other.Created.After(c.Created.Time) || d.stance(c).Apart(d.stance(other)) {
			continue
		}
		// News about a premise shares words with a claim without replacing it.
		if d.deniedPremise(c, other) == nil || prose.Denies(gist(c), bareClaim(other)) {
			amended = other
			best = fit
		}
	}
	return amended
}

// amendment says how surely c is meant to replace other; 0 is not at all.
func amendment(c, other *vault.Conclusion) float64 {
	said := statement(c) + "\n" + c.Why
	for _, e := range c.Evidence {
		said += "\n" + e.Quote
	}
	// These words open a new rule as often as they change an old one.
	cues, _ := prose.Weigh(strings.ReplaceAll(strings.ToLower(said), "from now on", ""))
	old := prose.Subject(bareClaim(other))
	subject := prose.Subject(gist(c))
	overlap := max(old.Within(subject), subject.Within(old))
	reversed := strings.Contains(statement(c), " instead") && prose.Reverses(statement(c), statement(other))
	if (cues.Has(prose.Amends) || reversed) && old.Shared(subject) >= 2 && overlap >= 0.4 && !sharesRecord(c, other) {
		return overlap
	}
	return 0
}

// bareClaim is the gist of a claim without its condition.
func bareClaim(c *vault.Conclusion) string {
	bare, _ := prose.Grounds(statement(c))
	if len(prose.Subject(bare)) >= 2 {
		return bare
	}
	return gist(c)
}

func sharesRecord(a, b *vault.Conclusion) bool {
	return len(a.Evidence) > 0 && Quotes(b, a.Evidence[0])
}

// conflicts reports whether c gives another answer on the subject of other.
func (d *Detector) conflicts(c, other *vault.Conclusion) bool {
	if !readByRules(c) || c.Kind == vault.Gotcha || c.Kind == vault.Question {
		return false
	}
	// The words of a question say nothing of its answer, so picks are compared by their parts alone.
	if d.stance(c).IsPick() || d.stance(other).IsPick() || d.stance(c).Apart(d.stance(other)) {
		return false
	}
	claim := gist(c)
	old := gist(other)
	if prose.Subject(claim).Likeness(prose.Subject(old)) < sameSubject {
		return false
	}
	return prose.Denies(claim, old) || swapped(claim, old) || prose.Reverses(statement(c), statement(other))
}

// assumed returns a conclusion's premises, or if it lists none, the condition that its words give.
func assumed(c *vault.Conclusion) []vault.Premise {
	if len(c.Premises) > 0 {
		return c.Premises
	}
	condition := prose.Condition(statement(c))
	if condition == "" && c.Why != "" {
		condition = prose.Condition("so because " + c.Why)
	}
	if condition == "" {
		return nil
	}
	return []vault.Premise{{Text: condition}}
}

// deniedPremise returns the first premise of other that c's words deny, or nil.
// A premise with a check counts too, since a decision comes before the edit that
// would break the check. One that is already broken is reported as that.
func (d *Detector) deniedPremise(c, other *vault.Conclusion) *vault.Premise {
	said := statement(c) + "\n" + c.Why
	if d.stance(c).IsPick() {
		// "How many workers?: 3" counts workers as "workers is 3" does.
		said = strings.Replace(said, ": ", " is ", 1)
	}
	subject := prose.Subject(said)
	for i, premise := range assumed(other) {
		within := prose.Subject(premise.Text).Within(subject)
		touched := within == 1 || within >= 0.5 && premise.Check == nil
		if !premise.Worded() || !touched || !prose.Denies(said, premise.Text) {
			continue
		}
		if len(other.Premises) == 0 || d.judge.Apply(other).Premises[i].Verdict != vault.Broken {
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
