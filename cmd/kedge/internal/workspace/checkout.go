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
	session, calledIn := findCall(signals, caller)
	if calledIn != "" && git.Find(calledIn).Common == started.Common {
		return git.Find(calledIn).Root
	}
	latest := slices.IndexFunc(signals, func(s *queue.Signal) bool { return s.Session == session })
	if latest < 0 {
		return dir
	}
	return signals[latest].Dir
}

// findCall returns the session that made a call, and the folder that it was in.
// If no transcript shows the call, it returns the session that the caller names.
func findCall(signals []*queue.Signal, caller hooks.Caller) (session, dir string) {
	var targets []capture.Target
	for _, s := range signals {
		target := capture.Target{Transcript: s.Transcript, Session: s.Session}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	for poll := 0; caller.CallID != "" && len(targets) > 0 && poll < callPolls; poll++ {
		for _, target := range targets {
			if dir, found := target.FindCall(caller.CallID); found {
				return target.Session, dir
			}
		}
		time.Sleep(callPollInterval)
	}
	return caller.Session, ""
}
