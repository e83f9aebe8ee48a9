package watcher

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"kedge/distiller"
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/index"
	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// A session that is still active is distilled once this many anchors wait.
const batchAnchors = 30

// finish distills what is due in a project, indexes it, and removes its claimed signals.
func (p *pass) finish(ctx context.Context, w *work) {
	project := w.project
	if upkeepDue(project) || project == p.options.Here {
		w.due = true
		p.note(Upkeep(ctx, project, p.config, time.Now()))
	}
	p.note(recoverCapture(ctx, project))
	p.distillReady(ctx, w)
	p.result.Pending += project.CountPending()
	if w.due {
		p.progress("indexing", 0, 1)
		// A survey may give notes their citations, which the index should have.
		for _, checkout := range w.checkouts {
			p.note(survey(ctx, checkout, p.config.Capture))
			p.note(catalog.Compact(ctx, checkout))
		}
		if err := index.Sync(ctx, project); err != nil {
			p.postpone(err)
			return
		}
		p.progress("indexing", 1, 1)
	}
	for _, signal := range w.claimed {
		p.note(signal.Done())
	}
}

// recoverCapture finishes a capture that a crash interrupted.
func recoverCapture(ctx context.Context, project *vault.Project) error {
	unlock, err := project.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return capture.Recover(project)
}

// distillReady distills the sessions that have waited long enough. Each is stored
// before the next is begun, so an interrupt costs at most the work on one.
func (p *pass) distillReady(ctx context.Context, w *work) {
	pending := w.project.Pending()
	maps.DeleteFunc(pending, func(session string, anchors []string) bool { return !p.ready(w, session, len(anchors)) })
	if len(pending) == 0 || !p.mayDistill(ctx) {
		return
	}
	for i, session := range inOrder(w.project, pending) {
		if !p.mayDistill(ctx) {
			return
		}
		p.progress("distilling", i, len(pending))
		p.distill(ctx, w, session, pending[session])
	}
	p.progress("distilling", len(pending), len(pending))
}

// ready reports whether a session's pending anchors have waited long enough.
func (p *pass) ready(w *work, session string, anchors int) bool {
	_, signalled := w.ended[session]
	if signalled || anchors >= batchAnchors {
		return true
	}
	return !w.active[session] && (p.scanAll || w.due)
}

// mayDistill is false if distilling is off or failing, or the pass should end soon.
func (p *pass) mayDistill(ctx context.Context) bool {
	if p.options.NoDistill || p.providerDown || ctx.Err() != nil {
		return false
	}
	// A watcher gives way to a command that wants its place.
	return p.flush || !disk.Locked(handoverLock(p.home))
}

func (p *pass) distill(ctx context.Context, w *work, session string, anchors []string) {
	d := distiller.Distiller{
		Project:      w.project,
		Config:       p.config,
		Insist:       p.options.Insist,
		Instructions: hooks.Instructions,
	}
	outcome, err := d.Session(ctx, session, anchors, !w.active[session])
	p.result.Add(outcome)
	if err != nil {
		p.note(err)
		p.providerDown = distiller.SpendUnder(p.home, p.config.Distiller).Outage.Waiting()
	}
	if p.scanAll {
		w.due = true
	}
	if outcome.Anchors > 0 {
		w.due = true
		p.result.busy = true
		read := text.Count(outcome.Anchors, "anchor")
		added := text.Count(outcome.Added, "conclusion")
		p.log(fmt.Sprintf("%s: %s of session %.8s gave %s", w.project.ID, read, session, added))
	}
}

// inOrder sorts sessions by when they happened, so that an amendment is read
// after what it amends.
func inOrder(project *vault.Project, pending map[string][]string) []string {
	began := map[string]int64{}
	for session, ids := range pending {
		if a, err := project.SkimAnchor(session, ids[0]); err == nil {
			began[session] = a.Time.UnixNano()
		}
	}
	return slices.SortedFunc(maps.Keys(pending), func(a, b string) int {
		return cmp.Or(cmp.Compare(began[a], began[b]), cmp.Compare(a, b))
	})
}
