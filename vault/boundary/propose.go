package boundary

import (
	"cmp"
	"errors"

	"kedge/internal/ident"
	"kedge/vault"
)

// Source says who makes a proposal, and from what.
type Source struct {
	Origin vault.Origin
	// Keep stores it as reviewed. Only a person may ask for that.
	Keep    bool
	Session string
	// Anchors are where its quotes are looked for.
	Anchors []*vault.Anchor
	// Document and Date are those of an imported record.
	Document string
	Date     vault.Time

	// amends is true when the claim is a known one, so that only the argument needs support.
	amends bool
}

// distilled is true for a proposal that nobody is at hand to correct. What is
// wrong in its optional parts is left out, and its quotes must be real.
func (s Source) distilled() bool {
	return s.Origin == vault.ByModel || s.Origin == vault.ByRules || s.Origin == vault.ByTools
}

// Result is what became of a proposal.
type Result struct {
	ID string
	// New is false when it repeated the conclusion with this id.
	New bool
}

// ErrUnwanted means that a person has dropped or forgotten the same thing.
var ErrUnwanted = errors.New("a person has dropped or forgotten this before")

// Propose stores a proposal, or says why not. A refusal changes nothing.
func (w *Writer) Propose(proposal vault.Proposal, from Source) (Result, error) {
	c := draft(proposal, from)
	return w.refusing(c, from, func() (Result, error) { return w.propose(c, from) })
}

// refusing runs a write, and if that fails keeps why, in place of the parts that it had left out.
func (w *Writer) refusing(c *vault.Conclusion, from Source, write func() (Result, error)) (Result, error) {
	before := len(w.refusals)
	result, err := write()
	if err == nil {
		return result, nil
	}
	w.refusals = w.refusals[:before]
	if errors.Is(err, ErrUnwanted) {
		// Its words must not come back by way of the refusal.
		w.Refuse("", err.Error(), from)
	} else {
		w.Refuse(c.Claim, err.Error(), from)
	}
	return result, err
}

func draft(proposal vault.Proposal, from Source) *vault.Conclusion {
	return &vault.Conclusion{
		Header:   vault.Header{Format: vault.Format, ID: ident.New()},
		Proposal: proposal,
		Created:  cmp.Or(from.Date, vault.Now()),
		Origin:   from.Origin,
		Session:  from.Session,
		Source:   from.Document,
		Scope:    vault.InProject,
		Status:   vault.Unreviewed,
	}
}

func (w *Writer) propose(c *vault.Conclusion, from Source) (Result, error) {
	if err := w.admit(c, from); err != nil {
		return Result{}, err
	}
	if from.Origin != vault.ByPerson && from.Origin != vault.ByAgent && w.repeats.Forgotten(c) {
		return Result{}, ErrUnwanted
	}
	if from.Origin == vault.ByImport {
		return w.file(c, from)
	}
	known := w.repeats.Compare(c, from.distilled())
	switch {
	case known == nil:
		return Result{ID: c.ID, New: true}, w.store(c, from)
	case w.repeats.Unwanted(known):
		return Result{}, ErrUnwanted
	}
	return Result{ID: known.ID}, w.repeat(known, c, from)
}

func (w *Writer) store(c *vault.Conclusion, from Source) error {
	c.Path = w.project.Path(vault.LiveDir, c.FileName())
	if c.Cited == "" {
		c.SetCitations(nil)
		w.uncited = append(w.uncited, c)
	}
	if err := w.tx.saveTrace(c); err != nil {
		return err
	}
	if err := w.tx.save(c); err != nil {
		return err
	}
	op := vault.OpAdded
	if from.Keep {
		op = vault.OpKept
		c.Status = vault.Kept
	}
	w.tx.record(op, c.ID, "", vault.InProject)
	w.repeats.Add(c)
	return w.applyLinks(c)
}

// applyLinks does what a conclusion's links say. One that nobody has reviewed
// never retires a kept one: it contests it.
func (w *Writer) applyLinks(c *vault.Conclusion) error {
	for _, link := range c.Links {
		target := w.tx.Get(link.To)
		if target == nil || target.ID == c.ID || !target.Status.Live() || !c.Status.Live() {
			continue
		}
		switch {
		case link.Rel == vault.Supersedes && (c.Status == vault.Kept || target.Status == vault.Unreviewed):
			if err := w.tx.setStatus(target, vault.OpSuperseded, c, c.Status == vault.Kept); err != nil {
				return err
			}
		case isAmendment(link):
			// Both make the same claim, so there is nothing to contest.
		case link.Rel == vault.Supersedes || link.Rel == vault.Contradicts:
			w.tx.record(vault.OpContested, c.ID, target.ID, vault.InProject)
		}
	}
	return nil
}
