package boundary

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"kedge/vault"
)

// amendmentNote marks the link from a better account of a claim to the one that it replaces.
const amendmentNote = "the same claim, amended"

// Amend stores a better reason, fix, premise or rejected option for a conclusion, as a new version
// with the same claim. That replaces an unreviewed one at once, and a kept one when a person keeps it.
func (w *Writer) Amend(id string, better vault.Proposal, from Source) (Result, error) {
	old, err := w.Resolve(id)
	if err == nil && !old.Status.Live() {
		err = fmt.Errorf("%s is %s", old.ID, old.Status)
	}
	if err == nil {
		old, err = w.whole(old)
	}
	if err != nil {
		err = fmt.Errorf("it amends no live note: %w", err)
		w.Refuse(better.Claim, err.Error(), from)
		return Result{}, err
	}
	better.Kind = old.Kind
	better.Claim = old.Claim
	better.Links = slices.DeleteFunc(better.Links, func(l vault.Link) bool { return l.Rel != vault.About })
	from.amends = true
	c := draft(better, from)
	return w.refusing(c, from, func() (Result, error) {
		// Only what is new is admitted: the old quotes are of another session, and an old check may be broken.
		if err := w.admit(c, from); err != nil {
			return Result{}, err
		}
		if w.repeats.Forgotten(c) {
			return Result{}, ErrUnwanted
		}
		if waiting := w.sameAmendment(c, old); waiting != nil {
			return Result{ID: waiting.ID}, nil
		}
		if !inherit(c, old) {
			return Result{}, errors.New("it adds nothing to the note that it amends")
		}
		c.Links = append(c.Links, vault.Link{Rel: vault.Supersedes, To: old.ID, Note: amendmentNote})
		return Result{ID: c.ID, New: true}, w.store(c, from)
	})
}

// whole returns a conclusion with its quotes and cues, which the catalog may leave out.
func (w *Writer) whole(c *vault.Conclusion) (*vault.Conclusion, error) {
	if w.tx.Changed(c.ID) {
		return c, nil
	}
	return vault.ReadConclusion(c.Path)
}

// sameAmendment finds the version that an earlier reading of the same words made, whatever became of it.
func (w *Writer) sameAmendment(c, old *vault.Conclusion) *vault.Conclusion {
	for _, id := range w.repeats.WithClaim(old.Claim) {
		other := w.tx.Get(id)
		if other != nil && slices.ContainsFunc(other.Links, isAmendment) && len(other.Evidence) > 0 && other.Evidence[0].Record == c.Evidence[0].Record {
			return other
		}
	}
	return nil
}

func isAmendment(l vault.Link) bool { return l.Rel == vault.Supersedes && l.Note == amendmentNote }

// inherit gives an amendment what it leaves unsaid, and reports whether it changes anything.
func inherit(c, old *vault.Conclusion) bool {
	changes := c.Why != "" && c.Why != old.Why || c.Fix != "" && c.Fix != old.Fix
	kept := old.Proposal
	kept.Why = ""
	kept.Fix = cmp.Or(c.Fix, old.Fix)
	kept.Links = slices.DeleteFunc(slices.Clone(old.Links), func(l vault.Link) bool { return l.Rel == vault.Supersedes })
	// A premise in words gives way to the same one with a check.
	kept.Premises = slices.DeleteFunc(slices.Clone(old.Premises), func(p vault.Premise) bool {
		return p.Check == nil && slices.ContainsFunc(c.Premises, func(own vault.Premise) bool { return restsOn(own.Text, p) })
	})
	for _, p := range c.Premises {
		changes = changes || !slices.ContainsFunc(old.Premises, func(known vault.Premise) bool { return premiseKey(known) == premiseKey(p) })
	}
	c.Why = cmp.Or(c.Why, old.Why)
	c.Basis = cmp.Or(old.Basis, c.Basis)
	c.Operational = old.Operational
	merge(&c.Proposal, kept)
	return changes || len(c.Rejected) > len(old.Rejected)
}
