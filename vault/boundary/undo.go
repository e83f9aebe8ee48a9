package boundary

import (
	"os"
	"slices"

	"kedge/vault"
)

// Undo is what it takes to reverse a writer's changes.
type Undo struct {
	// files holds each touched file as it was; nil for one that was not there.
	files map[string][]byte
	// statuses holds each conclusion as it was before its status changed.
	statuses []vault.Conclusion
	// settled holds the pairs whose contest was ended.
	settled [][2]*vault.Conclusion
	// wanted is false until Undoable is called, so that other writes read no files for it.
	wanted bool
}

// restoring is the event that gives a conclusion a status back.
var restoring = map[vault.Status]vault.Op{
	vault.Unreviewed: vault.OpRestored,
	vault.Kept:       vault.OpKept,
	vault.Dropped:    vault.OpDropped,
	vault.Lapsed:     vault.OpLapsed,
}

func (u *Undo) remember(path string) {
	if _, known := u.files[path]; u.wanted && !known {
		u.files[path], _ = os.ReadFile(path)
	}
}

// Undoable starts keeping what is needed to reverse the changes that follow.
// The result is complete once Write has returned.
func (w *Writer) Undoable() *Undo {
	w.tx.undo = Undo{files: map[string][]byte{}, wanted: true}
	return &w.tx.undo
}

// Reverse puts files back, and logs events that cancel the earlier ones: the
// log itself is never rewritten.
func (w *Writer) Reverse(u *Undo) {
	for path, data := range u.files {
		if data == nil {
			w.tx.remove(path)
		} else {
			w.tx.put(path, data)
		}
	}
	for _, was := range slices.Backward(u.statuses) {
		logs := w.tx.logsOf(true, &was)
		if was.Status == vault.Superseded && len(was.SupersededBy) > 0 {
			w.tx.record(vault.OpSuperseded, was.ID, was.SupersededBy[0], logs...)
		} else {
			w.tx.record(restoring[was.Status], was.ID, "", logs...)
		}
	}
	for _, both := range u.settled {
		w.tx.record(vault.OpContested, both[0].ID, both[1].ID, w.tx.logsOf(true, both[0], both[1])...)
	}
}
