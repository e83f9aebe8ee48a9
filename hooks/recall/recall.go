// Package recall is the kedge-recall hook: it picks the moment's pack, and keeps
// the record of what each context has been shown.
package recall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/hooks/internal/hosts"
	"kedge/index"
	"kedge/index/pack"
	"kedge/internal/guard"
	"kedge/internal/packkey"
	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
	"kedge/vault/queue"
)

const (
	// Knowing the branch's changes only improves the ranking, so git gets little time.
	gitTimeout = 150 * time.Millisecond
	// No small talk is longer than this.
	smallTalkLength = 400
	maxAwaited      = 2
)

// Handle is the kedge-recall hook.
func Handle(ctx context.Context, call *hooks.Call) (reply hooks.Reply, err error) {
	moment, known := momentOf(call)
	if !known {
		return reply, nil
	}
	var problems []error
	switch moment {
	case vault.AtStart:
		problems = append(problems, call.Signal(queue.Refresh))
	case vault.AtPrompt:
		// A turn that the user interrupts fires no other hook.
		problems = append(problems, capture.FollowPause(ctx, call), capture.Signal(call, queue.Active))
	}
	if call.Unsettled() {
		return reply, errors.Join(problems...)
	}
	due, err := occasions(ctx, call, moment)
	for _, each := range due {
		if each.moment == vault.AtCompaction {
			problems = append(problems, catchUp(ctx, call))
		}
		more, failed := inject(ctx, call, each, reply)
		reply = joined(reply, more)
		problems = append(problems, failed)
	}
	if moment == vault.AtTool {
		var failed error
		reply, failed = injectNested(ctx, call, reply)
		problems = append(problems, failed)
	}
	if moment == vault.AtStart {
		if outage := call.Home.UntoldOutage(); outage != nil {
			reply.Notice = strings.TrimSpace(fmt.Sprintf("%s\nkedge: distilling has failed since %s: %s. Nothing is lost; see `kedge status`.",
				reply.Notice, text.ShortDate(outage.Since.Local()), text.Clip(outage.Cause, 160)))
		}
	}
	return reply, errors.Join(append(problems, err)...)
}

func momentOf(call *hooks.Call) (vault.Moment, bool) {
	switch call.Event {
	case hooks.SessionStart:
		if hosts.Named(call.Host).Decode(call.Raw).Compacted {
			return vault.AtCompaction, true
		}
		return vault.AtStart, true
	case hooks.UserPromptSubmit:
		return vault.AtPrompt, true
	case hooks.SubagentStart:
		return vault.AtSubagent, true
	}
	return vault.AtTool, call.Event == hooks.PostToolUse || call.Event == hooks.PostToolUseFailure
}

// inject makes one pack. earlier is what the call has to say already.
func inject(ctx context.Context, call *hooks.Call, at occasion, earlier hooks.Reply) (reply hooks.Reply, err error) {
	moment := at.moment
	// Looked at before the catalog is opened, so that what ends in between is in one or the other.
	ending := endingSessions(call)
	p, known := call.Home.Find(call.Dir)
	words, standing := promptWords(call), standingOf(p.Injections(call.Session))
	late := slices.DeleteFunc(slices.Clone(standing.awaited), func(session string) bool { return slices.Contains(ending, session) })
	if moment == vault.AtPrompt && len(standing.findings) > 0 {
		// A session without a prompt was never read.
		call.Home.Report("recall", p.Told(call.Session, standing.findings))
	}
	if moment == vault.AtPrompt && words == "" && len(late) == 0 {
		return reply, nil
	}
	if !known {
		if p, err = call.Home.Open(ctx, call.Dir); err != nil {
			return reply, err
		}
	}
	if known && moment == vault.AtStart {
		// Capture runs no git, so it may know this checkout only by the names recorded here.
		recording, cancel := context.WithTimeout(ctx, gitTimeout)
		_, _ = call.Home.Open(recording, call.Dir)
		cancel()
	}
	var changed, commits func() []string
	if moment == vault.AtStart {
		changed = inBackground(ctx, p.Checkout.Changed)
		commits = inBackground(ctx, p.Checkout.Subjects)
	}
	cat, err := catalog.Open(ctx, p)
	if err != nil {
		return reply, err
	}
	defer cat.Close()
	finder := index.NewReader(ctx, cat)
	defer finder.Close()
	b := &pack.Builder{
		Catalog: cat, Judge: check.NewJudge(ctx, p, cat.Get), Finder: finder, Settings: call.Settings,
		Session: call.Session, Shown: p.InContext(call.Session, call.Agent), Commits: commits,
		MaxBytes: roomAfter(call, earlier), Concurrent: true,
	}
	var made pack.Pack
	behind := false
	record := vault.Injection{Moment: moment, Agent: call.Agent, Compaction: at.compaction}
	switch moment {
	case vault.AtStart:
		if call.Settings.Recall.StartBudget > 0 && call.Settings.Watcher.Autostart {
			record.Awaited = ending
		}
		made = b.Start(changed, p.Announcements().Besides(call.Session))
		open, told := made.Findings()
		reply.Notice = notice(made)
		record.Findings = told
		err = p.Announce(call.Session, open, nil)
	case vault.AtCompaction:
		b.Shown = nil
		made = restore(ctx, call, p, b)
	case vault.AtPrompt:
		for _, session := range late {
			b.Late(session)
		}
		record.Awaited = slices.DeleteFunc(standing.awaited, func(session string) bool { return slices.Contains(late, session) })
		if words == "" {
			record.Moment = vault.AtStart
		}
		made = b.Prompt(words, standing.floor, 1, standing.compacted)
		behind = finder.Behind() || cat.Stale
	case vault.AtSubagent:
		made = b.Subagent(p.InContext(call.Session, ""))
	case vault.AtTool:
		found := capture.Lookup(call.Payload, cat)
		made = b.Tool(found.About, found.Checked, found.Fixes)
	}
	reply.Context = made.Text
	call.Draft(joined(earlier, reply))
	// The watcher finishes what there was no time for, so that the next hook finds it cached.
	if behind || b.Judge.Unfinished() > 0 {
		err = errors.Join(err, call.Signal(queue.Refresh))
	}
	return reply, errors.Join(err, remember(p, call.Session, record, made))
}

