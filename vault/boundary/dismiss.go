package boundary

import (
	"fmt"

	"kedge/internal/ident"
	"kedge/vault"
)

// Dismiss logs that a person does not want to hear of an instruction line again,
// or with undo that they do. line is the id of its findings. With share the event
// goes to the repository's log.
func (w *Writer) Dismiss(line string, undo, share bool) error {
	if !ident.Valid(line) {
		return fmt.Errorf("%q is not the id of a line", line)
	}
	op := vault.OpDismissed
	if undo {
		op = vault.OpUndismissed
	}
	if share {
		w.tx.record(op, line, "", vault.Shared)
		return w.tx.prepareRepository()
	}
	if w.tx.State(line).Dismissed == undo {
		w.tx.record(op, line, "", vault.InProject)
	}
	return nil
}
