package watcher

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kedge/config"
	"kedge/hooks/capture"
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
	// A worktree's caches go when they are this old.
	cacheLifetime = 30 * text.Day
	// After a longer gap since the last upkeep, the clock is not trusted for a day.
	longestGap = 14 * text.Day
)

// ledger is what upkeep remembers from one day to the next.
type ledger struct {
	Last time.Time `json:"last"`
	// Used is when each unreviewed conclusion was last recalled, which outlasts the usage file.
	Used map[string]time.Time `json:"used"`
	// Broken is since when each has been seen broken.
	Broken map[string]time.Time `json:"broken"`
}

func ledgerPath(p *vault.Project) string { return p.Path("state", "upkeep.json") }

func upkeepDue(p *vault.Project) bool {
	info, err := os.Stat(ledgerPath(p))
	return err != nil || time.Since(info.ModTime()).Abs() > text.Day
}

// Upkeep catches up on transcripts that no hook announced, and removes what
// has expired. It never removes a mark, an anchor that is not yet
// distilled, or a conclusion's quotes.
func Upkeep(ctx context.Context, p *vault.Project, settings config.Config, now time.Time) error {
	var problems []error
	reader := capture.Reader{Project: p, Settings: settings.Capture, Patience: lockTimeout}
	for _, known := range capture.Known(p) {
		if known.Behind {
			_, err := reader.Read(ctx, known.Target)
			problems = append(problems, err)
		}
	}
	var last ledger
	disk.ReadJSON(ledgerPath(p), &last)
	next := ledger{Last: now, Used: map[string]time.Time{}, Broken: map[string]time.Time{}}
	if !last.Last.IsZero() && now.Sub(last.Last).Abs() > longestGap {
		// The clock may have jumped. If it is right, tomorrow is soon enough.
		last.Last = now
		problems = append(problems, disk.WriteJSON(ledgerPath(p), last))
		return errors.Join(problems...)
	}
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return err
	}
	defer cat.Close()
	all := cat.All()
	events, _ := catalog.Events(p)
	states := vault.Fold(events)
	lapsed := lapsing(ctx, cat, all, states, last, next)
	err = boundary.Write(ctx, p, settings.Capture, func(w *boundary.Writer) error {
		problems = append(problems, expire(p, now))
		problems = append(problems, expireTraces(p, all, states, now))
		for _, c := range all {
			if lapsed[c.ID] {
				problems = append(problems, w.Lapse(c.ID))
			} else if c.Status.Live() != (filepath.Base(filepath.Dir(c.Path)) == vault.LiveDir) {
				problems = append(problems, w.Tidy(c.ID))
			}
		}
		return nil
	})
	problems = append(problems, err)
	problems = append(problems, disk.WriteJSON(ledgerPath(p), next))
	return errors.Join(problems...)
}

// lapsing finds the unreviewed conclusions that nobody needs, and fills in next.
func lapsing(
	ctx context.Context, cat *catalog.Catalog, all []*vault.Conclusion, states vault.Ledger, last, next ledger,
) map[string]bool {
	now := next.Last
	lapsed := map[string]bool{}
	used := map[string]time.Time{}
	for _, usage := range cat.Project.Usage() {
		for _, id := range usage.Recalled {
			used[id] = usage.Time
		}
	}
	judge := check.NewJudge(ctx, cat.Project, cat.Get)
	for _, c := range all {
		// In user scope it may be in use in another project.
		if c.Status != vault.Unreviewed || c.Scope != vault.InProject {
			continue
		}
		since := latest(states[c.ID].Since, c.Created.Time)
		if recalled := latest(used[c.ID], last.Used[c.ID]); !recalled.IsZero() {
			next.Used[c.ID] = recalled
			since = latest(since, recalled)
		}
		lapsed[c.ID] = !since.IsZero() && now.Sub(since) > vault.Lifetime
		if judge.Apply(c).Verdict == vault.Broken {
			next.Broken[c.ID] = last.Broken[c.ID]
			if next.Broken[c.ID].IsZero() {
				next.Broken[c.ID] = now
			}
			lapsed[c.ID] = lapsed[c.ID] || now.Sub(next.Broken[c.ID]) > brokenLifetime
		}
	}
	return lapsed
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func expireTraces(p *vault.Project, all []*vault.Conclusion, states vault.Ledger, now time.Time) error {
	for _, c := range all {
		retired := states[c.ID].Since
		if !c.Status.Live() && !retired.IsZero() && now.Sub(retired) > vault.Lifetime {
			if err := disk.Remove(p.TracePath(c.ID)); err != nil {
				return err
			}
		}
	}
	return nil
}

// expire removes old anchors and the state that goes with them.
func expire(p *vault.Project, now time.Time) error {
	before := now.Add(-vault.Lifetime)
	problems := []error{capture.Expire(p, before)}
	for _, session := range p.Sessions() {
		for _, id := range p.AnchorIDs(session) {
			a, err := p.Anchor(session, id)
			if err != nil || a.Mark {
				continue
			}
			if !a.Filed.IsZero() && a.Filed.Before(before) && !p.IsPending(session, id) {
				problems = append(problems, disk.Remove(p.AnchorPath(session, id)))
			}
		}
		// This fails, as it should, unless the folder is empty.
		_ = os.Remove(p.SessionDir(session))
	}
	problems = append(problems, expireFiles(p, now))
	return errors.Join(problems...)
}

// expireFiles removes the files that are older than their lifetime.
func expireFiles(p *vault.Project, now time.Time) error {
	return filepath.WalkDir(p.Path(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // A file that went meanwhile needs no removing.
		}
		if filepath.Dir(path) == p.Path(vault.WorkDir) {
			// After an import, a task is much older than its file.
			if item, err := vault.ReadWorkItem(path); err == nil && item.Expired(now) {
				return disk.Remove(path)
			}
		}
		lifetime := lifetimeOf(p, path)
		if lifetime == 0 {
			return nil
		}
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > lifetime {
			return disk.Remove(path)
		}
		return nil
	})
}

// lifetimeOf is how long a file is kept after it was written, or 0 if its age does not matter.
func lifetimeOf(p *vault.Project, path string) time.Duration {
	dir := filepath.Dir(path)
	name := filepath.Base(path)
	switch {
	case strings.HasPrefix(name, disk.TempPrefix):
		return time.Hour
	case dir == p.Path("cache") && strings.Contains(name, "-"):
		return cacheLifetime
	case dir == p.InjectionsDir() || filepath.Dir(dir) == p.Path("handovers"):
		return vault.Lifetime
	}
	return 0
}
