package distiller

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kedge/index/corpus"
	"kedge/internal/ident"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	relatedNotes = 8
	ownNotes     = 12
	leastShare   = 0.25
	// longestPart bounds one part of a note, so that an imported document does not crowd out the rest.
	longestPart = 800
)

// knownNotes lists the conclusions that bear most on a batch. At the end of a session
// its own follow, since the model is asked to merge them.
func (j *job) knownNotes(b batch, last bool) (notes []string) {
	ids := j.related(b)
	if last {
		ids = append(ids, j.own[max(0, len(j.own)-ownNotes):]...)
	}
	for _, id := range vault.Distinct(ids) {
		if c := j.catalog.Get(id); c != nil && j.isKnown(c) {
			notes = append(notes, j.describe(j.judge.Apply(c)))
		}
	}
	return notes
}

// isKnown is false for the rules' own unreviewed picks from this session, which a model is asked to improve on.
func (j *job) isKnown(c *vault.Conclusion) bool {
	draft := c.Origin == vault.ByRules && c.Session == j.session && c.Status == vault.Unreviewed
	return !draft && (c.Status.Live() || c.Status == vault.Dropped)
}

// related asks the index about each message on its own, since a batch is about many things.
// A note counts by how much of its claim, or of a premise, one message has.
func (j *job) related(b batch) []string {
	best := map[string]float64{}
	for message := range slices.Chunk(b, 1) {
		said := terms.SetOf(message.spoken())
		_, hits := j.finder.Find(message.spoken(), corpus.Concluded, relatedNotes)
		for _, hit := range hits {
			c := hit.Conclusion
			if share := shareSaid(c, said); share >= leastShare && j.isKnown(c) {
				best[c.ID] = max(best[c.ID], share)
			}
		}
	}
	ids := slices.Sorted(maps.Keys(best))
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(best[b], best[a]) })
	return ids[:min(len(ids), relatedNotes)]
}

func shareSaid(c *vault.Conclusion, said terms.Set) float64 {
	share := prose.Subject(c.Claim).Within(said)
	for _, premise := range c.AllPremises() {
		share = max(share, prose.Subject(premise.Text).Within(said))
	}
	for _, rejected := range c.Rejected {
		share = max(share, prose.Subject(rejected.Option).Within(said))
	}
	return share
}

// describe gives a judged note whole, so that a model can tell what is wrong or missing in it.
func (j *job) describe(c *vault.Conclusion) string {
	standing := []string{c.Kind, string(c.Status), string(c.Verdict)}
	if c.Status == vault.Dropped {
		standing = []string{"dropped: do not propose it again"}
	} else if c.Session == j.session {
		standing = append(standing, "this session's")
	}
	if c.Contested {
		standing = append(standing, "contested")
	}
	lines := []string{fmt.Sprintf("- [%s] (%s) %s", ident.Short(c.ID), strings.Join(standing, ", "), text.Line(c.Claim))}
	add := func(label, words string) {
		if words != "" && c.Status != vault.Dropped {
			lines = append(lines, "  "+label+": "+text.Clip(text.Line(words), longestPart))
		}
	}
	add("Why", c.FurtherReason())
	add("Fix", c.Fix)
	for _, premise := range c.Premises {
		add("Assumes", j.describePremise(premise))
	}
	for _, rejected := range c.Rejected {
		add("Rejected", strings.TrimSuffix(rejected.Option+": "+rejected.Because, ": "))
		for _, premise := range rejected.Premises {
			add("  while", j.describePremise(premise))
		}
	}
	for _, outdated := range c.Outdated {
		add("Outdated", j.ifExcerpts(outdated.Found, outdated.Name))
	}
	return strings.Join(lines, "\n")
}

func (j *job) describePremise(p vault.Premise) string {
	if p.Check == nil {
		return p.Text + " (no check)"
	}
	verdict := string(p.Verdict)
	if p.Verdict == vault.Broken {
		verdict = j.ifExcerpts(verdict+": "+p.Found, verdict)
	}
	return fmt.Sprintf("%s (%s; %s)", p.Text, p.Check, verdict)
}

// ifExcerpts chooses between words that may quote the code and words that do not.
func (j *job) ifExcerpts(quoting, plain string) string {
	if j.config.Distiller.Excerpts {
		return quoting
	}
	return plain
}
