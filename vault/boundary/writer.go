// Package boundary is the only way into the vault for conclusions, concepts,
// handovers and work items. Whoever proposed something, it is redacted,
// validated, grounded and compared with what is known here, and only here.
package boundary

import (
	"context"
	"fmt"

	"kedge/config/lean"
	"kedge/internal/redact"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
	"kedge/vault/internal/repeats"
)

// Writer gathers changes under the project's lock, and commits them together.
// It decides what may be written; its transaction holds the changes until then.
type Writer struct {
	ctx      context.Context
	project  *vault.Project
	redactor *redact.Redactor
	judge    *check.Judge
	tx       *transaction
	repeats  *repeats.Detector

	// concepts holds the concepts that this writer made or altered.
	concepts map[string]*vault.Concept
	// refiled holds the conclusions whose documents this writer has been given.
	refiled map[string]bool
	// uncited are the conclusions that were stored. One search of the checkout serves them all.
	uncited []*vault.Conclusion
	// refusals are kept once the write has been committed.
	refusals []vault.Refusal
	// erased are the conclusions that this writer has forgotten.
	erased []*vault.Conclusion
	// refused is why Reverse could not do its work.
	refused error
	// onDisk caches the result of copies.
	onDisk map[string][]*vault.Conclusion
}

// Write runs change and commits what it did, unless it returns an error.
func Write(ctx context.Context, p *vault.Project, settings lean.Capture, change func(*Writer) error) error {
	redactor, err := settings.Redactor()
	if err != nil {
		return err
	}
	unlock, err := p.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	cat, err := catalog.Latest(ctx, p)
	if err != nil {
		return err
	}
	defer cat.Close()
	tx := begin(p, cat)
	judge := check.NewJudge(ctx, p, tx.Get)
	judge.Exclude(settings)
	w := &Writer{
		ctx:      ctx,
		project:  p,
		redactor: redactor,
		judge:    judge,
		tx:       tx,
		repeats:  repeats.New(tx, judge),
		concepts: map[string]*vault.Concept{},
		refiled:  map[string]bool{},
	}
	if err := change(w); err != nil {
		return err
	}
	if w.refused != nil {
		return w.refused
	}
	if err := w.citeStored(); err != nil {
		return err
	}
	if err := w.saveBaselines(); err != nil {
		return err
	}
	if err := tx.commit(ctx); err != nil {
		return fmt.Errorf("writing to the vault: %w", err)
	}
	w.completeUndo()
	p.Home.Report("distiller", w.saveRefusals())
	return nil
}

// Resolve returns the conclusion whose id starts with prefix.
func (w *Writer) Resolve(prefix string) (*vault.Conclusion, error) {
	if c := w.tx.Get(prefix); c != nil {
		return c, nil
	}
	c, err := w.tx.catalog.Resolve(prefix)
	if err != nil {
		return nil, err
	}
	return w.tx.Get(c.ID), nil
}
