package watcher

import (
	"context"
	"errors"
	"time"

	"kedge/hooks/capture"
	"kedge/hooks/transcript"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/text"
	"kedge/vault/queue"
)

// A signal whose work has failed for this long is given up.
const signalLifetime = 7 * text.Day

// followAll follows every signal in the queue.
func (p *pass) followAll(ctx context.Context, byProject map[string]*work) {
	signals := queue.List(p.home)
	for i, signal := range signals {
		if ctx.Err() != nil {
			p.result.Pending += len(signals) - i
			return
		}
		p.progress("reading", i, len(signals))
		p.follow(ctx, signal, byProject)
	}
	p.progress("reading", len(signals), len(signals))
}

// follow catches up on a signal's transcript, and claims the signal if it is due.
func (p *pass) follow(ctx context.Context, s *queue.Signal, byProject map[string]*work) {
	if s.Claimed() && !p.scanAll {
		return
	}
	expired := s.Claimed() && time.Since(s.Sent) > signalLifetime && !disk.Exists(s.Transcript)
	if expired || p.config.Capture.Excludes(git.Resolve(s.Dir)) {
		claimErr := s.Claim()
		doneErr := s.Done()
		p.note(errors.Join(claimErr, doneErr))
		return
	}
	project, err := p.home.Open(ctx, s.Dir)
	if err != nil {
		p.postpone(err)
		return
	}
	w := p.workFor(project, byProject)
	if w == nil {
		return
	}
	due := p.due(s, w)
	if !s.Claimed() {
		p.result.busy = true
	}
	if due {
		if err := s.Claim(); err != nil {
			p.note(err)
			return
		}
	}
	// Sessions of one project may be in different worktrees, so this is not w.project.
	reader := capture.Reader{
		Project:  project,
		Settings: p.config.Capture,
		Final:    due && s.Kind != queue.Flush,
		Patience: lockTimeout,
	}
	if err := p.catchUp(ctx, reader, s); err != nil {
		p.postpone(err)
		return
	}
	if !due {
		w.active[s.Session] = true
		return
	}
	w.due = true
	w.checkouts[project.Checkout.Root] = project
	w.claimed = append(w.claimed, s)
	if s.Kind != queue.Refresh {
		w.ended[s.Session] = w.ended[s.Session] || s.Kind != queue.Flush
	}
}

// catchUp reads the new lines of a signal's transcript and of its subagents'. A
// path that is not a file is only noted, since trying again would not help.
func (p *pass) catchUp(ctx context.Context, reader capture.Reader, s *queue.Signal) error {
	if s.Transcript == "" {
		return nil
	}
	session := capture.Target{Transcript: s.Transcript, Session: s.Session}
	for _, target := range session.WithSubagents() {
		_, err := reader.Read(ctx, target)
		if errors.Is(err, transcript.ErrNotAFile) {
			p.note(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// due says whether a signal's session should be distilled now. Signals come
// latest first, so the end of a session is seen before its activity.
func (p *pass) due(s *queue.Signal, w *work) bool {
	last := s.Sent
	if written := disk.Modified(s.Transcript); s.Kind == queue.Active && written.After(last) {
		last = written
	}
	// A time in the future is a clock that jumped back.
	age := time.Since(last).Abs()
	switch {
	case p.flush || s.Claimed() || s.Kind == queue.Refresh:
		return true
	case s.Kind == queue.Active:
		return age >= p.config.Watcher.Quiet() || w.ended[s.Session]
	}
	p.result.soon = p.result.soon || age < lag
	return age >= lag
}
