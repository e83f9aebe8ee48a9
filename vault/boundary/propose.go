package boundary

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kedge/internal/ident"
	"kedge/internal/redact"
	"kedge/internal/text"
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
	c := &vault.Conclusion{
		Header: vault.Header{Format: vault.Format, ID: ident.New()}, Proposal: proposal, Created: cmp.Or(from.Date, vault.Now()),
		Origin: from.Origin, Session: from.Session, Source: from.Document, Scope: vault.InProject, Status: vault.Unreviewed,
	}
	if err := w.admit(c, from); err != nil {
		return Result{}, err
	}
	if from.Origin != vault.ByPerson && from.Origin != vault.ByAgent && w.forgotten(c) {
		return Result{}, ErrUnwanted
	}
	if from.Origin == vault.ByImport {
		return w.file(c, from)
	}
	known, err := w.compare(c, from)
	if err != nil {
		return Result{}, err
	}
	if known != nil {
		return Result{ID: known.ID}, w.repeat(known, c, from)
	}
	return Result{ID: c.ID, New: true}, w.store(c, from)
}

// admit makes a conclusion fit to store: redacted, valid, quoted and grounded.
func (w *Writer) admit(c *vault.Conclusion, from Source) error {
	w.redact(c)
	for i := range c.Files {
		w.relative(&c.Files[i])
	}
	for _, premise := range c.AllPremises() {
		if premise.Check != nil {
			w.relative(&premise.Check.File)
		}
	}
	if from.distilled() {
		w.prune(&c.Proposal)
	}
	if err := c.Normalize(); err != nil {
		return err
	}
	for _, file := range c.Files {
		if err := w.judge.Inside(file); err != nil {
			return err
		}
	}
	anchor, err := locateQuotes(c, from)
	if err != nil {
		return err
	}
	if err := w.resolveLinks(c, from); err != nil {
		return err
	}
	return w.ground(c, anchor, from)
}

