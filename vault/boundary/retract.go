package boundary

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"kedge/internal/disk"
	"kedge/vault"
)

const (
	sharedLog       = "events.jsonl"
	maxCommittedLog = 256 << 20
)

// retraction takes events that no commit has out of the repository's log, so
// that an undo leaves the checkout as it was.
type retraction struct {
	path string
	// rest is what remains of the log.
	rest []byte
}

// committed reports whether the repository's events of an undo are in the present
// commit. Teammates may then have them, and only further events can cancel them.
func (w *Writer) committed(u *Undo) bool {
	_, commit := w.project.Checkout.Head()
	if commit == u.commit {
		return false
	}
	name := commit + ":./.kedge/" + vault.LogDir + "/" + sharedLog
	logs, err := w.project.Checkout.ReadAll(w.ctx, []string{name}, maxCommittedLog)
	// If git cannot tell, cancelling is the safe way.
	return err != nil || bytes.Contains(logs[name], []byte(u.events[vault.Shared][0].ID))
}

func (w *Writer) retract(u *Undo) error {
	shelf := w.project.Shelf(vault.Shared)
	path, err := shelf.Path(vault.LogDir, sharedLog)
	if err != nil {
		return err
	}
	log, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	r := &retraction{path: path}
	followed := false
	for line := range bytes.Lines(log) {
		own := func(e vault.Event) bool { return bytes.Contains(line, []byte(`"id":"`+e.ID+`"`)) }
		followed = !slices.ContainsFunc(u.events[vault.Shared], own)
		if followed {
			r.rest = append(r.rest, line...)
		}
	}
	w.tx.retraction = r
	// What was shared later needs the setup too.
	if !followed {
		for path, data := range u.setup {
			w.tx.restore(path, data)
		}
	}
	if len(r.rest) == 0 && w.tx.emptiesRepository() {
		w.tx.removeSetup()
	}
	return nil
}

// emptiesRepository reports whether .kedge/ is about to lose its last note.
func (tx *transaction) emptiesRepository() bool {
	for _, folder := range []string{vault.LiveDir, vault.RetiredDir, vault.ConceptsDir, vault.WorkDir} {
		files, _ := tx.project.Shelf(vault.Shared).Files(folder)
		if slices.ContainsFunc(files, func(f vault.File) bool { return !slices.Contains(tx.removals, f.Path) }) {
			return false
		}
	}
	return len(tx.public) == 0
}

// removeSetup removes what prepareRepository wrote, whichever action that was for.
func (tx *transaction) removeSetup() {
	dir := tx.project.Shelf(vault.Shared).Dir
	tx.remove(filepath.Join(dir, vault.LiveDir, ".gitkeep"))
	tx.remove(filepath.Join(dir, vault.RetiredDir, ".gitkeep"))
	attributes := filepath.Join(dir, ".gitattributes")
	if data, _ := os.ReadFile(attributes); string(data) == unionMerge+"\n" {
		tx.remove(attributes)
	}
}

func (r *retraction) write() error {
	if len(r.rest) == 0 {
		return disk.Remove(r.path)
	}
	return disk.Write(r.path, r.rest, disk.Public)
}

// removeEmptyFolders relies on a folder's removal failing unless it is empty.
func removeEmptyFolders(shelf vault.Shelf) {
	for _, folder := range []string{vault.LiveDir, vault.RetiredDir, vault.LogDir, ""} {
		_ = os.Remove(filepath.Join(shelf.Dir, folder))
	}
}
