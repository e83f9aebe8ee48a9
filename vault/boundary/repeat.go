package boundary

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"kedge/vault"
	"kedge/vault/internal/repeats"
)

const maxEvidence = 12

// repeat adds a repeat's evidence to the conclusion that it repeats, and whatever
// else is new in it if a person gave it.
func (w *Writer) repeat(known, again *vault.Conclusion, from Source) error {
	if !known.Status.Live() {
		return nil
	}
	if from.Keep && known.Status != vault.Kept {
		if err := w.Keep(known); err != nil {
			return err
		}
	}
	state := w.tx.State(known.ID)
	if state.Status == "" && known.Scope != vault.Shared {
		// A crash came between this conclusion's file and its events.
		w.tx.record(vault.OpAdded, known.ID, "", w.tx.logsOf(false, known)...)
		if err := w.applyLinks(known); err != nil {
			return err
		}
	}
	more := additions(known, again, from, state.Reviewed)
	merged := known.Proposal
	merge(&merged, more)
	if reflect.DeepEqual(merged, known.Proposal) {
		return nil
	}
	// A shared file must be the same wherever it is shared from, or merges would conflict.
	if state.WasShared || known.Scope == vault.Shared {
		merged.Evidence = known.Evidence
		if !reflect.DeepEqual(merged, known.Proposal) {
			return fmt.Errorf("%s has this claim and is shared: change it with `kedge edit %[1]s`", known.ID)
		}
		return nil
	}
	w.tx.record(vault.OpRepeated, known.ID, "", w.tx.logsOf(false, known)...)
	newLinks := vault.Proposal{Links: merged.Links[len(known.Links):]}
	added := &vault.Conclusion{Header: known.Header, Status: known.Status, Scope: known.Scope, Proposal: newLinks}
	amendErr := w.tx.amend(known, func(c *vault.Conclusion) { merge(&c.Proposal, more) })
	linkErr := w.applyLinks(added)
	return cmp.Or(amendErr, linkErr)
}

// additions returns the part of a repeat that its source may add to the known conclusion.
func additions(known, again *vault.Conclusion, from Source, reviewed bool) vault.Proposal {
	evidence := slices.DeleteFunc(again.Evidence, func(e vault.Evidence) bool { return repeats.Quotes(known, e) })
	// If the same exchange is read again, its other quotes may be ones that the reviewer took out.
	reread := len(evidence) < len(again.Evidence)
	if reviewed && reread || len(known.Evidence) >= maxEvidence {
		evidence = nil
	}
	var more vault.Proposal
	if from.Origin == vault.ByPerson || from.Origin == vault.ByAgent && known.Status == vault.Unreviewed {
		more = again.Proposal
		more.Links = slices.DeleteFunc(more.Links, func(link vault.Link) bool { return link.To == known.ID })
	}
	more.Evidence = evidence
	return more
}

// merge adds to a proposal what another account of its claim has and it lacks.
func merge(p *vault.Proposal, more vault.Proposal) {
	same := func(s string) string { return s }
	if !strings.Contains(p.Why, more.Why) {
		p.Why = strings.TrimSpace(p.Why + "\n\n" + more.Why)
	}
	p.Fix = cmp.Or(more.Fix, p.Fix)
	p.Surprise = cmp.Or(more.Surprise, p.Surprise)
	p.Open = union(p.Open, more.Open, same)
	p.Tags = union(p.Tags, more.Tags, same)
	p.Refs = union(p.Refs, more.Refs, same)
	p.Files = union(p.Files, more.Files, same)
	p.Cues = union(p.Cues, more.Cues, same)
	p.Evidence = union(p.Evidence, more.Evidence, func(e vault.Evidence) string { return e.Record + e.Quote })
	p.Rejected = union(p.Rejected, more.Rejected, func(r vault.Rejected) string { return r.Option })
	p.Links = union(p.Links, more.Links, func(l vault.Link) string { return l.Rel + l.To })
	p.Premises = union(p.Premises, more.Premises, premiseKey)
}

func premiseKey(premise vault.Premise) string {
	if premise.Check != nil {
		return premise.Check.String()
	}
	return premise.Text
}

func union[T any](list, more []T, key func(T) string) []T {
	for _, item := range more {
		listed := slices.ContainsFunc(list, func(known T) bool { return key(known) == key(item) })
		if !listed && len(list) < vault.MaxItems {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}