// plainSetting is a word or a name, which a key such as tls.secret holds too.
var plainSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z]{1,10}|[a-z0-9]{1,12}([-/._][a-z0-9]{1,12}){1,3})$`)
})

// redact also looks at a check's value beside its key, which is what gives a password away.
func (w *Writer) redact(c *vault.Conclusion) {
	w.redactor.All(c)
	for _, premise := range c.AllPremises() {
		check := premise.Check
		if check == nil || text.Letters(check.Kind) != vault.CheckKey || check.Value == "" {
			continue
		}
		secret := string(check.Value)
		if !plainSetting().MatchString(secret) && !strings.Contains(w.redactor.Text(check.Key+"="+secret), secret) {
			redact.Strings(&c.Proposal, strings.NewReplacer(secret, redact.Masked).Replace)
		}
	}
}

func (w *Writer) relative(file *string) {
	if rel, inside := w.project.Checkout.Relative(*file); inside && filepath.IsAbs(*file) {
		*file = rel
	}
}

// prune leaves out the optional parts that a model got wrong.
func (w *Writer) prune(p *vault.Proposal) {
	valid := func(part vault.Proposal) bool {
		part.Kind, part.Claim = vault.Decision, "valid"
		return part.Normalize() == nil
	}
	if !valid(vault.Proposal{Basis: p.Basis}) {
		p.Basis = vault.Suspected
	}
	p.Files = slices.DeleteFunc(p.Files, func(file string) bool {
		return !valid(vault.Proposal{Files: []string{file}}) || w.judge.Inside(filepath.ToSlash(filepath.Clean(file))) != nil
	})
	p.Links = slices.DeleteFunc(p.Links, func(link vault.Link) bool { return link.Normalize() != nil })
	p.Rejected = slices.DeleteFunc(p.Rejected, func(r vault.Rejected) bool { return strings.TrimSpace(r.Option) == "" })
	for _, premise := range p.AllPremises() {
		if premise.Check != nil && premise.Check.Normalize() != nil {
			premise.Check = nil
		}
	}
	empty := func(p vault.Premise) bool { return p.Check == nil && strings.TrimSpace(p.Text) == "" }
	p.Premises = slices.DeleteFunc(p.Premises, empty)
	for i := range p.Rejected {
		p.Rejected[i].Premises = slices.DeleteFunc(p.Rejected[i].Premises, empty)
	}
}

// resolveLinks spells out the ids that links name.
func (w *Writer) resolveLinks(c *vault.Conclusion, from Source) error {
	var kept []vault.Link
	for _, link := range c.Links {
		if link.Rel == vault.About {
			kept = append(kept, link)
			continue
		}
		target, err := w.Resolve(link.To)
		if err == nil && link.Rel == vault.Supersedes && !target.Status.Live() && !w.isReplay(c, target) {
			err = fmt.Errorf("%s is already %s: supersede the conclusion that is live", target.ID, target.Status)
		}
		if err == nil {
			link.To = target.ID
			kept = append(kept, link)
		} else if !from.distilled() {
			return fmt.Errorf("link %s: %w", link.Rel, err)
		}
	}
	c.Links = kept
	return nil
}

// isReplay reports whether c is what superseded target, proposed once more.
func (w *Writer) isReplay(c, target *vault.Conclusion) bool {
	return slices.ContainsFunc(w.ledger[target.ID].SupersededBy, func(id string) bool {
		successor := w.get(id)
		return successor != nil && vault.Fingerprint(successor.Claim) == vault.Fingerprint(c.Claim)
	})
}

// ground holds each check against the project, and notes where it held.
func (w *Writer) ground(c *vault.Conclusion, anchor *vault.Anchor, from Source) error {
	if c.Branch, c.Commit = w.judge.Head(); anchor == nil {
		anchor = &vault.Anchor{}
	}
	for _, premise := range c.AllPremises() {
		if premise.Check == nil {
			continue
		}
		atCommit, err := false, w.resolveGround(c, premise.Check)
		if err == nil {
			atCommit, err = w.judge.Ground(*premise.Check, anchor.Commit)
		}
		switch {
		case err != nil && !from.distilled():
			return fmt.Errorf("%w: correct the check, or give the premise as words alone", err)
		case err != nil:
			premise.Check = nil
		case atCommit:
			c.Branch, c.Commit = anchor.Branch, anchor.Commit
		}
	}
	return nil
}

// resolveGround spells out the id in a conclusion check, and refuses a circle:
// resting on oneself, or on what one supersedes.
func (w *Writer) resolveGround(c *vault.Conclusion, check *vault.Check) error {
	if check.Kind != vault.CheckConclusion {
		return nil
	}
	target, err := w.Resolve(string(check.Value))
	if err != nil {
		return err
	}
	check.Value = vault.Loose(target.ID)
	barred, seen := append(c.Linked(vault.Supersedes), c.ID), map[string]bool{}
	for next := []string{target.ID}; len(next) > 0; next = next[1:] {
		if slices.Contains(barred, next[0]) {
			return fmt.Errorf("resting on %s would make a cycle", target.ID)
		}
		if ground := w.get(next[0]); ground != nil && !seen[ground.ID] {
			seen[ground.ID] = true
			for _, premise := range ground.Premises {
				if premise.Check != nil && premise.Check.Kind == vault.CheckConclusion {
					next = append(next, string(premise.Check.Value))
				}
			}
		}
	}
	return nil
}

func (w *Writer) forgotten(c *vault.Conclusion) bool {
	return w.ledger[vault.Fingerprint(c.Claim)].Forgotten || slices.ContainsFunc(c.Evidence, func(e vault.Evidence) bool {
		return w.ledger[vault.Fingerprint(e.Quote)].Forgotten || w.ledger[e.Anchor].Forgotten
	})
}

func (w *Writer) store(c *vault.Conclusion, from Source) error {
	c.Path = w.project.Path(vault.LiveDir, c.FileName())
	if err := cmp.Or(w.saveTrace(c), w.save(c)); err != nil {
		return err
	}
	op := vault.OpAdded
	if from.Keep {
		op, c.Status = vault.OpKept, vault.Kept
	}
	w.record(op, c.ID, "", vault.InProject)
	w.nearby().add(c)
	return w.applyLinks(c)
}

func (w *Writer) saveTrace(c *vault.Conclusion) error {
	if len(c.Trace) == 0 {
		return nil
	}
	trace, err := c.TraceMarkdown()
	w.put(w.project.TracePath(c.ID), trace)
	return err
}

// applyLinks does what a conclusion's links say. One that nobody has reviewed
// never retires a kept one: it contests it.
func (w *Writer) applyLinks(c *vault.Conclusion) error {
	for _, link := range c.Links {
		target := w.get(link.To)
		if target == nil || target.ID == c.ID || !target.Status.Live() || !c.Status.Live() {
			continue
		}
		switch {
		case link.Rel == vault.Supersedes && (c.Status == vault.Kept || target.Status == vault.Unreviewed):
			if err := w.setStatus(target, vault.OpSuperseded, c, c.Status == vault.Kept); err != nil {
				return err
			}
		case link.Rel == vault.Supersedes || link.Rel == vault.Contradicts:
			w.record(vault.OpContested, c.ID, target.ID, vault.InProject)
		}
	}
	return nil
}
