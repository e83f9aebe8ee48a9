package capture

import (
	"context"
	"errors"
	"os"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

// pausePath exists while a session is paused by its own environment, which the
// watcher and an import cannot see.
func pausePath(home vault.Home, session string) string {
	return home.Path("state", "paused", ident.Safe(session))
}

// FollowPause is for the start of a turn. It passes over what has been said
// during a pause, and notes for other readers whether this turn is paused too.
func FollowPause(ctx context.Context, call *hooks.Call) error {
	path, paused := pausePath(call.Home, call.Session), call.Settings.Capture.Paused
	switch {
	case paused && os.Getenv("KEDGE_CAPTURE_PAUSED") != "":
		return errors.Join(disk.WriteCache(path, nil), CatchUp(ctx, call))
	case paused:
		return CatchUp(ctx, call)
	case !disk.Exists(path):
		return nil
	}
	p, err := call.Home.Open(ctx, call.Dir)
	for _, target := range (Target{call.Transcript, call.Session}).WithSubagents() {
		if err == nil {
			_, err = Reader{Project: p, Patience: compactionLockTimeout}.Read(ctx, target)
		}
	}
	if err != nil {
		return err
	}
	return disk.Remove(path)
}
