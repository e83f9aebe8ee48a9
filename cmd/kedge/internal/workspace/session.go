package workspace

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/hooks/transcript"
	"kedge/internal/git"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/queue"
)

// Source catches up on the caller's session, and returns it as the source of
// an agent's proposals. Without a session that can be found, it has no anchors.
func (w *Workspace) Source(ctx context.Context, caller hooks.Caller) (boundary.Source, error) {
	from := boundary.Source{Origin: vault.ByAgent}
	if err := w.Admit(ctx, caller); err != nil {
		return from, err
	}
	if err := w.Register(ctx); err != nil {
		return from, err
	}
	target, found := w.liveTranscript(caller)
	if !found {
		return from, nil
	}
	if err := w.follow(target.Session); err != nil {
		return from, err
	}
	_, err := capture.Reader{Project: w.Project, Settings: w.Config.Capture, Patience: readingPatience}.Read(ctx, target)
	w.Project.Home.Report("kedge", err)
	from.Session = target.Session
	from.Anchors, _ = w.Project.Anchors(target.Session)
	return from, nil
}

// liveTranscript picks among the project's sessions that hooks have signalled.
func (w *Workspace) liveTranscript(caller hooks.Caller) (target capture.Target, found bool) {
	var live []capture.Target
	for _, s := range queue.List(w.Project.Home) {
		if s.Kind == queue.Active && git.Find(s.Dir).Root == w.Project.Checkout.Root {
			live = append(live, capture.Target{Transcript: s.Transcript, Session: s.Session})
		}
	}
	if len(live) == 0 {
		return target, false
	}
	// The call reaches the file about 100 ms after it is made, and the words before it with it.
	for wait := 0; caller.CallID != "" && wait < 10; wait++ {
		if at := slices.IndexFunc(live, func(t capture.Target) bool { return endsWith(t.Transcript, caller.CallID) }); at >= 0 {
			return live[at], true
		}
		time.Sleep(50 * time.Millisecond)
	}
	return live[max(0, slices.IndexFunc(live, func(t capture.Target) bool { return t.Session == caller.Session }))], true
}

func endsWith(path, id string) bool {
	f, size, err := transcript.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(f, max(0, size-1<<20), 1<<20))
	return bytes.Contains(tail, []byte(id))
}
