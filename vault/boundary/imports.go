package boundary

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

// file stores what a document says. The same words are the same conclusion
// wherever the document has moved, and another claim replaces what it said before.
func (w *Writer) file(c *vault.Conclusion, from Source) (Result, error) {
	c.Digest = ident.Of(c.Claim, c.Why, c.Fix)
	if known := w.filedAs(c); known != nil {
		w.refiled[known.ID] = true
		return Result{ID: known.ID}, w.refile(known, c, from)
	}
	w.refiled[c.ID] = true
	for _, id := range w.repeats.WithSource(c.Source) {
		if earlier := w.tx.Get(id); earlier != nil && earlier.Status.Live() {
			c.Links = append(c.Links, vault.Link{Rel: vault.Supersedes, To: id})
		}
	}
	return Result{ID: c.ID, New: true}, w.store(c, from)
}

// filedAs finds the same claim from the same document, or else the very same
// words from one that is gone.
func (w *Writer) filedAs(c *vault.Conclusion) (moved *vault.Conclusion) {
	for _, id := range slices.Concat(w.repeats.WithDigest(c.Digest), w.repeats.WithClaim(c.Claim)) {
		switch known := w.tx.Get(id); {
		case known == nil || w.reworded(known):
		case known.Source == c.Source:
			return known
		case moved == nil && known.Digest == c.Digest && !w.refiled[id] && !w.inCheckout(known.Source):
			moved = known
		}
	}
	return moved
}

func (w *Writer) inCheckout(source string) bool {
	file, _, _ := strings.Cut(source, "#")
	return disk.Exists(filepath.Join(w.project.Checkout.Root, file))
}

// reworded is true for a conclusion that a later wording of its document replaced.
func (w *Writer) reworded(c *vault.Conclusion) bool {
	return slices.ContainsFunc(w.tx.State(c.ID).SupersededBy, func(id string) bool {
		successor := w.tx.Get(id)
		if successor == nil || successor.Origin != vault.ByImport {
			return false
		}
		return slices.Contains(successor.Linked(vault.Supersedes), c.ID)
	})
}

// refile follows a known document's new status, place and reasons.
func (w *Writer) refile(known, again *vault.Conclusion, from Source) error {
	if from.Keep && (known.Status == vault.Unreviewed || w.tx.State(known.ID).Withdrawn) {
		if err := w.Keep(known); err != nil {
			return err
		}
	}
	if known.Scope == vault.Shared || known.Source == again.Source && known.Digest == again.Digest {
		return nil
	}
	return w.tx.amend(known, func(c *vault.Conclusion) {
		c.Source = again.Source
		c.Refs = again.Refs
		if c.Digest != again.Digest {
			c.Digest = again.Digest
			c.Why = again.Why
			c.Fix = again.Fix
		}
	})
}

// Imported maps each document that has been imported to its latest conclusion.
func (w *Writer) Imported() map[string]string {
	ids := map[string]string{}
	for _, c := range w.tx.Stored() {
		if c.Source != "" && !w.reworded(c) {
			ids[c.Source] = c.ID
		}
	}
	return ids
}

// Retire does what an imported record says of itself: it is superseded, or
// without a successor, withdrawn.
func (w *Writer) Retire(id, successorID string) error {
	c := w.tx.Get(id)
	successor := w.tx.Get(successorID)
	switch {
	case c == nil || !c.Status.Live() && (successor == nil || !w.tx.State(id).Withdrawn):
		return nil
	case successor == nil:
		return w.tx.setStatus(c, vault.OpWithdrawn, nil, false)
	case slices.Contains(w.tx.State(successorID).SupersededBy, id):
		return fmt.Errorf("%s and %s each say that the other supersedes it: mend one", c.Source, successor.Source)
	}
	return w.tx.setStatus(c, vault.OpSuperseded, successor, false)
}
