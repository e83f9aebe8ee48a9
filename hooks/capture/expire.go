package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/vault"
)

// Expired finds the transcripts and records that were last read before a time, and
// returns the steps that forget them. Finding needs no lock. Each step is short,
// needs the project's lock, and spares what has been read since.
func Expired(p *vault.Project, before time.Time) (steps []func() error) {
	for _, name := range disk.Names(p.CursorDir()) {
		path := filepath.Join(p.CursorDir(), name)
		if !cursorExpired(path, before) {
			continue
		}
		steps = append(steps, func() error {
			if !cursorExpired(path, before) {
				return nil
			}
			return disk.Remove(path)
		})
	}
	old := sightedBefore(before)
	for shard := range uint64(shards) {
		sightings := seenShard(p, shard)
		all, _ := sightings.All()
		if slices.ContainsFunc(all, old) {
			steps = append(steps, func() error { return sightings.DeleteFunc(old) })
		}
	}
	return steps
}

// cursorExpired is for a cursor or its lock. A lock goes with its cursor, unless it is held.
func cursorExpired(path string, before time.Time) bool {
	info, err := os.Stat(strings.TrimSuffix(path, ".lock"))
	if err != nil {
		return strings.HasSuffix(path, ".lock") && !disk.Locked(path)
	}
	return info.ModTime().Before(before)
}

// Expire takes all the steps of Expired. The caller holds the project's lock.
//
// Deprecated: Use Expired, which lets the caller give the lock up between steps.
func Expire(p *vault.Project, before time.Time) error {
	for _, step := range Expired(p, before) {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
