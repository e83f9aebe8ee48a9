// Package watcher does the work that hooks queue: it catches up on transcripts,
// distills, indexes and expires. Hooks start it, one runs at a time, and it exits
// when idle. File events only make it quicker; its scans are enough alone.
package watcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/fsnotify/fsnotify"

	"kedge/config"
	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/vault"
	"kedge/vault/queue"
)

const (
	// The transcript lags a hook by up to about this long.
	lag       = 300 * time.Millisecond
	scanEvery = 5 * time.Second
	// A hook's look at the lock takes it for an instant, which must not turn a watcher away.
	startPatience = 200 * time.Millisecond
	memoryLimit   = 48 << 20
)

// handoverLock is held by a command that wants the watcher's place. As a lock
// it cannot outlive that command, as a file that asked the same could.
func handoverLock(home vault.Home) string { return home.Path("state", "handover.lock") }

// Running reports whether a watcher, or a command in its place, is at work.
func Running(home vault.Home) bool {
	return disk.Exists(string(home)) && disk.Locked(queue.WatcherLock(home))
}

// TakeOver asks a running watcher to stop, waits for it, and takes its place
// until release is called.
func TakeOver(ctx context.Context, home vault.Home) (release func(), err error) {
	asking, err := disk.Lock(ctx, handoverLock(home))
	if err != nil {
		return nil, err
	}
	defer asking()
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
		} else if err != nil {
			return err
		}
		replaced := func() bool { return background && disk.Stamp(self) != version }
		idle := serve(ctx, home, background, replaced, log)
		unlock()
		switch {
		case replaced() && disk.Exists(self):
			return queue.Wake(home)
		// A hook that saw the lock held just now has started nobody.
		case !idle || !anyUnclaimed(home):
			return nil
		}
	}
}

func take(ctx context.Context, home vault.Home, background bool) (unlock func(), err error) {
	if !background {
		return TakeOver(ctx, home)
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	return disk.Lock(ctx, queue.WatcherLock(home))
}

func anyUnclaimed(home vault.Home) bool {
	for _, s := range queue.List(home) {
		if !s.Claimed() && time.Since(s.Sent).Abs() < scanEvery {
			return true
		}
	}
	return false
}

// serve makes a pass after each burst of events and on a timer. It reports
// whether it stopped for lack of work.
func serve(ctx context.Context, home vault.Home, background bool, replaced func() bool, log func(string)) (idle bool) {
	events, rewatch, stop := notifications(home)
	defer stop()
	state := &memory{log: log, thorough: true}
	for lastWork := time.Now(); ctx.Err() == nil && !replaced() && !disk.Locked(handoverLock(home)); {
		if !disk.Exists(string(home)) {
			return false
		}
		rewatch()
		settings, err := config.Load(nil)
		var result Result
		if err == nil {
			result, err = guardedPass(ctx, &pass{home: home, config: settings, memory: state})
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

func guardedPass(ctx context.Context, p *pass) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in kedge, which is worth reporting: %v\n%s", cause, debug.Stack())
		}
	}()
	return p.run(ctx)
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
