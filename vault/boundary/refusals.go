package boundary

import (
	"path/filepath"

	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
)

const refusalLength = 240

// Refuse keeps the reason why something that a model proposed was not stored.
func (w *Writer) Refuse(claim, reason string, from Source) { w.keepRefusal(claim, reason, from, false) }

// leaveOut keeps the reason why a part of a proposal was not stored with the rest.
func (w *Writer) leaveOut(c *vault.Conclusion, reason string, from Source) {
	w.keepRefusal(c.Claim, reason, from, true)
}

func (w *Writer) keepRefusal(claim, reason string, from Source, stored bool) {
	if from.Origin != vault.ByModel {
		return
	}
	short := func(words string) string { return text.Clip(text.Line(w.redactor.Text(words)), refusalLength) }
	w.refusals = append(w.refusals, vault.Refusal{Session: from.Session, Claim: short(claim), Reason: short(reason), Stored: stored})
}

func (w *Writer) saveRefusals() error {
	for _, r := range w.refusals {
		if err := w.project.RecordRefusal(r); err != nil {
			return err
		}
	}
	return nil
}

// forgetRefusals removes them all, since any may say in other words what is being forgotten.
func (w *Writer) forgetRefusals(p *vault.Project) {
	for _, name := range disk.Names(p.RefusalsDir()) {
		w.tx.purge([]string{filepath.Join(p.RefusalsDir(), name)})
	}
}
