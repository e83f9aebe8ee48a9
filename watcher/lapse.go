package watcher

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

const (
	// An unreviewed conclusion lapses after vault.Lifetime unused, or this long broken.
	brokenLifetime = 30 * text.Day
	// One write changes at most this many conclusions, so that the lock is soon free again.
	changesPerWrite = 200
)

// overdue holds the ids of the conclusions that upkeep has to act on.
type overdue struct {
	// lapsed are unreviewed, and nobody needs them.
	lapsed []string
	// misplaced are in the wrong folder for their status.
	misplaced []string
	// longRetired have a trace that has outlived its use.
	longRetired []string
}

// dueConclusions looks at one conclusion at a time, and fills in next.
func dueConclusions(ctx context.Context, cat *catalog.Catalog, last, next ledger) overdue {
	p := cat.Project
	now := next.Last
	used := lastRecalled(p)
	judge := check.NewJudge(ctx, p, cat.Get)
	var due overdue
	var unused, traced []string
	for _, id := range cat.IDs() {
		if ctx.Err() != nil {
			return overdue{}
		}
		c := cat.Get(id)
		if c == nil {
			continue
		}
		if misplaced(c) {
			due.misplaced = append(due.misplaced, id)
		}
		if !c.Status.Live() && disk.Exists(p.TracePath(id)) {
			traced = append(traced, id)
		}
		// In user scope it may be in use in another project.
		if c.Status != vault.Unreviewed || c.Scope != vault.InProject {
			continue
		}
		recalled := latest(used[id], last.Used[id])
		if !recalled.IsZero() {
			next.Used[id] = recalled
		}
		if judge.Apply(c).Verdict == vault.Broken {
			next.Broken[id] = last.Broken[id]
			if next.Broken[id].IsZero() {
				next.Broken[id] = now
			}
			if now.Sub(next.Broken[id]) > brokenLifetime {
				due.lapsed = append(due.lapsed, id)
				continue
			}
		}
		if now.Sub(latest(recalled, c.Created.Time)) > vault.Lifetime {
			unused = append(unused, id)
		}
	}
	states := statesOf(p, slices.Concat(unused, traced))
	for _, id := range unused {
		since := latest(states[id].Since, next.Used[id])
		if c := cat.Get(id); c != nil && outlived(latest(since, c.Created.Time), now) {
			due.lapsed = append(due.lapsed, id)
		}
	}
	due.longRetired = slices.DeleteFunc(traced, func(id string) bool { return !outlived(states[id].Since, now) })
	return due
}

// misplaced is true for a private file that a crash left in the wrong folder.
func misplaced(c *vault.Conclusion) bool {
	inLiveDir := filepath.Base(filepath.Dir(c.Path)) == vault.LiveDir
	return c.Scope != vault.Shared && c.Status.Live() != inLiveDir
}

// outlived is false for a time that is not known.
func outlived(since, now time.Time) bool { return !since.IsZero() && now.Sub(since) > vault.Lifetime }

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func lastRecalled(p *vault.Project) map[string]time.Time {
	recalled := map[string]time.Time{}
	for _, usage := range p.Usage() {
		for _, id := range usage.Recalled {
			recalled[id] = usage.Time
		}
	}
	return recalled
}

// statesOf folds the events of some conclusions. For none, it does not read the log.
func statesOf(p *vault.Project, ids []string) vault.Ledger {
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	events, _ := catalog.Events(p)
	events = slices.DeleteFunc(events, func(e vault.Event) bool {
		_, wanted := slices.BinarySearch(ids, e.Subject)
		return !wanted
	})
	return vault.Fold(events)
}

// apply makes the changes. The boundary passes over a conclusion that a person has reviewed meanwhile.
func (due overdue) apply(ctx context.Context, p *vault.Project, settings lean.Capture) error {
	var problems []error
	for _, id := range due.longRetired {
		problems = append(problems, disk.Remove(p.TracePath(id)))
	}
	problems = append(problems, writeEach(ctx, p, settings, due.misplaced, (*boundary.Writer).Tidy))
	problems = append(problems, writeEach(ctx, p, settings, due.lapsed, (*boundary.Writer).Lapse))
	return errors.Join(problems...)
}

// writeEach changes conclusions a few at a time. One that fails does not stop the others.
func writeEach(
	ctx context.Context, p *vault.Project, settings lean.Capture, ids []string,
	change func(w *boundary.Writer, id string) error,
) error {
	var problems []error
	for batch := range slices.Chunk(ids, changesPerWrite) {
		err := boundary.Write(ctx, p, settings, func(w *boundary.Writer) error {
			for _, id := range batch {
				problems = append(problems, change(w, id))
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		disk.Yield()
	}
	return errors.Join(problems...)
}
