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
	"kedge/vault/queue"
)

// readingPatience is how long an agent's write waits to catch up on its session.
const readingPatience = 2 * time.Second

var (
	errExcluded = errors.New("nothing was stored: the session's folder is under capture.exclude_projects")
	errMuted    = errors.New("nothing was stored: this turn is kept out by a pause, an excluded folder or `kedge forget`; " +
		"after the first two, capture starts again with the next prompt")
)

// Admit refuses an agent's words if capture would pass over the turn that they come from, and
// otherwise narrows the settings to that session's. A person may always write.
func (w *Workspace) Admit(ctx context.Context, caller hooks.Caller) error {
	if !caller.Agent && caller.CallID == "" {
		return nil
	}
	running, calledIn := w.runningSession(caller)
	if running != nil {
		caller.Session = running.Session
	}
	if err := w.follow(caller.Session); err != nil {
		return err
	}
	if w.isInExcluded(caller, calledIn) {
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
	target := capture.Target{Transcript: running.Transcript, Session: running.Session}
	_, err = capture.Reader{Project: p, Settings: w.user.Capture, Patience: readingPatience}.Read(ctx, target)
	w.Project.Home.Report("kedge", err)
	if capture.Muted(p, target) {
		return errMuted
	}
	return nil
}

// runningSession returns the caller's session or nil, and the folder of the call if a transcript shows it.
// For a host that names no session, it is that host's latest in this checkout.
func (w *Workspace) runningSession(caller hooks.Caller) (running *queue.Signal, calledIn string) {
	signals := queue.OfKind(w.Project.Home, queue.Active)
	// A session sends no signal while it is paused.
	for _, hold := range policy.Holds(w.Project.Home) {
		if hold.Transcript != "" {
			signals = append(signals, &queue.Signal{Dir: hold.Dir, Session: hold.ID, Transcript: hold.Transcript, Sent: hold.Seen()})
		}
	}
	slices.SortStableFunc(signals, func(a, b *queue.Signal) int { return b.Sent.Compare(a.Sent) })
	session, calledIn := findCall(signals, caller)
	at := slices.IndexFunc(signals, func(s *queue.Signal) bool {
		if session != "" {
			return s.Session == session
		}
		return git.Find(s.Dir).Root == w.Project.Checkout.Root && capture.Target{Transcript: s.Transcript}.Host() == hooks.CallingHost()
	})
	if at < 0 {
		return nil, ""
	}
	return signals[at], calledIn
}

// isInExcluded is true if a caller works in an excluded folder, or began in one. That may be
// below the project, and an agent's shell is not told where its session began.
func (w *Workspace) isInExcluded(caller hooks.Caller, calledIn string) bool {
	if len(w.Policy.ExcludeProjects) == 0 {
		return false
	}
	dirs := []string{".", caller.Dir, calledIn}
	if caller.Session != "" {
		dirs = append(dirs, hooks.StartedIn(caller.Session))
	}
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
