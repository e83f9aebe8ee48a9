package capture

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"

	"kedge/hooks/internal/jsonl"
	"kedge/internal/disk"
)

// span is a stretch of time. Until is zero if it has not ended.
type span struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until,omitzero"`
}

func inAny(spans []span, t time.Time) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return !t.Before(s.From) && (s.Until.IsZero() || t.Before(s.Until)) })
}

// mute says whether words are passed over from a time on.
func (c *cursor) mute(muted bool, at time.Time) {
	c.Muted = muted
	last := len(c.Mutes) - 1
	running := last >= 0 && c.Mutes[last].Until.IsZero()
	switch {
	case muted && !running:
		c.Mutes = latest(append(c.Mutes, span{From: at}))
	case !muted && running:
		c.Mutes[last].Until = at
	}
}

// parentMutes returns the spans in which a subagent's session was passed over, since a brief retells its turn.
// It reads what is new in the session's transcript and files none of it. The caller holds the project's lock.
func (r Reader) parentMutes(ctx context.Context, t Target) ([]span, error) {
	t.Transcript = t.Parent()
	if t.Transcript == "" {
		return nil, nil
	}
	f, size, err := jsonl.Open(t.Transcript)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	c := load(cursorPath(r.Project, t), t, f, size)
	if r.Backlog > 0 && size-c.Offset > r.Backlog {
		return nil, disk.ErrBusy
	}
	rules, err := r.policy(t)
	if err != nil {
		return nil, err
	}
	for more := c.Offset < size; more && err == nil; {
		var rehearsal *filer
		if rehearsal, err = newFiler(r.Project, rules, c); err == nil {
			more, err = r.consume(ctx, rehearsal, io.NewSectionReader(f, c.Offset, size-c.Offset))
			rehearsal.close()
		}
		err = errors.Join(err, ctx.Err())
	}
	return c.Mutes, err
}
