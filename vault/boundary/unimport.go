package boundary

import (
	"errors"
	"path/filepath"

	"kedge/vault"
)

// Discard removes a private conclusion that an import brought. Unlike Forget, it lets the same thing be filed again.
func (w *Writer) Discard(c *vault.Conclusion) {
	w.tx.remove(c.Path)
	w.tx.remove(w.project.TracePath(c.ID))
	w.tx.remove(w.project.CitationsPath(c.ID))
	w.forgetVerified(c)
}

// Revert gives a conclusion the status that it had before an import, and the words in
// markdown unless that is nil.
func (w *Writer) Revert(c *vault.Conclusion, status vault.Status, markdown []byte) error {
	if markdown != nil && c.Scope != vault.Shared {
		earlier, err := vault.ParseConclusion(markdown, filepath.Base(c.Path))
		if err != nil {
			return err
		}
		earlier.Path = c.Path
		earlier.Scope = c.Scope
		earlier.Status = c.Status
		w.redact(earlier)
		if err := w.tx.save(earlier); err != nil {
			return err
		}
		c = earlier
	}
	if status == c.Status || restoring[status] == "" {
		return nil
	}
	return w.tx.setStatus(c, restoring[status], nil, false)
}

// RevertFile puts back a concept, work item or anchor as it was before an import, or for nil removes it.
// The path is from the project's folder.
func (w *Writer) RevertFile(path string, earlier []byte) error {
	if !filepath.IsLocal(path) {
		return errors.New("the record of the import names a file outside the project")
	}
	if earlier == nil {
		w.tx.remove(w.project.Path(path))
	} else {
		w.tx.put(w.project.Path(path), earlier)
	}
	return nil
}
