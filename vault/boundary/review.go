package boundary

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"kedge/internal/ident"
	"kedge/vault"
)

// Keep marks a conclusion as reviewed, or brings back one that was dropped or
// lapsed. What it claims to supersede is retired now.
func (w *Writer) Keep(c *vault.Conclusion) error {
	switch c.Status {
	case vault.Kept:
		return nil
	case vault.Superseded:
		return fmt.Errorf("%s was superseded: to go back to it, add it again with a link that supersedes its successor", c.ID)
	}
	if err := w.setStatus(c, vault.OpKept, nil, true); err != nil {
		return err
	}
	for _, id := range c.Linked(vault.Supersedes) {
		if old := w.get(id); old != nil && old.ID != c.ID && old.Status.Live() {
			if err := w.setStatus(old, vault.OpSuperseded, c, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// Drop retires a conclusion as wrong or worthless.
func (w *Writer) Drop(c *vault.Conclusion) error {
	if c.Status == vault.Dropped {
		return nil
	}
	return w.setStatus(c, vault.OpDropped, nil, true)
}

// Retract takes back a session's own guess, and does nothing to any other conclusion.
func (w *Writer) Retract(id, session string) error {
	if c, err := w.Resolve(id); err == nil && c.Status == vault.Unreviewed && c.Session == session {
		return w.setStatus(c, vault.OpWithdrawn, nil, false)
	}
	return nil
}

// Lapse retires a conclusion that nobody has reviewed.
func (w *Writer) Lapse(id string) error {
	if c := w.get(id); c != nil && c.Status == vault.Unreviewed && c.Scope != vault.Shared {
		return w.setStatus(c, vault.OpLapsed, nil, false)
	}
	return nil
}

// Tidy moves a private file that a crash left in the wrong folder for its status.
func (w *Writer) Tidy(id string) error {
	if c := w.get(id); c != nil && c.Scope != vault.Shared {
		return w.place(c, c.Scope)
	}
	return nil
}

// Settle ends a conclusion's contests. It wins, and supersedes its opponents,
// unless both are to stand.
func (w *Writer) Settle(c *vault.Conclusion, both bool) error {
	if !c.Contested {
		return fmt.Errorf("%s is not contested: `kedge check` shows what is", c.ID)
	}
	if c.Status != vault.Kept {
		if err := w.setStatus(c, vault.OpKept, nil, true); err != nil {
			return err
		}
	}
	for _, id := range c.Contests {
		opponent := w.get(id)
		if opponent == nil {
			continue
		}
		w.record(vault.OpSettled, c.ID, id, w.logsOf(true, c, opponent)...)
		w.undo.settled = append(w.undo.settled, [2]*vault.Conclusion{c, opponent})
		if !both {
			if err := w.setStatus(opponent, vault.OpSuperseded, c, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// Reaffirm says that a claim stands although something under it changed. The
// premises that broke or fell due are taken away and the given ones added. It
// returns the conclusion's id, which is new if the old one was shared.
func (w *Writer) Reaffirm(c *vault.Conclusion, premises []vault.Premise) (string, error) {
	if !c.Status.Live() {
		return "", fmt.Errorf("%s is %s: `kedge keep` brings it back first", c.ID, c.Status)
	}
	whole, err := vault.ReadConclusion(c.Path)
	if err != nil {
		return "", err
	}
	whole.Scope = c.Scope
	w.judge.Apply(whole)
	failed := func(p vault.Premise) bool { return p.Verdict == vault.Broken || p.Due }
	whole.Premises = append(slices.DeleteFunc(whole.Premises, failed), premises...)
	for i := range whole.Rejected {
		whole.Rejected[i].Premises = slices.DeleteFunc(whole.Rejected[i].Premises, failed)
	}
	return w.revise(c, whole)
}

// Edit replaces a conclusion with the Markdown that a person wrote, and keeps it.
func (w *Writer) Edit(c *vault.Conclusion, markdown []byte) (string, error) {
	edited, err := vault.ParseConclusion(markdown, filepath.Base(c.Path))
	if err != nil {
		return "", err
	}
	return w.revise(c, edited)
}

// revise stores a person's new version. A shared file is never rewritten, since
// two rewrites would conflict in git: the new version supersedes it instead.
func (w *Writer) revise(old, revised *vault.Conclusion) (string, error) {
	w.redact(revised)
	revised.ID, revised.Path, revised.Scope, revised.Status = old.ID, old.Path, old.Scope, old.Status
	if err := revised.Normalize(); err != nil {
		return "", err
	}
	if err := w.groundChanges(old, revised); err != nil {
		return "", err
	}
	if old.Scope != vault.Shared && !w.ledger[old.ID].WasShared {
		w.record(vault.OpEdited, old.ID, "", w.logsOf(true, old)...)
		return old.ID, cmp.Or(w.save(revised), w.Keep(revised))
	}
	revised.ID, revised.Scope, revised.Created, revised.Author = ident.New(), vault.InProject, vault.Now(), ""
	revised.Links = append(slices.DeleteFunc(revised.Links, func(l vault.Link) bool { return l.Rel == vault.Supersedes || l.Rel == vault.Contradicts }),
		vault.Link{Rel: vault.Supersedes, To: old.ID})
	revised.Trace = w.project.Trace(old.ID)
	w.undo.statuses = append(w.undo.statuses, vault.Conclusion{Header: revised.Header, Status: vault.Dropped})
	if old.Scope != vault.Shared {
		return revised.ID, w.store(revised, Source{Keep: true})
	}
	if err := cmp.Or(w.saveTrace(revised), w.publishConclusion(revised, vault.Shared)); err != nil {
		return "", err
	}
	return revised.ID, w.setStatus(old, vault.OpSuperseded, revised, true)
}

// groundChanges grounds the checks that a revision adds.
func (w *Writer) groundChanges(old, revised *vault.Conclusion) error {
	had := map[string]bool{}
	for _, premise := range old.AllPremises() {
		if premise.Check != nil {
			had[premise.Check.String()] = true
		}
	}
	added := &vault.Conclusion{Header: revised.Header}
	for _, premise := range revised.AllPremises() {
		if premise.Check != nil && !had[premise.Check.String()] {
			added.Premises = append(added.Premises, *premise)
		}
	}
	if len(added.Premises) > 0 {
		revised.Branch, revised.Commit = w.judge.Head()
	}
	return w.ground(added, nil, Source{})
}

// Move keeps a conclusion and puts it in user or project scope.
func (w *Writer) Move(c *vault.Conclusion, scope vault.Scope) error {
	switch {
	case c.Scope == vault.Shared:
		return errors.New("a shared conclusion belongs to the repository: drop it there, and add your own")
	case !c.Status.Live():
		return fmt.Errorf("%s is %s: `kedge keep` brings it back first", c.ID, c.Status)
	}
	if err := w.Keep(c); err != nil || c.Scope == scope {
		return err
	}
	from := c.Path
	err := w.amend(c, func(c *vault.Conclusion) {
		c.Scope, c.Project = scope, ""
		if scope == vault.InUser {
			c.Project = w.project.ID
		}
		c.Path = filepath.Join(w.project.Shelf(scope).Dir, vault.LiveDir, filepath.Base(from))
	})
	w.remove(from)
	// Other projects read only the user's log, so the status must be in it.
	w.record(vault.OpKept, c.ID, "", scope)
	w.record(vault.OpMoved, c.ID, "", scope)
	return err
}
