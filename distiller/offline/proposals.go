package offline

import (
	"slices"

	"kedge/internal/offer"
	"kedge/internal/prose"
	"kedge/vault"
)

// nearby is how many exchanges back a reply can reach.
const nearby = 4

// Proposals is Settled for anchors that are all fresh.
func Proposals(anchors []*vault.Anchor, premises []string) []vault.Proposal {
	return Settled(anchors, func(*vault.Anchor) bool { return true }, premises)
}

// Settled returns what a person settled in a session's fresh anchors, and the causes
// whose fix worked there. premises are those, in words, of known conclusions: news
// that goes against one is worth keeping for that alone.
func Settled(session []*vault.Anchor, fresh func(*vault.Anchor) bool, premises []string) (proposals []vault.Proposal) {
	all := exchanges(session)
	// Each reply is read once, though several before it ask whether it settles anything.
	read := map[*exchange][]vault.Proposal{}
	notesOf := func(x *exchange) []vault.Proposal {
		if _, done := read[x]; !done {
			read[x] = x.notes(premises)
		}
		return read[x]
	}
	for i, x := range all {
		turns := all[i:min(len(all), i+1+nearby)]
		isFresh := func(x *exchange) bool { return x.touches(fresh) }
		if !slices.ContainsFunc(turns, isFresh) {
			continue
		}
		notes := notesOf(x)
		revised := len(notes) > 0 && slices.ContainsFunc(revise(&notes[len(notes)-1], turns[1:], notesOf), isFresh)
		if isFresh(x) || revised {
			raised := x.earlier
			if raised != nil && len(notesOf(raised)) > 0 {
				raised = nil
			}
			x.addBackground(notes, raised, turns[1:])
			proposals = append(proposals, notes...)
		}
		proposals = append(proposals, x.approved(fresh)...)
		if cause, found := provenCause(turns); found && slices.ContainsFunc(turns[:min(len(turns), 2)], isFresh) {
			proposals = append(proposals, cause)
		}
	}
	for i := range proposals {
		proposals[i].Trace = traceOf(proposals[i])
	}
	return proposals
}

// notes returns what one reply settles. The first reading that fits is taken,
// from the most structured to the least.
func (x *exchange) notes(premises []string) []vault.Proposal {
	var notes []vault.Proposal
	switch answers := offer.Answers(x.reply.Text); {
	case answers != nil:
		notes = x.answered(answers)
	case !x.typed():
		return nil
	default:
		for _, read := range []func() []vault.Proposal{x.answeredInTurn, x.picked, x.stated, x.agreed} {
			if notes = read(); notes != nil {
				break
			}
		}
		notes = append(notes, x.news(premises, notes)...)
	}
	// A long list of files is the work of the whole turn, and says little of one note.
	if files := x.edited(); len(files) <= 2*maxFiles {
		for i := range notes {
			notes[i].Files = slices.Clone(files[:min(len(files), maxFiles)])
		}
	}
	return notes
}

// note is a decision that the person settled with some words of the reply.
func (x *exchange) note(claim, words string) vault.Proposal {
	return vault.Proposal{
		Kind: vault.Decision, Claim: claim, Basis: vault.Stated,
		Evidence: []vault.Evidence{x.reply.quote(words)},
	}
}

// revise adds to a note each later "make it 25", which means nothing without it,
// and returns the exchanges that had one.
func revise(p *vault.Proposal, later []*exchange, notesOf func(*exchange) []vault.Proposal) (revising []*exchange) {
	subject := prose.Subject(p.Claim, p.Why)
	for _, x := range later {
		if len(notesOf(x)) > 0 {
			break
		}
		for _, s := range prose.Sentences(x.reply.Text) {
			own := prose.Subject(s.Text)
			bothCount := prose.Values(s.Text) != nil && prose.Values(p.Claim) != nil
			if x.typed() && isRevision(s) && (own.Shared(subject) > 0 || bothCount && len(own) <= 5) {
				p.Claim = prose.WithRevision(p.Claim, withoutOpener(prose.Plain(s.Text)))
				p.Evidence = slices.Insert(p.Evidence, 1, x.reply.quote(s.Text))
				revising = append(revising, x)
			}
		}
	}
	return revising
}

func isRevision(s prose.Sentence) bool {
	return s.Cues.Has(prose.Revises) && !s.Cues.Has(prose.Asks|prose.Settles|prose.Decides)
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
