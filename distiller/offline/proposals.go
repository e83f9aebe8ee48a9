package offline

import (
	"cmp"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// worthKeeping takes about two cues: a decision and its reason, say.
	worthKeeping = 3.0
	perTurn      = 2
	// A batch yields at most this many, and one more for each stretch of sentences.
	perBatch     = 3
	stretch      = 45
	samePoint    = 0.3
	nearbyTurns  = 4
	maxQuotes    = 3
	supportShare = 0.22
)

// Proposals picks the few statements in some anchors that are worth keeping.
// premises are those, in words, of known conclusions: a statement that goes
// against one is worth keeping for that alone.
func Proposals(anchors []*vault.Anchor, premises []string) (proposals []vault.Proposal) {
	all := statements(anchors)
	for _, s := range all {
		if s.score < worthKeeping && s.deniesOne(premises) {
			s.score = worthKeeping
		}
	}
	chosen := choose(all)
	var latest *statement
	for i, s := range all {
		switch {
		case latest != nil && s.revises(latest):
			if p := &proposals[len(proposals)-1]; !strings.Contains(p.Claim, prose.Plain(s.claim)) {
				p.Claim += " Revised: " + prose.Plain(s.claim)
				p.Evidence = slices.Insert(p.Evidence, 1, s.anchor.Quote(s.entry, s.claim))
			}
		case slices.Contains(chosen, s):
			proposals, latest = append(proposals, s.proposal(all, i)), s
		}
	}
	return proposals
}

// revises is true for a user's "make it 25", which changes an earlier statement
// and means nothing without it.
func (s *statement) revises(earlier *statement) bool {
	if s.entry.Role != vault.RoleUser || s.turn <= earlier.turn || s.turn-earlier.turn > nearbyTurns {
		return false
	}
	cues, shared := prose.CuesIn(s.claim), s.subject.Shared(earlier.subject)
	bothCount := prose.Values(s.claim) != nil && prose.Values(earlier.claim) != nil
	return cues.Has(prose.Revises) && !cues.Has(prose.Asks|prose.Settles) && shared < 3 && (shared > 0 || bothCount && len(s.subject) <= 5)
}

func (s *statement) deniesOne(premises []string) bool {
	spoken := s.entry.Role == vault.RoleUser || s.entry.Role == vault.RoleAssistant
	return spoken && len(s.subject) >= 2 && slices.ContainsFunc(premises, func(premise string) bool { return prose.Denies(s.claim, premise) })
}

// choose takes the best statements, each making a point of its own.
func choose(all []*statement) (chosen []*statement) {
	ranked := slices.DeleteFunc(slices.Clone(all), func(s *statement) bool { return s.score < worthKeeping })
	slices.SortStableFunc(ranked, func(a, b *statement) int { return cmp.Compare(b.score, a.score) })
	inTurn := map[int]int{}
	for _, s := range ranked {
		said := slices.ContainsFunc(chosen, func(other *statement) bool {
			overlapping := other.entry.Record == s.entry.Record && (other.claim == s.claim || other.sequel != "" && text.ContainsAny(s.words(), other.sequel) || s.sequel != "" && text.ContainsAny(other.words(), s.sequel))
			// A later change of mind is on the same subject, and must not be taken for a repeat.
			changed := other.turn != s.turn && ((s.cues|other.cues).Has(prose.Amends) && !prose.Agree(s.claim, other.claim) || prose.Reverses(s.claim, other.claim))
			return overlapping || !changed && (s.subject.Likeness(other.subject) >= samePoint || max(s.turn-other.turn, other.turn-s.turn) <= nearbyTurns && s.subject.Within(other.subject) >= 0.6)
		})
		if !said && len(chosen) < perBatch+len(all)/stretch && (inTurn[s.turn] < perTurn || s.cues.Has(prose.Settles|prose.Decides)) && !overturned(s, all) {
			chosen = append(chosen, s)
			inTurn[s.turn]++
		}
	}
	return chosen
}

// overturned is true for a diagnosis that a later statement takes back.
func overturned(s *statement, all []*statement) bool {
	return s.cues.Has(prose.Diagnoses) && !s.cues.Has(prose.Rejects|prose.Amends|prose.Warns) && slices.ContainsFunc(all[slices.Index(all, s)+1:], func(later *statement) bool {
		takesBack := later.cues.Has(prose.Amends) || later.cues.Has(prose.Rejects) && prose.RulesOut(later.claim)
		return takesBack && later.entry.Record != s.entry.Record && later.subject.Shared(s.subject) >= 2 && later.subject.Within(s.subject) >= 0.25
	})
}

