package offline

import (
	"strings"

	"kedge/internal/prose"
	"kedge/vault"
)

// approved returns what the plans that the person then approved give a reason for.
// The rest of a plan is steps, which the diff shows.
func (x *exchange) approved(fresh func(*vault.Anchor) bool) (notes []vault.Proposal) {
	for i, call := range x.work[min(1, len(x.work)):] {
		plan := x.work[i]
		if plan.Role != vault.RolePlan || call.Record != plan.Record || call.Outcome != vault.Succeeded || !fresh(plan.anchor) {
			continue
		}
		for _, s := range prose.Sentences(plan.Text) {
			words := prose.Plain(s.Text)
			argued := strings.Contains(words, " because ") && !s.Cues.Has(prose.Asks|prose.Diagnoses|prose.Hedges)
			if argued && standsAlone(words) && !isChore(words) && len(notes) < perReply {
				p := vault.Proposal{Kind: vault.Decision, Basis: vault.Observed, Claim: words, Why: reasonIn(words)}
				p.Evidence = []vault.Evidence{plan.quote(s.Text)}
				addConditions(&p, words)
				notes = append(notes, p)
			}
		}
	}
	return notes
}
