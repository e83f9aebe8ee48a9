package boundary

import (
	"slices"

	"kedge/internal/text"
	"kedge/vault"
)

// markEdited marks each quote that an edit added, reworded or gave to another
// speaker. The others keep their source, so a second edit cannot remove the mark.
func (w *Writer) markEdited(before, after []vault.Evidence) {
	words := func(e vault.Evidence) string { return text.Line(w.redactor.Text(e.Quote)) }
	for i, e := range after {
		at := slices.IndexFunc(before, func(old vault.Evidence) bool {
			return old.Speaker == e.Speaker && old.Record == e.Record && words(old) == words(e)
		})
		after[i].Source = vault.FromEdit
		if at >= 0 {
			after[i].Source = before[at].Source
		}
	}
}
