package capture

import (
	"context"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/vault"
)

// baseOf returns the history that a transcript refers to, or nil.
func baseOf(transcript string) *host.Base {
	brancher, ok := hosts.OfTranscript(transcript).(host.Brancher)
	if !ok {
		return nil
	}
	base, found := brancher.Base(transcript)
	if !found {
		return nil
	}
	return &base
}

// readRewound reads the transcript that a rewind left behind, if a cursor is at the
// start of the next. Its last turns can be marked as abandoned only once they are filed.
func (r Reader) readRewound(ctx context.Context, c *cursor) (Stats, error) {
	if c.Offset > 0 {
		return Stats{}, nil
	}
	base := baseOf(c.Transcript)
	if base == nil || base.Session != c.Session || base.Transcript == "" {
		return Stats{}, nil
	}
	r.Advance = nil
	var total Stats
	for _, target := range (Target{base.Transcript, base.Session}).WithSubagents() {
		stats, err := r.Read(ctx, target)
		total.Add(stats)
		if err != nil {
			return total, err
		}
	}
	return total, nil
}

// followBase notes a fork, or marks what a rewind took back, at the start of a transcript.
func (f *filer) followBase() {
	c := f.cursor
	if c.Offset > 0 {
		return
	}
	base := baseOf(c.Transcript)
	if base == nil {
		return
	}
	before := savedCursor(f.project, Target{base.Transcript, base.Session})
	// A summary here may retell what was passed over there.
	c.Gap = c.Gap || before.Gap
	if base.Session != c.Session {
		c.ForkOf = base.Session
		c.ForkedAt = base.Until
		return
	}
	c.ForkOf = before.ForkOf
	c.ForkedAt = before.ForkedAt
	filed, _ := f.project.Anchors(c.Session)
	for _, a := range filed {
		if takenBack(a, base) {
			a.Abandoned = true
			f.changed[a.ID] = a
		}
	}
}

func takenBack(a *vault.Anchor, base *host.Base) bool {
	return !a.Time.Before(base.Until) && a.Time.Before(base.Left)
}
