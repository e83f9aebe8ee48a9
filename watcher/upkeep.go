package watcher

import (
	"context"
	"errors"
	"os"
	"time"

	"kedge/config"
	"kedge/hooks/capture"
	"kedge/internal/disk"
	"kedge/internal/policy"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// After a longer gap since the last upkeep, the clock is not trusted for a day.
const longestGap = 14 * text.Day

// ledger is what upkeep remembers from one day to the next.
type ledger struct {
	Last time.Time `json:"last"`
	// Used is when each unreviewed conclusion was last recalled, which outlasts the usage file.
	Used map[string]time.Time `json:"used"`
	// Broken is since when each has been seen broken.
	Broken map[string]time.Time `json:"broken"`
}

func ledgerPath(p *vault.Project) string { return p.Path("state", "upkeep.json") }

func upkeepDue(p *vault.Project) bool {
	info, err := os.Stat(ledgerPath(p))
	return err != nil || time.Since(info.ModTime()).Abs() > text.Day
}

// Upkeep catches up on transcripts that no hook announced, and removes what
// has expired. It never removes a mark, an anchor that is not yet
// distilled, or a conclusion's quotes. It looks for what is due without the
// project's lock, and takes that only in short turns, to make the changes.
func Upkeep(ctx context.Context, p *vault.Project, settings config.Config, now time.Time) error {
	rules, err := policy.For(p.Home, settings.Capture, p.Checkout.Root)
	if err != nil {
		return err
	}
	var problems []error
	reader := capture.Reader{Project: p, Settings: settings.Capture, Patience: lockTimeout}
	for _, known := range capture.Known(p) {
		if known.Behind {
			_, err := reader.Read(ctx, known.Target)
			problems = append(problems, err)
		}
	}
	var last ledger
	disk.ReadJSON(ledgerPath(p), &last)
	next := ledger{Last: now, Used: map[string]time.Time{}, Broken: map[string]time.Time{}}
	if !last.Last.IsZero() && now.Sub(last.Last).Abs() > longestGap {
		// The clock may have jumped. If it is right, tomorrow is soon enough.
		last.Last = now
		problems = append(problems, disk.WriteJSON(ledgerPath(p), last))
		return errors.Join(problems...)
	}
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return err
	}
	due := dueConclusions(ctx, cat, last, next)
	cat.Close()
	problems = append(problems, due.apply(ctx, p, rules.Capture))
	problems = append(problems, policy.Expire(p.Home, now.Add(-vault.Lifetime)))
	problems = append(problems, expire(ctx, p, now))
	if ctx.Err() != nil {
		// Upkeep stays due, and the ledger keeps what this run did not reach.
		return ctx.Err()
	}
	problems = append(problems, disk.WriteJSON(ledgerPath(p), next))
	return errors.Join(problems...)
}
