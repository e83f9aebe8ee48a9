package boundary

import (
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
	if err := w.tx.setStatus(c, vault.OpKept, nil, true); err != nil {
		return err
	}
	for _, id := range c.Linked(vault.Supersedes) {
		if old := w.tx.Get(id); old != nil && old.ID != c.ID && old.Status.Live() {
			if err := w.tx.setStatus(old, vault.OpSuperseded, c, true); err != nil {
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
	return w.tx.setStatus(c, vault.OpDropped, nil, true)
}

// Retract takes back a session's own guess, and does nothing to any other conclusion.
func (w *Writer) Retract(id, session string) error {
	c, err := w.Resolve(id)
	if err == nil && c.Status == vault.Unreviewed && c.Session == session {
		return w.tx.setStatus(c, vault.OpWithdrawn, nil, false)
	}
	return nil
}

// Lapse retires a conclusion that nobody has reviewed.
func (w *Writer) Lapse(id string) error {
	if c := w.tx.Get(id); c != nil && c.Status == vault.Unreviewed && c.Scope != vault.Shared {
		return w.tx.setStatus(c, vault.OpLapsed, nil, false)
	}
	return nil
}

// Tidy moves a private file that a crash left in the wrong folder for its status.
func (w *Writer) Tidy(id string) error {
	if c := w.tx.Get(id); c != nil && c.Scope != vault.Shared {
		return w.tx.place(c)
	}
	return nil
}

// Settle ends a conclusion's contests. It wins, and supersedes its opponents,
// unless both are to stand.
func (w *Writer) Settle(c *vault.Conclusion, both bool) error {
	opponents := w.opponents(c)
	if !c.Status.Live() || len(opponents) == 0 {
		return fmt.Errorf("%s is not contested: `kedge check` shows what is", c.ID)
	}
	if c.Status != vault.Kept {
		if err := w.tx.setStatus(c, vault.OpKept, nil, true); err != nil {
			return err
		}
	}
	for _, opponent := range opponents {
		w.endContest(c, opponent)
		if !both {
			if err := w.tx.setStatus(opponent, vault.OpSuperseded, c, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// opponents returns the live conclusions in a contest with c. Unlike c.Contests,
// it includes those whose premise c puts in doubt.
func (w *Writer) opponents(c *vault.Conclusion) (found []*vault.Conclusion) {
	for _, id := range vault.Distinct(slices.Concat(c.Contests, w.tx.State(c.ID).Contests)) {
		opponent := w.tx.Get(id)
		if opponent != nil && opponent.Status.Live() {
			found = append(found, opponent)
		}
	}
	return found
}

func (w *Writer) endContest(c, opponent *vault.Conclusion) {
	w.tx.record(vault.OpSettled, c.ID, opponent.ID, w.tx.logsOf(true, c, opponent)...)
	w.tx.undo.settled = append(w.tx.undo.settled, [2]*vault.Conclusion{c, opponent})
}

// Edit replaces a conclusion with the Markdown that a person wrote, and keeps it.
func (w *Writer) Edit(c *vault.Conclusion, markdown []byte) (string, error) {
	if c.Status == vault.Superseded {
		return "", fmt.Errorf("%s is %s: edit that one", ident.Short(c.ID), statusOf(c))
	}
	edited, err := vault.ParseConclusion(markdown, filepath.Base(c.Path))
	if err != nil {
		return "", err
	}
	w.markEdited(c.Evidence, edited.Evidence)
	return w.revise(c, edited, false)
}

// revise stores a person's new version. A shared file is never rewritten, since
// two rewrites would conflict in git: the new version supersedes it instead.
func (w *Writer) revise(old, revised *vault.Conclusion, confirmed bool) (string, error) {
	w.redact(revised)
	revised.ID = old.ID
	revised.Path = old.Path
	revised.Scope = old.Scope
	revised.Status = old.Status
	if err := revised.Normalize(); err != nil {
		return "", err
	}
	if err := w.groundChanges(old, revised); err != nil {
		return "", err
	}
	w.citeRevised(old, revised, confirmed)
	if old.Scope == vault.Shared || w.tx.State(old.ID).WasShared {
		return w.supersedeShared(old, revised)
	}
	if err := w.resetBaseline(revised); err != nil {
		return "", err
	}
	w.tx.record(vault.OpEdited, old.ID, "", w.tx.logsOf(true, old)...)
	if err := w.tx.save(revised); err != nil {
		return old.ID, err
	}
	return old.ID, w.Keep(revised)
}

// supersedeShared stores a revision under a new id, which it returns. The revision
// is shared too if the old version is in this checkout.
func (w *Writer) supersedeShared(old, revised *vault.Conclusion) (string, error) {
	revised.ID = ident.New()
	revised.Scope = vault.InProject
	revised.Created = vault.Now()
	revised.Author = ""
	revised.Links = slices.DeleteFunc(revised.Links, func(l vault.Link) bool {
		return l.Rel == vault.Supersedes || l.Rel == vault.Contradicts
	})
	revised.Links = append(revised.Links, vault.Link{Rel: vault.Supersedes, To: old.ID})
	revised.Trace = w.project.Trace(old.ID)
	if err := w.resetBaseline(revised); err != nil {
		return "", err
	}
	w.tx.undo.statuses = append(w.tx.undo.statuses, vault.Conclusion{Header: revised.Header, Status: vault.Dropped})
	if old.Scope != vault.Shared {
		return revised.ID, w.store(revised, Source{Keep: true})
	}
	if err := w.tx.saveTrace(revised); err != nil {
		return "", err
	}
	if err := w.publishConclusion(revised, vault.Shared); err != nil {
		return "", err
	}
	return revised.ID, w.tx.setStatus(old, vault.OpSuperseded, revised, true)
}

// groundChanges grounds the checks that a revision adds.
func (w *Writer) groundChanges(old, revised *vault.Conclusion) error {
	had := map[string]*vault.Check{}
	for _, premise := range old.AllPremises() {
		if premise.Check != nil {
			had[premise.Check.String()] = premise.Check
		}
	}
	added := &vault.Conclusion{Header: revised.Header}
	for _, premise := range revised.AllPremises() {
		if premise.Check == nil {
			continue
		}
		if same := had[premise.Check.String()]; same != nil {
			// Where its value stood is a fact from when it was written.
			premise.Check.In = same.In
		} else {
			added.Premises = append(added.Premises, *premise)
		}
	}
	if len(added.Premises) > 0 {
		revised.Branch, revised.Commit = w.head()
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
	if err := w.Keep(c); err != nil {
		return err
	}
	if c.Scope == scope {
		return nil
	}
	from := c.Path
	err := w.tx.amend(c, func(c *vault.Conclusion) {
		c.Scope = scope
		c.Project = ""
		if scope == vault.InUser {
			c.Project = w.project.ID
		}
		c.Path = filepath.Join(w.project.Shelf(scope).Dir, vault.LiveDir, filepath.Base(from))
	})
	w.tx.remove(from)
	// Other projects read only the user's log, so the status must be in it.
	w.tx.record(vault.OpKept, c.ID, "", scope)
	w.tx.record(vault.OpMoved, c.ID, "", scope)
	return err
}
