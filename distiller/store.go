package distiller

import (
	"kedge/distiller/offline"
	"kedge/internal/terms"
	"kedge/vault"
	"kedge/vault/boundary"
)

func (j *job) store(w *boundary.Writer, r reply, b batch) (refused int, err error) {
	anchors, said := b.anchors(), terms.SetOf(b.String())
	refused = r.malformed + j.propose(w, r.conclusions, vault.ByModel, anchors)
	for _, id := range r.retract {
		if err := w.Retract(id, j.session); err != nil {
			return 0, err
		}
	}
	for _, concept := range r.concepts[:min(len(r.concepts), perReply)] {
		if name := terms.SetOf(concept.Name); len(concept.Name) >= 3 && name.Within(said) == 1 && drawnFrom(concept.Definition, said) {
			if _, err := w.Concept(concept, boundary.Source{Origin: vault.ByModel}); err != nil {
				refused++
			}
		}
	}
	for _, part := range r.handover.Parts() {
		if !drawnFrom(string(*part.Text), said) && !legible(string(*part.Text)) {
			*part.Text = ""
		}
	}
	h := offline.Handover(j.all)
	if old := j.project.HandoverOf(j.session); r.handover == (vault.Stopped{}) || h.ID == "" || old != nil && old.Origin == vault.ByAgent {
		return refused, nil
	}
	h.Stopped, h.Origin = r.handover, vault.ByModel
	return refused, j.writeHandover(w, h)
}