func (s *statement) kind() string {
	switch {
	case s.cues.Has(prose.Closes | prose.Decides):
		return vault.Decision
	case s.cues.Has(prose.Rejects) && prose.RulesOut(s.claim):
		return vault.DeadEnd
	case s.cues.Has(prose.Prescribes) && s.entry.Role == vault.RoleUser:
		return vault.Convention
	case s.cues.Has(prose.Diagnoses | prose.Warns):
		return vault.Gotcha
	case s.cues.Has(prose.Rejects) || s.entry.Role == vault.RoleUser || s.entry.Role == vault.RolePlan:
		return vault.Decision
	}
	return vault.Gotcha
}

func (s *statement) proposal(all []*statement, at int) vault.Proposal {
	p := vault.Proposal{Kind: s.kind(), Claim: prose.Plain(s.claim), Why: prose.Plain(s.sequel), Basis: vault.Observed}
	// The claim stays the whole sentence, as it was said.
	if _, why := prose.Reason(p.Claim); why != "" {
		p.Why = text.Line(why + ". " + p.Why)
	}
	if s.entry.Role == vault.RoleUser {
		p.Basis = vault.Stated
	}
	if s.cues.Has(prose.Hedges) {
		p.Basis = vault.Suspected
	}
	p.Evidence = []vault.Evidence{s.anchor.Quote(s.entry, s.words())}
	for _, other := range s.support(all, at) {
		p.Evidence = append(p.Evidence, other.anchor.Quote(other.entry, other.words()))
		if p.Why == "" && !s.cues.Has(prose.Explains) && other.cues.Has(prose.Explains) && other.entry.Role == vault.RoleUser && other.turn <= s.turn && s.cues.Has(prose.Closes) {
			p.Why = prose.Plain(other.words())
		}
	}
	s.addConditions(&p)
	p.Trace = traceOf(p)
	return p
}

func (s *statement) addConditions(p *vault.Proposal) {
	for _, sentence := range []string{prose.Plain(s.claim), prose.Plain(s.sequel)} {
		var premises []vault.Premise
		if condition := prose.Condition(sentence); len(prose.Subject(condition)) > 0 {
			premises = []vault.Premise{{Text: condition}}
		}
		loser := prose.Loser(sentence)
		if loser != "" && p.Kind != vault.Gotcha {
			_, because := prose.Reason(sentence)
			p.Rejected = append(p.Rejected, vault.Rejected{Option: loser, Because: because})
		}
		// The condition in a sentence that only turns something down is that rejection's.
		if n := len(p.Rejected); loser != "" && n > 0 && prose.RulesOut(sentence) && p.Kind != vault.DeadEnd {
			p.Rejected[n-1].Premises = premises
		} else {
			p.Premises = append(p.Premises, premises...)
		}
	}
}

// support finds where the same point is made in other records nearby: the
// user's question, the reason given earlier, the summing up afterwards.
func (s *statement) support(all []*statement, at int) (found []*statement) {
	fit := func(other *statement) float64 {
		shared := other.subject.Shared(s.subject)
		if shared < 2 || len(text.Letters(other.claim)) < 20 || len(other.claim) > 500 || other.cues.Has(prose.Narrates) && other.entry.Role != vault.RoleUser {
			return 0
		}
		weight := 1 + max(0, other.cues.Weight())/4
		switch other.entry.Role {
		case vault.RoleUser:
			weight += 0.5
		case vault.RoleThinking:
			weight /= 2
		}
		return weight * float64(shared) / float64(min(len(s.subject), len(other.subject))+2)
	}
	near := slices.DeleteFunc(slices.Clone(all[max(0, at-400):min(len(all), at+400)]), func(other *statement) bool {
		return other.entry.Record == s.entry.Record || max(other.turn-s.turn, s.turn-other.turn) > nearbyTurns || fit(other) < supportShare ||
			other.turn > s.turn && other.cues.Has(prose.Amends) || prose.Reverses(s.claim, other.claim)
	})
	slices.SortStableFunc(near, func(a, b *statement) int { return cmp.Compare(fit(b), fit(a)) })
	for _, other := range near {
		if len(found) < maxQuotes-1 && !slices.ContainsFunc(found, func(f *statement) bool { return f.entry.Record == other.entry.Record }) {
			found = append(found, other)
		}
	}
	return found
}

func traceOf(p vault.Proposal) (steps []vault.Step) {
	for _, premise := range p.Premises {
		steps = append(steps, vault.Step{Step: "premise", Text: premise.Text})
	}
	for _, rejected := range p.Rejected {
		steps = append(steps, vault.Step{Step: "alternative", Text: rejected.Option})
	}
	if reason := p.FurtherReason(); reason != "" {
		steps = append(steps, vault.Step{Step: "reason", Text: reason})
	}
	if steps == nil {
		return nil
	}
	return append(steps, vault.Step{Step: "resolution", Text: p.Claim})
}
