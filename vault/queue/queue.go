// Package queue is the one folder that the watcher watches. A hook leaves a
// small file there that says which transcript or project needs looking at.
package queue

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

// Kind says how urgent a signal is.
type Kind string

// The kinds.
const (
	// Active stays in the queue until its session goes quiet.
	Active Kind = "active"
	// Flush asks for distilling now, as on compaction.
	Flush Kind = "flush"
	// Ended is Flush for a transcript that will not grow.
	Ended Kind = "ended"
	// Refresh asks only that the project's caches be brought up to date.
	Refresh Kind = "refresh"

	claimed = ".claimed"
)

// Signal is one file in the queue.
type Signal struct {
	Kind       Kind   `json:"kind"`
	Dir        string `json:"dir"`
	Session    string `json:"session,omitempty"`
	Transcript string `json:"transcript,omitempty"`

	// Sent is when it was last sent.
	Sent time.Time `json:"-"`
	path string
}

// Dir is the queue's folder.
func Dir(home vault.Home) string { return home.Path("queue") }

// WatcherLock is held by the one watcher, or by a command that stands in for it.
func WatcherLock(home vault.Home) string { return home.Path("state", "watcher.lock") }

// Send queues a signal. Sending the same one again only touches its file.
func Send(home vault.Home, s Signal) error {
	path := filepath.Join(Dir(home), ident.Of(s.Dir, s.Transcript)+"."+string(s.Kind))
	now := time.Now()
	err := os.Chtimes(path, now, now)
	if err == nil {
		return nil
	}
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return disk.WriteCache(path, data)
}

// List returns the waiting signals, latest first, and drops files that are none.
func List(home vault.Home) []*Signal { return read(home, disk.Names(Dir(home))) }

// OfKind is List for one kind. It opens no other signal, so a long queue does not slow a hook.
func OfKind(home vault.Home, kind Kind) []*Signal {
	isOther := func(name string) bool { return filepath.Ext(strings.TrimSuffix(name, claimed)) != "."+string(kind) }
	return read(home, slices.DeleteFunc(disk.Names(Dir(home)), isOther))
}

func read(home vault.Home, names []string) []*Signal {
	var signals []*Signal
	for _, name := range names {
		s := &Signal{path: filepath.Join(Dir(home), name)}
		info, err := os.Stat(s.path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if !disk.ReadJSON(s.path, s) || s.Dir == "" {
			_ = os.Remove(s.path)
			continue
		}
		s.Sent = info.ModTime()
		signals = append(signals, s)
	}
	slices.SortFunc(signals, func(a, b *Signal) int { return b.Sent.Compare(a.Sent) })
	return signals
}

// Claim moves a signal aside before its work is done. The same signal sent
// meanwhile is a new file, so finishing this one cannot swallow it; and a
// claim left by a crash is listed like any other.
func (s *Signal) Claim() error {
	if s.Claimed() {
		return nil
	}
	err := disk.Move(s.path, s.path+claimed, disk.Private)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err == nil {
		s.path += claimed
	}
	return err
}

// Claimed reports whether work on the signal has begun.
func (s *Signal) Claimed() bool { return strings.HasSuffix(s.path, claimed) }

// Done removes a claimed signal.
func (s *Signal) Done() error { return disk.Remove(s.path) }
