package capture

import (
	"context"
	"errors"
	"slices"
	"time"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/vault"
)

const (
	// A subagent that is interrupted sends no hook, so it counts as stopped after this long a silence.
	subagentSilence = 10 * time.Minute
	// A subagent's last message reaches its transcript after the hook that says it has stopped.
	lastMessageLag = 2 * time.Second
)

// Withheld catches up on a session, and reports whether capture passes over the turn that makes a call.
// madeIn is the transcript that shows the call. If it is "", any running subagent may have made it.
// The answer holds for what could be read, even with an error.
func (r Reader) Withheld(ctx context.Context, session Target, madeIn string) (withheld bool, err error) {
	callers := []Target{session}
	switch madeIn {
	case session.Transcript:
	case "":
		callers = append(callers, runningSubagents(r.Project, session)...)
	default:
		callers = append(callers, Target{madeIn, session.Session})
	}
	for _, caller := range callers {
		_, readErr := r.Read(ctx, caller)
		err = errors.Join(err, readErr)
		withheld = withheld || savedCursor(r.Project, caller).Muted
	}
	return withheld, err
}

// runningSubagents may list some that have stopped, and misses none that is withheld and at work.
func runningSubagents(p *vault.Project, session Target) []Target {
	if _, silent := hosts.OfTranscript(session.Transcript).(host.Unannounced); silent {
		// No hook says that such a subagent has stopped, and none outlives its turn.
		return nil
	}
	return slices.DeleteFunc(session.WithSubagents()[1:], func(t Target) bool {
		written := disk.Modified(t.Transcript)
		return time.Since(written) > subagentSilence || written.Before(disk.Modified(stopPath(p, t)).Add(lastMessageLag))
	})
}

// noteStop records that a withheld subagent has stopped, so that it holds up no other agent's writes.
func noteStop(p *vault.Project, t Target) error {
	if !savedCursor(p, t).Muted {
		return nil
	}
	return disk.WriteCache(stopPath(p, t), nil)
}

func stopPath(p *vault.Project, t Target) string {
	t.Transcript = git.Resolve(t.Transcript)
	return cursorPath(p, t) + ".stopped"
}
