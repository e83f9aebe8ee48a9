package capture

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/hooks"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/packkey"
	"kedge/internal/proc"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/queue"
)

const (
	// A hook that is not about compaction leaves more than this to the watcher.
	hookBacklog = 2 << 20
	// compactionLockTimeout leaves time to answer within two seconds when both locks are held.
	compactionLockTimeout = 700 * time.Millisecond
	hookLockTimeout       = 100 * time.Millisecond

	summaryRequest = "In the summary, keep the reason for each decision, with its exact values. " +
		"Keep each option that was rejected and each theory that was ruled out, with why, and mark it as rejected. " +
		"Keep the user's instructions and corrections in their own words, and say what is still in doubt."
)

// Handle is the kedge-capture hook.
//
// On a tool call it files nothing. The call's own lines are not in the
// file yet, so a signal to the watcher gains as much and costs a constant.
func Handle(ctx context.Context, call *hooks.Call) (reply hooks.Reply, err error) {
	kind := queue.Active
	switch call.Event {
	case hooks.PostToolUse, hooks.PostToolUseFailure:
		err = Signal(call, kind)
		reply, failed := recallForTool(ctx, call)
		return reply, errors.Join(err, failed)
	case hooks.PreCompact:
		kind = queue.Flush
		reply.Context = summaryRequest
		call.Draft(reply)
	case hooks.PostCompact:
		kind = queue.Flush
	case hooks.SessionEnd:
		kind = queue.Ended
	case hooks.Stop, hooks.StopFailure, hooks.SubagentStop:
	default:
		return reply, nil
	}
	// The signal comes first, so that the work survives whatever happens next.
	err = Signal(call, kind)
	return reply, errors.Join(err, CatchUp(ctx, call))
}

// Signal queues the call's transcript, unless capture is paused.
func Signal(call *hooks.Call, kind queue.Kind) error {
	if call.Settings.Capture.Paused || !filepath.IsAbs(call.Transcript) {
		return nil
	}
	return call.Signal(kind)
}

// CatchUp files what is new in the transcript of the agent that a call is about.
// Work that it cannot get to stays in the queue, which is no error.
func CatchUp(ctx context.Context, call *hooks.Call) error {
	if call.Unsettled() || !filepath.IsAbs(call.Transcript) {
		return nil
	}
	reader := Reader{
		Settings: call.Settings.Capture,
		Final:    call.Event == hooks.SessionEnd,
		Patience: hookLockTimeout,
		Backlog:  hookBacklog,
	}
	if call.Event == hooks.PreCompact || call.Event == hooks.SessionStart || awaitsRestore(call) {
		reader.Patience = compactionLockTimeout
		reader.Backlog = 0
	} else if reader.Settings.Paused {
		// No watcher comes after: what was said during a pause must be passed over now.
		reader.Backlog = 0
	}
	own := Target{call.OwnTranscript(), call.Session}
	opening, cancel := context.WithTimeout(ctx, reader.Patience)
	defer cancel()
	var err error
	reader.Project, err = call.Home.Open(opening, call.Dir)
	if err == nil {
		_, err = reader.Read(ctx, own)
	}
	if err == nil && call.Event == hooks.SubagentStop {
		err = noteStop(reader.Project, own)
	}
	if errors.Is(err, disk.ErrBusy) || errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// notesShown turns the keys of what a context was told into the ids of its notes,
// whether they were told as they are or as outdated.
func notesShown(keys map[string]bool) map[string]bool {
	ids := make(map[string]bool, len(keys))
	for key := range keys {
		id, _ := packkey.OutdatedNote(key)
		ids[id] = true
	}
	return ids
}

// hasNotes reports whether there may be something new to say about a tool call.
func hasNotes(call *hooks.Call, p *vault.Project) bool {
	if call.Settings.Recall.ToolBudget == 0 {
		return false
	}
	cat := catalog.Peek(p)
	if cat == nil {
		return false
	}
	defer cat.Close()
	found := Lookup(call.Payload, cat)
	if len(found.Checked) > 0 {
		return true
	}
	ids := slices.Concat(found.About, found.Fixes)
	if len(ids) == 0 {
		return false
	}
	shown := notesShown(p.InContext(call.Session, call.Agent))
	return slices.ContainsFunc(ids, func(id string) bool { return !shown[id] })
}

// recallForTool hands a tool call over to kedge-recall if there may be something to say.
func recallForTool(ctx context.Context, call *hooks.Call) (hooks.Reply, error) {
	p, known := call.Home.Find(call.Dir)
	if call.Unsettled() {
		return hooks.Reply{}, nil
	}
	due := false
	if known {
		owed, _ := Owed(call, p)
		due = owed != "" || hasNotes(call, p)
	}
	if !due && !hasNestedNotes(call, p) || hosts.Named(call.Host).Decode(call.Raw).Unheard {
		return hooks.Reply{}, nil
	}
	recall, err := proc.Sibling(hooks.RecallBinary)
	if err != nil {
		return hooks.Reply{}, err
	}
	cmd := exec.CommandContext(ctx, recall, "--host", call.Host)
	cmd.Stdin = strings.NewReader(call.Raw)
	cmd.WaitDelay = 50 * time.Millisecond
	printed, err := cmd.Output()
	return hooks.Reply(hosts.Named(call.Host).DecodeReply(printed)), err
}
