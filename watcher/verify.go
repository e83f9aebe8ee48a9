package watcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"kedge/distiller"
	"kedge/internal/disk"
	"kedge/internal/policy"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

const (
	// A project has at most one round of verifying in this time, of at most verifyNotes notes.
	verifyEvery = 4 * time.Hour
	verifyNotes = 6
	// Only this many of the most recalled notes are looked at.
	verifyCandidates = 50
	// A note whose answer was refused is left alone for this long.
	refusalWait = 7 * text.Day
)

// rounds is what verifying remembers from one round to the next.
type rounds struct {
	Last time.Time `json:"last"`
	// Refused says when each note's answer was.
	Refused map[string]time.Time `json:"refused,omitempty"`
}

func roundsPath(p *vault.Project) string { return p.Path("state", "verify.json") }

// mayVerify is true if distilling has left nothing undone, in any project.
func (p *pass) mayVerify(ctx context.Context) bool {
	return !p.options.OnlyHere && p.result.Pending == 0 && p.mayDistill(ctx)
}

// verify has the model re-read the most recalled notes whose files have changed.
func (p *pass) verify(ctx context.Context, w *work) error {
	d := distiller.Distiller{Project: w.project, Config: p.config}
	// The other half of the day's tokens is kept for distilling.
	d.Config.Distiller.DailyTokens /= 2
	allowed := d.CanVerify() == nil
	if !allowed || !disk.Exists(w.project.Checkout.Root) {
		return nil
	}
	var last rounds
	disk.ReadJSON(roundsPath(w.project), &last)
	if time.Since(last.Last).Abs() < verifyEvery {
		return nil
	}
	rules, err := policy.ForProject(w.project, p.config.Capture)
	if err != nil || rules.Paused {
		return err
	}
	d.Config.Capture = rules.Capture
	next := rounds{Last: time.Now(), Refused: map[string]time.Time{}}
	for id, when := range last.Refused {
		if time.Since(when).Abs() < refusalWait {
			next.Refused[id] = when
		}
	}
	changes, err := recalledChanges(ctx, w, rules, next.Refused)
	if err != nil || len(changes) == 0 {
		return err
	}
	results, tokens, err := d.Verify(ctx, changes)
	p.result.Tokens += tokens
	if errors.Is(err, distiller.ErrWaiting) {
		// Verifying can wait, and leaves no work pending.
		err = nil
	}
	if len(results) == 0 {
		return err
	}
	for _, result := range results {
		if result.Refused() {
			next.Refused[result.ID] = next.Last
		}
	}
	p.log(fmt.Sprintf("%s: %s verified", w.project.ID, text.Count(len(results), "note")))
	return errors.Join(err, disk.WriteJSON(roundsPath(w.project), next))
}

// recalledChanges returns the changes to the notes that have been recalled most.
func recalledChanges(
	ctx context.Context, w *work, rules policy.Policy, skip map[string]time.Time,
) ([]check.Change, error) {
	cat, err := catalog.Refresh(ctx, w.project)
	if err != nil {
		return nil, err
	}
	defer cat.Close()
	var notes []*vault.Conclusion
	for _, id := range mostRecalled(w.project.Usage()) {
		c := cat.Get(id)
		if c != nil && c.Status.Live() && len(c.Paths()) > 0 && skip[id].IsZero() {
			notes = append(notes, c)
		}
		if len(notes) == verifyCandidates {
			break
		}
	}
	changes, err := check.NewJudge(ctx, w.project, cat.Get).Changes(notes, rules.Capture)
	return changes[:min(len(changes), verifyNotes)], err
}

// mostRecalled lists the notes that sessions have been given, the most often first.
func mostRecalled(usage []vault.Usage) []string {
	counts := map[string]int{}
	for _, u := range usage {
		for _, id := range u.Recalled {
			counts[id]++
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}
