package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kedge/config/lean"
	"kedge/hooks"
	"kedge/hooks/transcript"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/vault"
)

// One step reads this much under the project's lock, which bounds both memory
// and the time that others wait.
const stepSize = 8 << 20

// Target is a transcript and the session that it belongs to.
type Target struct{ Transcript, Session string }

// WithSubagents adds the transcripts of the session's subagents.
func (t Target) WithSubagents() []Target {
	all := []Target{t}
	dir := hooks.SubagentDir(t.Transcript)
	for _, name := range disk.Names(dir) {
		if strings.HasSuffix(name, ".jsonl") {
			all = append(all, Target{filepath.Join(dir, name), t.Session})
		}
	}
	return all
}

// Reader files what is new in a project's transcripts.
type Reader struct {
	Project  *vault.Project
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
	r.Settings.Paused = r.Settings.Paused || disk.Exists(pausePath(r.Project.Home, t.Session))
	f, size, err := transcript.Open(t.Transcript)
	if errors.Is(err, fs.ErrNotExist) && r.Settings.Paused && !disk.Exists(cursorPath(r.Project, t)) {
		// The session begins during a pause, and resuming must know of it.
		return stats, disk.WriteJSON(cursorPath(r.Project, t), cursor{Transcript: t.Transcript, Session: t.Session, Muted: true})
	} else if errors.Is(err, fs.ErrNotExist) {
		return stats, nil
	} else if err != nil {
		return stats, err
	}
	defer f.Close()
	path := cursorPath(r.Project, t)
	if c := load(path, t, f, size); !r.hasWork(c, size) {
		r.advance(size)
		return stats, nil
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
		if done = filed.cursor.Offset; !more {
			return stats, nil
		}
	}
	return stats, ctx.Err()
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
	if disk.ReadJSON(path, c) && (c.Offset > size || c.Offset < 0 || c.Tail != tailOf(f, c.Offset)) {
		c.Offset, c.Line, c.Queued = 0, 0, nil
	}
	c.Transcript, c.Session = t.Transcript, t.Session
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
	if filed, err = newFiler(r.Project, r.Settings, c); err != nil {
		return nil, false, err
	}
	if more, err = r.consume(ctx, filed, io.NewSectionReader(f, c.Offset, size-c.Offset)); err != nil {
		return nil, false, err
	}
	if r.Final && !more {
		filed.flushQueue()
	}
	c.Tail = tailOf(f, c.Offset)
	j, err := filed.journal()
	if err == nil {
		err = j.commit(r.Project)
	}
	return filed, more, err
}

func (r Reader) consume(ctx context.Context, filed *filer, source io.Reader) (more bool, err error) {
	c := filed.cursor
	for lines, start := transcript.NewLines(source), c.Offset; c.Offset-start < stepSize && ctx.Err() == nil; {
		line, size, end := lines.Next()
		unfinished := errors.Is(end, io.EOF)
		if end != nil && !unfinished && !errors.Is(end, transcript.ErrLong) {
			return false, end
		}
		records, bad := transcript.Parse(line)
		if unfinished && (!r.Final || bad != nil || len(records) == 0) {
			return false, nil //nolint:nilerr // The rest of the line has yet to be written.
		}
		c.Offset, c.Line = c.Offset+size, c.Line+1
		if !unfinished && end != nil {
			bad = end
		}
		if bad != nil {
			filed.stats.Add(Stats{Skipped: 1, FirstSkip: filed.redactor.Text(fmt.Sprintf("%s: line %d: %v", c.Transcript, c.Line, bad))})
		}
		for _, record := range records {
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
	f, size, err := transcript.Open(t.Transcript)
	if err != nil {
		return 0
	}
	defer f.Close()
	offset := load(cursorPath(p, t), t, f, size).Offset
	for lines := transcript.NewLines(io.NewSectionReader(f, offset, size-offset)); err == nil || errors.Is(err, transcript.ErrLong); {
		var line string
		line, _, err = lines.Next()
		records, _ := transcript.Parse(line)
		for _, record := range records {
			for _, part := range record.Parts {
				if bytes += len(part.Text); part.Kind == transcript.Call {
					bytes += perCall
				}
			}
		}
	}
	return bytes
}
