package source

import (
	"context"
	"errors"
	"time"

	"kedge/internal/guard"
)

// ErrNoTime means that the deadline passed before the files were read.
var ErrNoTime = errors.New("there was no time to check it")

// clock lets slow work be put down and taken up again.
type clock struct {
	ctx context.Context
	// stop, if set, is when the work in hand must give way.
	stop time.Time
	// timeouts counts the times that some work gave way.
	timeouts int
	jobs     map[memoKey]*job
}

// job is work that cannot be interrupted, and so runs in a goroutine.
type job struct {
	done  chan struct{}
	value any
	err   error
}

// Until runs work, which gives way at stop with ErrNoTime. What it has read by
// then is kept, so a second try goes further.
func (f *Files) Until(stop time.Time, work func()) {
	outer := f.stop
	f.stop = stop
	work()
	f.stop = outer
}

// Late reports whether the work in hand must give way. Long loops ask it.
func (f *Files) Late() bool {
	late := f.ctx.Err() != nil || !f.stop.IsZero() && time.Now().After(f.stop)
	if late {
		f.timeouts++
	}
	return late
}

// await starts work once, and waits for it while there is time. work runs in
// another goroutine, so it must not use f.
func await[T any](f *Files, kind, name string, work func() (T, error)) (value T, err error) {
	j := f.jobs[memoKey{kind, name}]
	if j == nil {
		j = &job{done: make(chan struct{})}
		f.jobs[memoKey{kind, name}] = j
		go func() {
			defer close(j.done)
			j.err = guard.Run(func() (err error) {
				j.value, err = work()
				return err
			})
		}()
	}
	var stop <-chan time.Time
	if !f.stop.IsZero() {
		stop = time.After(time.Until(f.stop))
	}
	select {
	case <-j.done:
	case <-stop:
	case <-f.ctx.Done():
	}
	select {
	case <-j.done:
		value, _ = j.value.(T)
		return value, j.err
	default:
		f.timeouts++
		return value, ErrNoTime
	}
}
