package workspace

import (
	"slices"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/policy"
	"kedge/vault/queue"
)

// runningSession returns the caller's session or nil, and what is known of its call.
func (w *Workspace) runningSession(caller hooks.Caller) (*queue.Signal, capture.RunningCall) {
	active := queue.OfKind(w.Project.Home, queue.Active)
	signalled := latestFirst(slices.Concat(active, w.pausedSessions()))
	known := signalled
	if caller.Agent && indexOfSession(signalled, caller.Session) < 0 {
		known = slices.Concat(signalled, w.quietSessions(caller.Session))
	}
	call := findCall(known, caller)
	if caller.CallID != "" && call.Transcript == "" {
		// The name may be that of a session which was cleared.
		known = signalled
	}
	if at := indexOfSession(known, call.Session); at >= 0 {
		return known[at], call
	}
	if caller.Agent && call.Session == "" {
		// Its host names no session, so it may well be a paused or a quiet one.
		return w.lastWritten(known), call
	}
	return w.lastWritten(active), call
}

// lastWritten returns the session of the caller's host that wrote last in this checkout, or nil.
func (w *Workspace) lastWritten(signals []*queue.Signal) (last *queue.Signal) {
	host := hooks.CallingHost()
	for _, s := range signals {
		ofHost := host == "" || capture.Target{Transcript: s.Transcript}.Host() == host
		isLater := last == nil || disk.Modified(s.Transcript).After(disk.Modified(last.Transcript))
		if ofHost && isLater && git.Find(s.Dir).Root == w.Project.Checkout.Root {
			last = s
		}
	}
	return last
}

// quietSessions stands in for the signals that the watcher has taken, as it does during a long wait for approval.
func (w *Workspace) quietSessions(session string) (signals []*queue.Signal) {
	for _, t := range capture.Transcripts(w.Project, session) {
		sent := disk.Modified(t.Transcript)
		signals = append(signals, &queue.Signal{Dir: w.Project.Checkout.Root, Session: t.Session, Transcript: t.Transcript, Sent: sent})
	}
	return latestFirst(signals)
}

func latestFirst(signals []*queue.Signal) []*queue.Signal {
	slices.SortStableFunc(signals, func(a, b *queue.Signal) int { return b.Sent.Compare(a.Sent) })
	return signals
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
