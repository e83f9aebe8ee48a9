package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"kedge/config/lean"
	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/hooks/internal/jsonl"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/internal/policy"
	"kedge/vault"
)

// One step reads this much under the project's lock, which bounds both memory
// and the time that others wait.
const stepSize = 8 << 20

// Target is a transcript and the session that it belongs to.
type Target struct{ Transcript, Session string }

// TargetOf finds the session of a transcript, or says why the file is none.
func TargetOf(path string) (Target, error) {
	h := hosts.OfTranscript(path)
	first, err := host.Sniff(h, path)
	if err != nil {
		return Target{}, err
	}
	return Target{Transcript: path, Session: ident.Safe(h.SessionOf(path, first))}, nil
}

// WithSubagents adds the transcripts of the session's subagents.
func (t Target) WithSubagents() []Target {
	all := []Target{t}
	for _, path := range hosts.OfTranscript(t.Transcript).Subagents(t.Transcript) {
		all = append(all, Target{Transcript: path, Session: t.Session})
	}
	return all
}

// Host names the host that wrote the transcript.
func (t Target) Host() string { return hosts.OfTranscript(t.Transcript).Profile().Name }

// Parent is the transcript of the session that a subagent's belongs to, or "" for any other.
func (t Target) Parent() string { return hosts.OfTranscript(t.Transcript).Parent(t.Transcript) }

// Reader files what is new in a project's transcripts.
type Reader struct {
	Project *vault.Project
	// Settings are the user's. Read narrows them by the checkout, the session and the pauses.
	Settings lean.Capture
	// Final says that no more is about to be written, so that a last line without
	// its newline, and a prompt still in the queue, are taken too.
	Final bool
	// Patience is how long to wait for a lock.
	Patience time.Duration
	// Backlog, when set, is the most that will be read; more is left to the watcher.
	Backlog int64
	// Advance, when set, is told of the bytes that have been dealt with.
	Advance func(bytes int64)
}

// Read files the new whole lines of a transcript. One that does not exist yet
// has none. It returns disk.ErrBusy if it could not get a lock.
func (r Reader) Read(ctx context.Context, t Target) (stats Stats, err error) {
	t.Transcript = git.Resolve(t.Transcript)
	rules, err := r.policy(t)
	if err != nil || rules.Excluded {
		return stats, err
	}
	f, size, err := jsonl.Open(t.Transcript)
	if errors.Is(err, fs.ErrNotExist) && rules.Paused && !disk.Exists(cursorPath(r.Project, t)) {
		// The session begins during a pause, and resuming must know of it.
		return stats, disk.WriteJSON(cursorPath(r.Project, t), cursor{Transcript: t.Transcript, Session: t.Session, Muted: true})
	} else if errors.Is(err, fs.ErrNotExist) {
		return stats, nil
	} else if err != nil {
		return stats, err
	}
	defer f.Close()
	path := cursorPath(r.Project, t)
	saved := load(path, t, f, size)
	if !r.hasWork(saved, size) {
		r.advance(size)
		return stats, nil
	}
	stats, err = r.readRewound(ctx, saved)
	if err != nil {
		return stats, err
	}
	unlock, err := r.lock(ctx, func(ctx context.Context) (func(), error) { return disk.Lock(ctx, path+".lock") })
	if err != nil {
		return stats, err
	}
	defer unlock()
	for done := int64(0); ctx.Err() == nil; {
		filed, more, err := r.step(ctx, t, f, size)
		if err != nil {
			return stats, fmt.Errorf("capturing %s: %w", t.Transcript, err)
		}
		stats.Add(filed.stats)
		r.advance(filed.cursor.Offset - done)
		done = filed.cursor.Offset
		if !more {
			return stats, nil
		}
	}
	return stats, ctx.Err()
}

func (r Reader) policy(t Target) (policy.Policy, error) {
	rules, err := policy.ForSession(r.Project.Home, r.Settings, r.Project.Checkout.Root, t.Session)
	if len(rules.ExcludeProjects) > 0 {
		rules = rules.Begun(Target{Transcript: cmp.Or(t.Parent(), t.Transcript)}.Dir())
	}
	return rules.ForTranscript(t.Transcript), err
}

func (r Reader) advance(bytes int64) {
	if r.Advance != nil {
		r.Advance(bytes)
	}
}

func (r Reader) hasWork(c *cursor, size int64) bool {
	backlog := size - c.Offset
	unfinished := r.Final && len(c.Queued) > 0 || disk.Exists(journalPath(r.Project))
	return (backlog > 0 || unfinished) && (r.Backlog == 0 || backlog <= r.Backlog)
}

