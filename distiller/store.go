package distiller

import (
	"fmt"
	"slices"

	"kedge/distiller/offline"
	"kedge/internal/terms"
	"kedge/vault"
	"kedge/vault/boundary"
)

// conceptsPerNote keeps a model from making a concept of every noun.
const conceptsPerNote = 3

// store hands a reply to the write boundary, and counts the conclusions that it turned away.
func (j *job) store(w *boundary.Writer, r reply, b batch) (refused int, err error) {
	from := boundary.Source{Origin: vault.ByModel, Session: j.session, Anchors: j.withLeadIn(b.anchors())}
	said := terms.SetOf(b.String())
	for range r.malformed {
		w.Refuse("", "it has no claim", from)
	}
	stored := 0
	for _, n := range r.conclusions {
		if stored == perReply {
			w.Refuse(n.Claim, fmt.Sprintf("a reply may give at most %d conclusions", perReply), from)
		} else if j.storeNote(w, n, said, from) {
			stored++
		}
	}
	refused = r.malformed + len(r.conclusions) - stored
	for _, id := range r.retract {
		// A model seldom says which conclusion takes a note's place, so any refused one may have been that.
		if refused > 0 {
			w.Refuse("Retract "+id, "a conclusion that may have replaced it was refused", from)
		} else if err := w.Retract(id, j.session); err != nil {
			return 0, err
		}
	}
	for _, concept := range r.concepts[:min(len(r.concepts), perReply)] {
		if !isNamedIn(concept.Name, said) || !drawnFrom(concept.Definition, said) {
			continue
		}
		if !slices.Contains(vault.ConceptTypes, concept.Type) {
			// The definition is good without it.
			concept.Type = ""
		}
		if _, err := w.Concept(concept, from); err != nil {
			w.Refuse("Concept "+concept.Name, err.Error(), from)
			refused++
		}
	}
	return refused, j.storeHandover(w, r.handover, said)
}

// withLeadIn puts the turn before some anchors in front of them, since their first words may answer it.
func (j *job) withLeadIn(anchors []*vault.Anchor) []*vault.Anchor {
	if before := j.leadIn(anchors[0]); before != nil {
		return append([]*vault.Anchor{before}, anchors...)
	}
	return anchors
}

// storeNote also makes the concepts that a note is about, if the session names them or they are known.
func (j *job) storeNote(w *boundary.Writer, n note, said terms.Set, from boundary.Source) bool {
	about := vault.Distinct(append(n.About, n.Linked(vault.About)...))
	about = slices.DeleteFunc(about, func(name string) bool { return !isNamedIn(name, said) && j.catalog.Concept(name) == nil })
	about = about[:min(len(about), conceptsPerNote)]
	n.Links = slices.DeleteFunc(n.Links, func(l vault.Link) bool { return l.Rel == vault.About })
	for _, name := range about {
		n.Links = append(n.Links, vault.Link{Rel: vault.About, To: name})
	}
	var result boundary.Result
	var err error
	if n.Amends != "" {
		result, err = w.Amend(n.Amends, n.Proposal, from)
	} else {
		result, err = w.Propose(n.Proposal, from)
	}
	if err != nil {
		return false
	}
	if result.New {
		j.outcome.Added++
	}
	for _, name := range about {
		if _, err := w.Concept(vault.Concept{Name: name}, from); err != nil {
			w.Refuse("Concept "+name, err.Error(), from)
		}
	}
	return true
}

func isNamedIn(name string, said terms.Set) bool {
	return len(name) >= 3 && terms.SetOf(name).Within(said) == 1
}

func (j *job) storeHandover(w *boundary.Writer, stopped vault.Stopped, said terms.Set) error {
	for _, part := range stopped.Parts() {
		if !drawnFrom(string(*part.Text), said) && !legible(string(*part.Text)) {
			*part.Text = ""
		}
	}
	h := offline.Handover(j.all)
	old := j.project.HandoverOf(j.session)
	switch {
	case h.ID == "" || old != nil && old.Origin == vault.ByAgent:
		return nil
	case stopped != (vault.Stopped{}):
		h.Stopped = stopped
		h.Origin = vault.ByModel
	case old != nil && old.Origin == vault.ByModel:
		// What was open at the end of an earlier batch is not open any longer.
		j.carryOver(&h)
	default:
		return nil
	}
	return j.writeHandover(w, h)
}
