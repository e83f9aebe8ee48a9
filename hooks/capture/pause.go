package capture

import (
	"context"
	"errors"
	"time"

	"kedge/config/lean"
	"kedge/hooks"
	"kedge/hooks/internal/jsonl"
	"kedge/internal/policy"
	"kedge/vault"
)

// FollowPause is for the start of a turn. It passes over what has been said
// during a pause, and ends the hold on a session that is paused no more.
func FollowPause(ctx context.Context, call *hooks.Call) error {
	if call.Unsettled() {
		return nil
	}
	if call.Settings.Capture.Paused {
		return CatchUp(ctx, call)
	}
	hold, err := policy.HoldOn(call.Home, call.Session)
	if hold == nil {
		return err
	}
	p, err := call.Home.Open(ctx, call.Dir)
	if err != nil {
		return err
	}
	reader := Reader{Project: p, Settings: call.Settings.Capture, Patience: compactionLockTimeout}
	if err := reader.readSession(ctx, Target{call.Transcript, call.Session}); err != nil {
		return err
	}
	return policy.Release(call.Home, call.Session)
}

// PassOver reads to its end every transcript of the folders that are paused, and files
// nothing. It is for the end of a pause: not every record has a time that would show it.
func PassOver(ctx context.Context, home vault.Home, paused func(dir string) bool, patience time.Duration) error {
	reader := Reader{Settings: lean.Capture{Paused: true}, Patience: patience}
	for _, p := range home.Projects() {
		reader.Project = p
		if !paused(p.Checkout.Root) {
			continue
		}
		for _, known := range Known(p) {
			if err := reader.readSession(ctx, known.Target); err != nil {
				return err
			}
		}
	}
	for _, hold := range policy.Holds(home) {
		if hold.Own || hold.Resumed || hold.Transcript == "" || !paused(hold.Dir) {
			continue
		}
		p, err := home.Open(ctx, hold.Dir)
		if err != nil {
			return err
		}
		reader.Project = p
		if err := reader.readSession(ctx, Target{hold.Transcript, hold.ID}); err != nil {
			return err
		}
		if err := hold.Resume(); err != nil {
			return err
		}
	}
	return nil
}

// readSession reads a transcript and those of its subagents.
func (r Reader) readSession(ctx context.Context, session Target) error {
	for _, target := range session.WithSubagents() {
		_, err := r.Read(ctx, target)
		if err != nil && !errors.Is(err, jsonl.ErrNotAFile) {
			return err
		}
	}
	return nil
}
