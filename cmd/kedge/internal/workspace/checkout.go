package workspace

import (
	"slices"
	"time"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/git"
	"kedge/vault"
	"kedge/vault/queue"
)

// A call reaches its transcript about 100 ms after it is made.
const (
	callPolls        = 10
	callPollInterval = 50 * time.Millisecond
)

// CallerDir returns the checkout that a session works in now, for a process that
// it started in dir. That is dir, unless the session has moved to another
// worktree of the same repository.
func CallerDir(dir string, caller hooks.Caller) string {
	started := git.Find(dir)
	home, err := vault.FindHome()
	if err != nil || started.Common == "" {
		return dir
	}
	var signals []*queue.Signal
	moved := false
	for _, s := range queue.List(home) {
		checkout := git.Find(s.Dir)
		if s.Transcript != "" && checkout.Common == started.Common {
			signals = append(signals, s)
			moved = moved || checkout.Root != started.Root
		}
	}
	if !moved {
		return dir
	}
	// The call's own record is the best witness: the caller's session id is stale
	// after a clear, and a subagent in its own worktree signals as its parent.
	call := findCall(signals, caller)
	if call.Dir != "" && git.Find(call.Dir).Common == started.Common {
		return git.Find(call.Dir).Root
	}
	latest := indexOfSession(signals, call.Session)
	if latest < 0 {
		return dir
	}
	return signals[latest].Dir
}

// findCall looks for a call in the transcripts of some sessions. If none shows
// it, the result has only the session that the caller names.
func findCall(signals []*queue.Signal, caller hooks.Caller) capture.RunningCall {
	var targets []capture.Target
	for _, s := range signals {
		target := capture.Target{Transcript: s.Transcript, Session: s.Session}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	for poll := 0; caller.CallID != "" && len(targets) > 0 && poll < callPolls; poll++ {
		for _, target := range targets {
			if call := target.FindCall(caller.CallID); call != nil {
				return *call
			}
		}
		time.Sleep(callPollInterval)
	}
	return capture.RunningCall{Target: capture.Target{Session: caller.Session}}
}