// roomAfter is how many bytes a host takes besides an earlier reply, or 0 if it counts none.
func roomAfter(call *hooks.Call, earlier hooks.Reply) int {
	limit := hosts.Named(call.Host).Profile().ContextBytes
	if limit == 0 || earlier.Context == "" {
		return limit
	}
	return max(1, limit-len(earlier.Context+"\n"))
}

// promptWords is empty for small talk, a bare command and a prompt that a machine made.
func promptWords(call *hooks.Call) string {
	words := hosts.Named(call.Host).Decode(call.Raw).Prompt
	command, arguments, _ := strings.Cut(words, " ")
	if strings.HasPrefix(command, "/") && strings.Count(command, "/") == 1 {
		if strings.HasSuffix(command, "mark") || strings.HasSuffix(command, "distill") {
			return ""
		}
		words = arguments
	}
	if len(words) <= smallTalkLength && prose.SmallTalk(words) {
		return ""
	}
	return words
}

// standing is what a session's past packs mean for its next prompt.
type standing struct {
	floor     pack.Floor
	compacted time.Time
	awaited   []string
	// findings were told at a start since the last prompt.
	findings []string
}

func standingOf(injections []vault.Injection) standing {
	s := standing{floor: pack.FirstPrompt}
	for _, in := range injections {
		switch {
		case in.Moment == vault.AtStart:
			s.awaited = in.Awaited
			s.findings = append(s.findings, in.Findings...)
		case in.Moment == vault.AtPrompt:
			s.floor = pack.LaterPrompt
			s.awaited = in.Awaited
			s.findings = nil
		case in.Moment == vault.AtCompaction && in.Agent == "":
			s.compacted = in.Time
		}
	}
	return s
}

// endingSessions lists the sessions in the call's folder that have ended, and
// that the watcher has not finished with.
func endingSessions(call *hooks.Call) (sessions []string) {
	for _, s := range queue.OfKind(call.Home, queue.Ended) {
		if s.Dir == call.Dir && s.Session != call.Session && len(sessions) < maxAwaited {
			sessions = append(sessions, s.Session)
		}
	}
	return sessions
}

// inBackground starts git now, so that it runs while the premises are checked.
func inBackground(ctx context.Context, ask func(context.Context) []string) func() []string {
	result := make(chan []string, 1)
	go func() {
		defer close(result)
		ctx, cancel := context.WithTimeout(ctx, gitTimeout)
		defer cancel()
		// The pack is good without the answer, so a panic here is dropped.
		_ = guard.Run(func() error {
			result <- ask(ctx)
			return nil
		})
	}()
	return func() []string { return <-result }
}

// remember records a pack. An empty one matters too: it says that there has
// been a prompt, a subagent, or a compaction, after which anything may be shown again.
func remember(p *vault.Project, session string, record vault.Injection, made pack.Pack) error {
	keys, ids := made.Shown()
	if len(keys) == 0 && record.Moment == vault.AtTool {
		return nil
	}
	record.Keys, record.Text = keys, made.Text
	err := p.RecordInjection(session, record)
	if len(keys) > 0 {
		err = errors.Join(err, p.RecordUsage(vault.Usage{Moment: record.Moment, Recalled: ids}))
	}
	return err
}

// notice tells the user what a pack holds. Instruction lines that are only counted get no notice.
func notice(made pack.Pack) string {
	keys, _ := made.Shown()
	_, told := made.Findings()
	lines := ""
	if slices.ContainsFunc(told, packkey.IsInstruction) {
		lines = "kedge: there are outdated lines in the instruction files (kedge check --instructions)"
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return packkey.IsInstruction(key) || key == packkey.InstructionCount })
	told = slices.DeleteFunc(told, packkey.IsInstruction)
	return strings.TrimSpace(notesNotice(keys, told) + "\n" + lines)
}

// notesNotice takes the keys of the notes that were shown, and of the findings among them.
func notesNotice(keys, told []string) string {
	if len(keys) == 0 {
		return ""
	}
	line := "kedge: " + text.Count(len(keys), "note") + " from earlier work"
	outdated := 0
	for _, key := range told {
		if _, ok := packkey.OutdatedNote(key); ok {
			outdated++
		}
	}
	if outdated > 0 {
		line += fmt.Sprintf(", %d of them outdated", outdated)
	}
	if len(told) > outdated {
		line += fmt.Sprintf(", %d of them broken, reopened or contested", len(told)-outdated)
	}
	if len(told) > 0 {
		line += " (kedge check)"
	}
	return line
}
