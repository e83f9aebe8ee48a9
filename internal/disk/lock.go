package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 5 * time.Millisecond

// ErrBusy means that another process holds a lock.
var ErrBusy = errors.New("held by another kedge process")

// tryLock takes the OS lock at path or returns ErrBusy. The lock ends with the
// process, so it never goes stale.
func tryLock(path string) (unlock func(), err error) {
	lock := flock.New(path, flock.SetPermissions(Private))
	held, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeDirs(filepath.Dir(path), Private); err == nil {
			held, err = lock.TryLock()
		}
	}
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("%s is %w", path, ErrBusy)
	}
	return func() { _ = lock.Close() }, nil
}

// Lock is tryLock, repeated until ctx ends.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	for {
		if unlock, err = tryLock(path); !errors.Is(err, ErrBusy) {
			return unlock, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(lockPoll):
		}
	}
}

// Locked reports whether another process holds the lock at path.
func Locked(path string) bool {
	unlock, err := tryLock(path)
	if err == nil {
		unlock()
	}
	return errors.Is(err, ErrBusy)
}

// Yield waits long enough for a process that is in Lock to get one that was just
// released. Locks have no queue, so whoever takes one again and again would keep it.
func Yield() { time.Sleep(3 * lockPoll) }
