package watcher

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/hooks/capture"
	"kedge/internal/disk"
	"kedge/internal/front"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// A worktree's caches go when they are this old.
	cacheLifetime = 30 * text.Day
	// lockTurn is how long expiry keeps the project's lock before it lets others in.
	lockTurn = 25 * time.Millisecond
	// An anchor's time of filing, and whether it is a mark, are within this many bytes of its start.
	anchorHead = 1 << 10
)

// removal needs the project's lock. It was planned without, so it first checks that it is still due.
type removal = func() error

// expire removes old anchors, the state that goes with them, and other files that have a lifetime.
func expire(ctx context.Context, p *vault.Project, now time.Time) error {
	removals := slices.Concat(
		capture.Expired(p, now.Add(-vault.Lifetime)),
		expiredAnchors(ctx, p, now),
		expiredFiles(ctx, p, now),
	)
	var problems []error
	for len(removals) > 0 && ctx.Err() == nil {
		unlock, err := p.Lock(ctx)
		if err != nil {
			return err
		}
		began := time.Now()
		for len(removals) > 0 && time.Since(began) < lockTurn {
			problems = append(problems, removals[0]())
			removals = removals[1:]
		}
		unlock()
		disk.Yield()
	}
	return errors.Join(problems...)
}

func expiredAnchors(ctx context.Context, p *vault.Project, now time.Time) (removals []removal) {
	for _, session := range p.Sessions() {
		ids := p.AnchorIDs(session)
		left := len(ids)
		for _, id := range ids {
			if ctx.Err() != nil {
				return nil
			}
			if remove := expiredAnchor(p, session, id, now); remove != nil {
				removals = append(removals, remove)
				left--
			}
		}
		if left == 0 {
			removals = append(removals, func() error {
				// This fails, as it should, unless the folder is empty.
				_ = os.Remove(p.SessionDir(session))
				return nil
			})
		}
	}
	return removals
}

// expiredAnchor is nil for an anchor that stays, as one does that cannot be parsed.
func expiredAnchor(p *vault.Project, session, id string, now time.Time) removal {
	path := p.AnchorPath(session, id)
	if plainlyStays(path, now) || p.IsPending(session, id) {
		return nil
	}
	stamp := disk.Stamp(path)
	a, err := p.Anchor(session, id)
	if err != nil || a.Mark || !outlived(a.Filed.Time, now) {
		return nil
	}
	return func() error {
		if p.IsPending(session, id) {
			return nil
		}
		return removeUnchanged(path, stamp)
	}
}

// plainlyStays is true if an anchor's first lines show a mark or a recent filing, so that it need not be
// parsed. The file's own time would not do, since a copy of the vault or a rewind changes that.
func plainlyStays(path string, now time.Time) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return true
	}
	f, err := os.Open(path)
	if err != nil {
		return true
	}
	defer f.Close()
	start := make([]byte, anchorHead)
	n, _ := io.ReadFull(f, start)
	head, _, _ := strings.Cut(string(start[:n]), "\n---\n")
	filed, err := time.Parse(time.RFC3339, front.Skim(head, "filed"))
	return front.Skim(head, "mark") == "true" || err == nil && !outlived(filed, now)
}

// expiredFiles finds the files that are older than their lifetime.
func expiredFiles(ctx context.Context, p *vault.Project, now time.Time) (removals []removal) {
	_ = filepath.WalkDir(p.Path(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			// A file that went meanwhile needs no removing.
			return ctx.Err()
		}
		if info := expiredFile(p, path, now); info != nil {
			stamp := disk.StampOf(info)
			removals = append(removals, func() error { return removeUnchanged(path, stamp) })
		}
		return nil
	})
	return removals
}

// expiredFile describes a file that has expired, and is nil for any other.
func expiredFile(p *vault.Project, path string, now time.Time) fs.FileInfo {
	lifetime := lifetimeOf(p, path)
	isWork := filepath.Dir(path) == p.Path(vault.WorkDir)
	if lifetime == 0 && !isWork {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if lifetime > 0 && now.Sub(info.ModTime()) > lifetime || isWork && taskExpired(path, now) {
		return info
	}
	return nil
}

// taskExpired reads the file, since after an import a task is much older than that.
func taskExpired(path string, now time.Time) bool {
	item, err := vault.ReadWorkItem(path)
	return err == nil && item.Expired(now)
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

func removeUnchanged(path, stamp string) error {
	if disk.Stamp(path) != stamp {
		return nil
	}
	return disk.Remove(path)
}