func (r Reader) lock(ctx context.Context, take func(context.Context) (func(), error)) (func(), error) {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	return take(ctx)
}

// load returns the saved cursor. If the file is no longer the one that it was
// saved for, reading starts over, and the seen set skips what has been filed.
func load(path string, t Target, f *os.File, size int64) *cursor {
	c := &cursor{}
	saved := disk.ReadJSON(path, c)
	if saved && (c.Offset > size || c.Offset < 0 || c.Tail != disk.Tail(f, c.Offset)) {
		c.Offset = 0
		c.Line = 0
		c.Queued = nil
		c.State = nil
	}
	if c.State == nil {
		c.State = host.FirstState(hosts.OfTranscript(t.Transcript), t.Transcript)
	}
	c.Transcript = t.Transcript
	c.Session = t.Session
	return c
}

// step files up to stepSize bytes as one journal.
func (r Reader) step(ctx context.Context, t Target, f *os.File, size int64) (filed *filer, more bool, err error) {
	unlock, err := r.lock(ctx, r.Project.Lock)
	if err != nil {
		return nil, false, err
	}
	defer unlock()
	if err := Recover(r.Project); err != nil {
		return nil, false, err
	}
	// The file may have grown while this waited, and been read further by another.
	if info, err := f.Stat(); err == nil {
		size = info.Size()
	}
	c := load(cursorPath(r.Project, t), t, f, size)
	// A pause may have begun meanwhile, too.
	rules, err := r.policy(t)
	if err != nil {
		return nil, false, err
	}
	mutes, err := r.parentMutes(ctx, t)
	if err != nil {
		return nil, false, err
	}
	filed, err = newFiler(r.Project, rules, c)
	if err != nil {
		return nil, false, err
	}
	filed.parentMutes = mutes
	filed.followBase()
	more, err = r.consume(ctx, filed, io.NewSectionReader(f, c.Offset, size-c.Offset))
	if err == nil && r.Final && !more && !rules.Paused {
		filed.flushQueue()
	}
	filed.noteGap()
	// The journal may replace files that the filer has open.
	filed.close()
	if err != nil {
		return nil, false, err
	}
	c.Tail = disk.Tail(f, c.Offset)
	j, err := filed.journal()
	if err == nil {
		err = j.commit(r.Project)
	}
	return filed, more, err
}

func (r Reader) consume(ctx context.Context, filed *filer, source io.Reader) (more bool, err error) {
	c := filed.cursor
	lines := host.Lines(filed.host, c.Transcript, source)
	start := c.Offset
	for c.Offset-start < stepSize && ctx.Err() == nil {
		line, size, readErr := lines.Next()
		unfinished := errors.Is(readErr, io.EOF)
		tooLong := errors.Is(readErr, jsonl.ErrLong)
		if readErr != nil && !unfinished && !tooLong {
			return false, readErr
		}
		// The rest of an unfinished line has yet to be written.
		if unfinished && !r.Final {
			return false, nil
		}
		records, skipped := filed.host.Parse(line, c.State)
		if unfinished && (skipped != nil || len(records) == 0) {
			return false, nil //nolint:nilerr // It may be read whole later, if the session is resumed.
		}
		c.Offset += size
		c.Line++
		if tooLong {
			skipped = readErr
		}
		if skipped != nil {
			where := fmt.Sprintf("%s: line %d: %v", c.Transcript, c.Line, skipped)
			filed.stats.Add(Stats{Skipped: 1, FirstSkip: filed.redactor.Text(where)})
		}
		for _, record := range records {
			if err := filed.enter(record.Dir); err != nil {
				return false, err
			}
			if err := filed.visit(record); err != nil {
				return false, err
			}
			filed.take(record)
		}
	}
	return true, nil
}

// UnreadWords estimates the bytes that the unread part of a transcript would add
// to anchors, and files nothing.
func UnreadWords(p *vault.Project, t Target) (bytes int) {
	const perCall = 200
	t.Transcript = git.Resolve(t.Transcript)
	f, size, err := jsonl.Open(t.Transcript)
	if err != nil {
		return 0
	}
	defer f.Close()
	h := hosts.OfTranscript(t.Transcript)
	c := load(cursorPath(p, t), t, f, size)
	lines := host.Lines(h, t.Transcript, io.NewSectionReader(f, c.Offset, size-c.Offset))
	for err == nil || errors.Is(err, jsonl.ErrLong) {
		var line string
		line, _, err = lines.Next()
		records, _ := h.Parse(line, c.State)
		for _, record := range records {
			for _, part := range record.Parts {
				bytes += len(part.Text)
				if part.Kind == host.Call {
					bytes += perCall
				}
			}
		}
	}
	return bytes
}
