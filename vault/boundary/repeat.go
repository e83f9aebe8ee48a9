package boundary

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"kedge/vault"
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
	state := w.ledger[known.ID]
	if state.Status == "" && known.Scope != vault.Shared {
		// A crash came between this conclusion's file and its events.
		w.record(vault.OpAdded, known.ID, "", w.logsOf(false, known)...)
		if err := w.applyLinks(known); err != nil {
			return err
		}
	}
	more := vault.Proposal{Evidence: slices.DeleteFunc(again.Evidence, func(e vault.Evidence) bool { return quotesSame(known, e) })}
	if state.Reviewed && len(more.Evidence) < len(again.Evidence) || len(known.Evidence) >= maxEvidence {
		more.Evidence = nil
	}
	if from.Origin == vault.ByPerson || from.Origin == vault.ByAgent && known.Status == vault.Unreviewed {
		again.Evidence = more.Evidence
		more = again.Proposal
		more.Links = slices.DeleteFunc(more.Links, func(link vault.Link) bool { return link.To == known.ID })
	}
	merged := known.Proposal
	if merge(&merged, more); reflect.DeepEqual(merged, known.Proposal) {
		return nil
	}
	// A shared file must be the same wherever it is shared from, or merges would conflict.
	if state.WasShared || known.Scope == vault.Shared {
		if merged.Evidence = known.Evidence; !reflect.DeepEqual(merged, known.Proposal) {
			return fmt.Errorf("%s has this claim and is shared: change it with `kedge edit %[1]s`", known.ID)
		}
		return nil
	}
	w.record(vault.OpRepeated, known.ID, "", w.logsOf(false, known)...)
	added := &vault.Conclusion{Header: known.Header, Status: known.Status, Scope: known.Scope, Proposal: vault.Proposal{Links: merged.Links[len(known.Links):]}}
	return cmp.Or(w.amend(known, func(c *vault.Conclusion) { merge(&c.Proposal, more) }), w.applyLinks(added))
}

// merge adds to a proposal what another account of its claim has and it lacks.
func merge(p *vault.Proposal, more vault.Proposal) {
	same := func(s string) string { return s }
	if !strings.Contains(p.Why, more.Why) {
		p.Why = strings.TrimSpace(p.Why + "\n\n" + more.Why)
	}
	p.Fix, p.Surprise = cmp.Or(more.Fix, p.Fix), cmp.Or(more.Surprise, p.Surprise)
	p.Open, p.Tags, p.Refs = union(p.Open, more.Open, same), union(p.Tags, more.Tags, same), union(p.Refs, more.Refs, same)
	p.Files, p.Cues = union(p.Files, more.Files, same), union(p.Cues, more.Cues, same)
	p.Evidence = union(p.Evidence, more.Evidence, func(e vault.Evidence) string { return e.Record + e.Quote })
	p.Rejected = union(p.Rejected, more.Rejected, func(r vault.Rejected) string { return r.Option })
	p.Links = union(p.Links, more.Links, func(l vault.Link) string { return l.Rel + l.To })
	p.Premises = union(p.Premises, more.Premises, func(premise vault.Premise) string {
		if premise.Check != nil {
			return premise.Check.String()
		}
		return premise.Text
	})
}

func union[T any](list, more []T, key func(T) string) []T {
	for _, item := range more {
		if len(list) < vault.MaxItems && !slices.ContainsFunc(list, func(known T) bool { return key(known) == key(item) }) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

// quotesSame reports whether c already quotes the same place.
func quotesSame(c *vault.Conclusion, e vault.Evidence) bool {
	return slices.ContainsFunc(c.Evidence, func(known vault.Evidence) bool {
		return known.Record == e.Record && (e.Record != "" || known.Quote == e.Quote)
	})
}
