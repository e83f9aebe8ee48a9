package cli

import (
	"errors"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
	"kedge/vault/boundary"
)

// forgetFiltered erases the conclusions that the filters pick, in one pass over the vault.
func (c *forgetCommand) forgetFiltered(w *workspace.Workspace) error {
	picked, err := c.agreed(c.env, w, chore{question: "Erase them for good?", done: "forgotten"})
	if err != nil || len(picked) == 0 {
		return err
	}
	view, err := w.View(c.ctx)
	if err != nil {
		return err
	}
	// What was shown is masked, and erasing needs the words as they are stored.
	var stored []*vault.Conclusion
	for _, shown := range picked {
		if conclusion := view.Get(shown.ID); conclusion != nil {
			stored = append(stored, conclusion)
		}
	}
	view.Close()
	all := newTarget(w, outcome{ID: picked[0].ID}, func(writer *boundary.Writer) error {
		for _, conclusion := range stored {
			if err := c.forgetConclusion(writer, conclusion); err != nil {
				return err
			}
		}
		return nil
	})
	var outcomes []outcome
	for _, conclusion := range stored {
		all.subject.AddConclusion(conclusion)
		outcomes = append(outcomes, forgottenFrom(conclusion))
	}
	removed, err := c.forget(w, all)
	if !removed {
		return err
	}
	return errors.Join(err, reportOutcomes(c.env, outcomes...))
}
