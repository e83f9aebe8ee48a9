package workspace

import (
	"slices"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/git"
	"kedge/internal/policy"
	"kedge/vault/queue"
)

// runningSession returns the caller's session or nil, and what is known of its call.
// If that session cannot be told, it is the latest of the caller's host in this checkout.
func (w *Workspace) runningSession(caller hooks.Caller) (*queue.Signal, capture.RunningCall) {
	active := queue.OfKind(w.Project.Home, queue.Active)
	all := slices.Concat(active, w.pausedSessions())
	slices.SortStableFunc(all, func(a, b *queue.Signal) int { return b.Sent.Compare(a.Sent) })
	known := w.withQuiet(all, caller.Session)
	call := findCall(known, caller)
	if caller.CallID != "" && call.Transcript == "" {
		// The name may be that of a session which was cleared.
		known = all
	}
	if at := indexOfSession(known, call.Session); at >= 0 {
		return known[at], call
	}
	host := hooks.CallingHost()
	// A paused session may have ended long ago. Only a host that names none has a reason to be one.
	candidates := active
	if host != "" && call.Session == "" {
		candidates = all
	}
	for _, s := range candidates {
		ofHost := host == "" || capture.Target{Transcript: s.Transcript}.Host() == host
		if ofHost && git.Find(s.Dir).Root == w.Project.Checkout.Root {
			return s, call
		}
	}
	return nil, call
}

// withQuiet adds a signal for a session whose own the watcher has taken, as it does during a long wait for approval.
func (w *Workspace) withQuiet(signals []*queue.Signal, session string) []*queue.Signal {
	if session == "" || indexOfSession(signals, session) >= 0 {
		return signals
	}
	transcript := capture.TranscriptOf(w.Project, session)
	if transcript == "" {
		return signals
	}
	return append(signals, &queue.Signal{Dir: w.Project.Checkout.Root, Session: session, Transcript: transcript})
}

func indexOfSession(signals []*queue.Signal, session string) int {
	return slices.IndexFunc(signals, func(s *queue.Signal) bool { return s.Session == session })
}

// pausedSessions stands in for the signals that a session does not send while it is paused.
func (w *Workspace) pausedSessions() (signals []*queue.Signal) {
	for _, hold := range policy.Holds(w.Project.Home) {
		if hold.Transcript != "" {
			signals = append(signals, &queue.Signal{Dir: hold.Dir, Session: hold.ID, Transcript: hold.Transcript, Sent: hold.Seen()})
		}
	}
	return signals
}
