package boundary

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"kedge/internal/ident"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

// Mark is a decision recorded on purpose.
type Mark struct {
	Decided    string `json:"decided" jsonschema:"what was decided, in one sentence"`
	Why        string `json:"why,omitempty" jsonschema:"the reason, and what was rejected"`
	Uncertain  string `json:"uncertain,omitempty" jsonschema:"what is still unsure"`
	Concept    string `json:"concept,omitempty" jsonschema:"the service, table, job or term that it concerns"`
	Supersedes string `json:"supersedes,omitempty" jsonschema:"the id of the note that it replaces"`
	Kind       string `json:"kind,omitempty" jsonschema:"if it is no decision: convention, gotcha, dead-end, assumption or question"`
}

const (
	// marksSession holds the marks made outside any session.
	marksSession = "marks"

	exchangeEntries = 4
	exchangeLength  = 4000
)

// Mark stores an anchor that never expires, with the exchange that led to it,
// and the conclusion that it states. from.Anchors are the session's.
func (w *Writer) Mark(m Mark, from Source) (Result, error) {
	w.redactor.All(&m)
	said := text.Line(m.Decided)
	if text.Letters(said) == "" {
		return Result{}, errors.New(`a mark needs words: say what was decided and why, as in "chose B over A because X"`)
	}
	anchor := w.markAnchor(m, from)
	proposal := m.proposal(said)
	proposal.Evidence = []vault.Evidence{{Quote: said, Record: anchor.ID}}
	from.Anchors = []*vault.Anchor{anchor}
	from.Session = anchor.Session
	result, err := w.Propose(proposal, from)
	if err != nil {
		return result, err
	}
	data, err := anchor.Markdown()
	if err != nil {
		return result, err
	}
	w.tx.put(w.project.AnchorPath(anchor.Session, anchor.ID), data)
	if m.Concept != "" {
		_, err = w.Concept(vault.Concept{Name: m.Concept}, from)
	}
	return result, err
}

// Opposed is a live conclusion that another seems to go against.
type Opposed struct {
	ID, Claim string
	// Premise is set if it is this that is contradicted, and not the claim.
	Premise string
}

// Opposes lists the live conclusions that the one with an id contradicts, unless
// a person has settled that.
func (w *Writer) Opposes(id string) (opposed []Opposed) {
	c := w.tx.Get(id)
	if c == nil {
		return nil
	}
	// The contests of a conclusion that this write has made are not yet folded.
	isNew := w.tx.catalog.Get(id) == nil
	for _, target := range c.Linked(vault.Contradicts) {
		other := w.tx.Get(target)
		open := isNew || slices.Contains(w.tx.State(id).Contests, target)
		if open && other != nil && other.Status.Live() {
			opposed = append(opposed, Opposed{ID: other.ID, Claim: other.Claim, Premise: c.DoubtedPremise(other.ID)})
		}
	}
	return opposed
}

// proposal is the conclusion that a mark states. said is m.Decided on one line.
func (m Mark) proposal(said string) vault.Proposal {
	proposal := vault.Proposal{
		Kind:  cmp.Or(m.Kind, vault.Decision),
		Claim: said,
		Why:   m.Why,
		Basis: vault.Stated,
		Open:  []string{m.Uncertain},
		Tags:  []string{vault.MarkTag},
	}
	if m.Why == "" {
		proposal.Claim, proposal.Why = prose.Reason(said)
	}
	if loser := prose.Loser(said); loser != "" {
		proposal.Rejected = []vault.Rejected{{Option: loser}}
	}
	if condition := prose.Condition(said + ". " + m.Why); condition != "" {
		proposal.Premises = []vault.Premise{{Text: condition}}
	}
	if m.Concept != "" {
		proposal.Links = []vault.Link{{Rel: vault.About, To: m.Concept}}
	}
	if m.Supersedes != "" {
		proposal.Links = append(proposal.Links, vault.Link{Rel: vault.Supersedes, To: m.Supersedes})
	}
	return proposal
}

func (w *Writer) markAnchor(m Mark, from Source) *vault.Anchor {
	words := text.Line(m.Decided)
	for _, part := range [][2]string{{"Why", m.Why}, {"Uncertain", m.Uncertain}, {"Concept", m.Concept}} {
		if part[1] != "" {
			words += "\n" + part[0] + ": " + strings.TrimSpace(part[1])
		}
	}
	a := &vault.Anchor{
		Session: cmp.Or(from.Session, marksSession), Time: vault.Now(), Filed: vault.Now(),
		Source: vault.FromLive, Mark: true, Worktree: w.project.Checkout.Root,
	}
	for _, earlier := range from.Anchors {
		a.Host = cmp.Or(a.Host, earlier.Host)
	}
	a.ID = ident.Of(a.Session, words)
	a.Branch, a.Commit = w.head()
	a.Entries = []vault.Entry{{Role: vault.RoleMark, Record: a.ID, Text: words}}
	attachExchange(a, from.Anchors)
	return a
}

// attachExchange copies the words that a mark is about. When those were said
// before the last compaction, the agent knew them only from its summary.
func attachExchange(mark *vault.Anchor, session []*vault.Anchor) {
	best, compactedSince := closestAnchor(mark.Entries[0].Text, session)
	if best == nil {
		return
	}
	if compactedSince {
		mark.Source = vault.FromSummary
		mark.Anchors = []string{best.ID}
	}
	spoken := slices.DeleteFunc(slices.Clone(best.Entries), func(e vault.Entry) bool { return !e.Spoken() })
	if len(spoken) > exchangeEntries {
		spoken = slices.Delete(spoken, 1, len(spoken)-exchangeEntries+1)
	}
	for _, e := range spoken {
		e.Text = text.Clip(e.Text, exchangeLength)
		mark.Entries = append(mark.Entries, e)
	}
}

// closestAnchor returns the live anchor that shares most with some words, or nil,
// and whether the session was compacted after it.
func closestAnchor(words string, session []*vault.Anchor) (best *vault.Anchor, compactedSince bool) {
	subject := prose.Subject(words)
	bestFit := 0.0
	for _, a := range session {
		if a.Source == vault.FromSummary && a.Agent == "" {
			compactedSince = best != nil
		}
		if a.Source != vault.FromLive || a.Mark || a.Abandoned || a.Agent != "" {
			continue
		}
		said := ""
		for _, e := range a.Entries {
			if e.Spoken() && !strings.HasPrefix(e.Text, "/") {
				said += e.Text + "\n"
			}
		}
		// Of two that fit about as well, the later one is meant.
		fit := subject.Within(terms.SetOf(said))
		if said != "" && fit >= 0.8*bestFit {
			best = a
			bestFit = max(fit, bestFit)
			compactedSince = false
		}
	}
	return best, compactedSince
}
