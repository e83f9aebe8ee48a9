// Package watcher does the work that hooks queue: it catches up on transcripts,
// distills, indexes and expires. Hooks start it, one runs at a time, and it exits
// when idle. File events only make it quicker; its scans are enough alone.
package watcher

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"kedge/config"
	"kedge/config/lean"
	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/vault"
	"kedge/vault/queue"
)

const (
	// The transcript lags a hook by up to about this long.
	lag       = 300 * time.Millisecond
	scanEvery = 5 * time.Second
	// startTimeout is how long a new watcher waits for the lock. A hook that tests
	// the lock holds it for an instant, which must not make the watcher give up.
	startTimeout = 200 * time.Millisecond
	memoryLimit  = 48 << 20
)

// handoverLock is held by a command that wants the watcher's place. It is a lock
// and not a marker file, so that it goes away if that command dies.
func handoverLock(home vault.Home) string { return home.Path("state", "handover.lock") }

// Running reports whether a watcher, or a command in its place, is at work.
func Running(home vault.Home) bool {
	return disk.Exists(string(home)) && disk.Locked(queue.WatcherLock(home))
}

// TakeOver asks a running watcher to stop, waits for it, and takes its place
// until release is called.
func TakeOver(ctx context.Context, home vault.Home) (release func(), err error) {
	unlockHandover, err := disk.Lock(ctx, handoverLock(home))
	if err != nil {
		return nil, err
	}
	defer unlockHandover()
	// Any event in the queue wakes it.
	now := time.Now()
	_ = os.Chtimes(queue.Dir(home), now, now)
	return disk.Lock(ctx, queue.WatcherLock(home))
}

// Watch serves the queue until ctx ends or another takes over. In the background
// it also ends when it is idle, and gives way to a new version of its binary.
func Watch(ctx context.Context, home vault.Home, background bool, log func(string)) error {
	debug.SetMemoryLimit(memoryLimit)
	self, _ := os.Executable()
	version := disk.Stamp(self)
	for {
		unlock, err := take(ctx, home, background)
		if errors.Is(err, disk.ErrBusy) {
			return nil
		}
		if err != nil {
			return err
		}
		replaced := func() bool { return background && disk.Stamp(self) != version }
		idle := serve(ctx, home, background, replaced, log)
		unlock()
		switch {
		case replaced() && disk.Exists(self):
			return hooks.Wake(home)
		// A hook that found the lock held a moment ago started no watcher, so this
		// one goes round again if such a hook has left a signal.
		case !idle || !anyUnclaimed(home):
			return nil
		}
	}
}

func take(ctx context.Context, home vault.Home, background bool) (unlock func(), err error) {
	if !background {
		return TakeOver(ctx, home)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return disk.Lock(ctx, queue.WatcherLock(home))
}

// anyUnclaimed reports whether the queue has a recent signal on which no work has begun.
func anyUnclaimed(home vault.Home) bool {
	return slices.ContainsFunc(queue.List(home), func(s *queue.Signal) bool {
		return !s.Claimed() && time.Since(s.Sent).Abs() < scanEvery
	})
}

// serve makes a pass after each burst of events and on a timer. It reports
// whether it stopped for lack of work.
func serve(ctx context.Context, home vault.Home, background bool, replaced func() bool, log func(string)) (idle bool) {
	events, rewatch, stop := notifications(home)
	defer stop()
	state := &memory{log: log, scanAll: true}
	lastWork := time.Now()
	for ctx.Err() == nil && !replaced() && !disk.Locked(handoverLock(home)) {
		if !disk.Exists(string(home)) {
			return false
		}
		rewatch()
		settings, err := config.Load(nil)
		var result Result
		if err == nil {
			p := &pass{home: home, config: settings, memory: state}
			result, err = p.runGuarded(ctx)
		} else {
			settings.Settings = lean.Default()
		}
		state.report(home, err)
		if result.busy {
			lastWork = time.Now()
		} else if background && time.Since(lastWork) >= settings.Watcher.Idle() {
			return true
		}
		wait := max(lag, min(scanEvery, settings.Watcher.Idle(), settings.Watcher.Quiet()))
		if result.soon {
			wait = lag
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		case <-events:
			time.Sleep(lag)
		}
	}
	return false
}

// notifications reports that something happened in the queue, an overflow
// included. Where the system gives no events, the channel just stays silent.
func notifications(home vault.Home) (events <-chan struct{}, rewatch, stop func()) {
	happened := make(chan struct{}, 1)
	w, err := fsnotify.NewWatcher()
	if err != nil {
		return happened, func() {}, func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for open := true; open; {
			select {
			case _, open = <-w.Events:
			case _, open = <-w.Errors:
			}
			select {
			case happened <- struct{}{}:
			default:
			}
		}
	}()
	// A watch ends when its folder is removed, so it is added before every scan.
	rewatch = func() {
		_ = os.MkdirAll(queue.Dir(home), 0o700)
		_ = w.Add(queue.Dir(home))
	}
	return happened, rewatch, func() {
		_ = w.Close()
		<-done
	}
}
