package boundary

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/git"
	"kedge/internal/graph"
	"kedge/internal/lazy"
	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
)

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
	anchor, err := w.locateQuotes(c, from)
	if err != nil {
		return err
	}
	if err := w.resolveLinks(c, from); err != nil {
		return err
	}
	return w.ground(c, anchor, from)
}

// plainSetting matches a short word or name. A key such as tls.secret may hold
// one, and it is no secret.
var plainSetting = lazy.Regexp(`^([a-z]{1,10}|[a-z0-9]{1,12}([-/._][a-z0-9]{1,12}){1,3})$`)

// redact masks secrets. It also tests each check's value together with its key,
// since a password is often recognized only by the key's name.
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

// relative rewrites an absolute path inside the checkout as a relative one.
func (w *Writer) relative(file *string) {
	rel, inside := w.project.Checkout.Relative(*file)
	if inside && filepath.IsAbs(*file) {
		*file = rel
	}
}

// prune leaves out the optional parts that a model got wrong.
func (w *Writer) prune(p *vault.Proposal) {
	valid := func(part vault.Proposal) bool {
		part.Kind = vault.Decision
		part.Claim = "valid"
		return part.Normalize() == nil
	}
	if !valid(vault.Proposal{Basis: p.Basis}) {
		p.Basis = vault.Suspected
	}
	p.Files = slices.DeleteFunc(p.Files, func(file string) bool {
		clean := filepath.ToSlash(filepath.Clean(file))
		return !valid(vault.Proposal{Files: []string{file}}) || w.judge.Inside(clean) != nil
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
		if err == nil && link.Rel == vault.Supersedes && !target.Status.Live() && !w.repeats.IsReplay(c, target) {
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

// head is the checkout's place as it may be stored. A branch is often named for a ticket or a customer.
func (w *Writer) head() (branch, commit string) {
	branch, commit = w.judge.Head()
	return git.Alias(branch, w.redactor.Text), commit
}

// ground runs each check against the project, and notes the commit where it held
// and whether its value stood in code or in a comment.
func (w *Writer) ground(c *vault.Conclusion, anchor *vault.Anchor, from Source) error {
	c.Branch, c.Commit = w.head()
	if anchor == nil {
		anchor = &vault.Anchor{}
	}
	for _, premise := range c.AllPremises() {
		if premise.Check == nil {
			continue
		}
		premise.Check.In = w.judge.Locate(*premise.Check, anchor.Commit)
		atCommit := false
		err := w.resolveGround(c, premise)
		if err == nil && from.Origin == vault.ByModel && guessesAtAbsence(premise.Check, from.Anchors) {
			err = errors.New("the session never named that path")
		}
		if err == nil {
			atCommit, err = w.judge.Ground(*premise.Check, anchor.Commit)
		}
		switch {
		case err != nil && !from.distilled():
			return fmt.Errorf("%w: correct the check, or give the premise as words alone", err)
		case err != nil:
			w.leaveOut(c, fmt.Sprintf("the check that %s is kept as words: %v", premise.Check, err), from)
			premise.Check = nil
		case atCommit:
			c.Branch = anchor.Branch
			c.Commit = anchor.Commit
		}
	}
	return nil
}

// resolveGround spells out the id in a conclusion check, and refuses a cycle:
// resting on oneself, or on what one supersedes.
func (w *Writer) resolveGround(c *vault.Conclusion, premise *vault.Premise) error {
	if premise.Check.Kind != vault.CheckConclusion {
		return nil
	}
	target, err := w.Resolve(premise.RestsOn())
	if err != nil {
		return err
	}
	premise.Check.Value = vault.Loose(target.ID)
	grounds := func(id string) []string {
		if ground := w.tx.Get(id); ground != nil {
			return ground.RestsOn()
		}
		return nil
	}
	barred := append(c.Linked(vault.Supersedes), c.ID)
	for step := range graph.Walk(grounds, target.ID) {
		if slices.Contains(barred, step.Node) {
			return fmt.Errorf("resting on %s would make a cycle", target.ID)
		}
	}
	return nil
}
