package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/git"
	"kedge/internal/policy"
	"kedge/vault"
	"kedge/vault/boundary"
)

// readingPatience is how long an agent's write waits to catch up on its session.
const readingPatience = 2 * time.Second

var (
	errExcluded = errors.New("nothing was stored: the session's folder is under capture.exclude_projects")
	errWithheld = errors.New("nothing was stored: this turn, or that of a subagent which is still running, is kept out by " +
		"a pause, an excluded folder or `kedge forget`; after the first two, capture starts again with the next prompt")
)

// Admit refuses an agent's words if capture would pass over the turn that they come from, and
// otherwise narrows the settings to that session's. A person may always write.
func (w *Workspace) Admit(ctx context.Context, caller hooks.Caller) error {
	if !caller.Agent && caller.CallID == "" {
		return nil
	}
	return w.admitAgent(ctx, caller)
}

// Source catches up on the caller's session, and returns it as the source of an agent's
// proposals. Without a session of this project that can be found, it has no anchors.
func (w *Workspace) Source(ctx context.Context, caller hooks.Caller) (boundary.Source, error) {
	from := boundary.Source{Origin: vault.ByAgent}
	if err := w.admitAgent(ctx, caller); err != nil {
		return from, err
	}
	if err := w.Register(ctx); err != nil {
		return from, err
	}
	if w.session.Session != "" {
		from.Session = w.session.Session
		from.Anchors, _ = w.Project.Anchors(from.Session)
	}
	return from, nil
}

func (w *Workspace) admitAgent(ctx context.Context, caller hooks.Caller) error {
	running, call := w.runningSession(caller)
	sessions := []string{call.Session}
	if running != nil {
		sessions = append(sessions, running.Session)
	}
	for _, session := range vault.Distinct(sessions) {
		if err := w.follow(session); err != nil {
			return err
		}
	}
	if w.isInExcluded(caller, call) {
		return errExcluded
	}
	if running == nil {
		return nil
	}
	// The session's project is another one, if the agent has changed folder for this call.
	p, err := w.Project.Home.Open(ctx, running.Dir)
	if err != nil {
		return err
	}
	session := capture.Target{Transcript: running.Transcript, Session: running.Session}
	reader := capture.Reader{Project: p, Settings: w.user.Capture, Patience: readingPatience}
	withheld, err := reader.Withheld(ctx, session, call.Transcript)
	w.Project.Home.Report("kedge", err)
	if withheld {
		return errWithheld
	}
	// A project has no lasting id until its first write.
	if p.Checkout.Main() == w.Project.Checkout.Main() {
		w.session = session
	}
	return nil
}

// isInExcluded is true if a caller works in an excluded folder, or began in one. That may be
// below the project, and an agent's shell is not told where its session began.
func (w *Workspace) isInExcluded(caller hooks.Caller, call capture.RunningCall) bool {
	if len(w.Policy.ExcludeProjects) == 0 {
		return false
	}
	dirs := []string{".", caller.Dir, call.Dir, hooks.StartedIn(call.Session)}
	return slices.ContainsFunc(dirs, func(dir string) bool { return dir != "" && w.Policy.Excludes(git.Resolve(dir)) })
}

// follow takes up the policy of a session, unless that lets nothing be stored.
func (w *Workspace) follow(session string) error {
	rules, err := policy.ForSession(w.Project.Home, w.Config.Capture, w.Project.Checkout.Root, session)
	if err == nil {
		err = rules.Refusal()
	}
	if err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	w.Policy = rules
	w.Config.Capture = rules.Capture
	return nil
}
