package distiller

import (
	"context"
	"errors"
	"fmt"

	"kedge/config"
	"kedge/distiller/model"
	"kedge/vault"
)

// caller makes model calls for a project, and keeps the day's account of them.
type caller struct {
	project  *vault.Project
	settings config.Distiller
	spend    *vault.Spend
}

// mostTokens is the most of a model's window that a request can take.
func mostTokens(request model.Request) int {
	return request.Tokens() + model.Estimate(string(request.Schema)) + request.ReplyTokens
}

// overCap is the error of a request that the daily cap held back.
type overCap struct{ spent, limit, wanted int }

func (e overCap) Is(target error) bool { return target == ErrWaiting }

func (e overCap) Error() string {
	return fmt.Sprintf("%d of the day's %d tokens are spent, and the next call may take %d", e.spent, e.limit, e.wanted)
}

// call asks the model, as far as the cap allows, and gives the answer to use.
func (c caller) call(
	ctx context.Context, request model.Request, use func(answer string) (refused int, err error),
) (vault.Usage, error) {
	home := c.project.Home
	provider := model.NewMetered(c.settings, model.Quirks{List: &c.spend.Quirks}, clientDir(home), c)
	answer, err := provider.Ask(ctx, request)
	usage := vault.Usage{Tokens: answer.Tokens}
	if err == nil {
		usage.Refused, err = use(answer.Text)
	}
	if usage.Tokens > 0 {
		home.Report("distiller", c.project.RecordUsage(usage))
	}
	return usage, errors.Join(err, home.SaveSpend(c.spend))
}

// Book writes a request's largest cost to the ledger before it is sent, so that
// neither a long reply nor a crash can pass the cap.
func (c caller) Book(most int) error {
	// Midnight may have passed since the last request.
	if today := c.project.Home.Spend(); today.Day != c.spend.Day {
		c.spend.Day = today.Day
		c.spend.Tokens = today.Tokens
		c.spend.Wanted = 0
	}
	if most > c.settings.DailyTokens-c.spend.Tokens {
		return overCap{spent: c.spend.Tokens, limit: c.settings.DailyTokens, wanted: most}
	}
	booked := *c.spend
	booked.Tokens += most
	if err := c.project.Home.SaveSpend(&booked); err != nil {
		return err
	}
	c.spend.Tokens = booked.Tokens
	return nil
}

// Settle corrects the day on which the request was booked. The next write saves it.
func (c caller) Settle(booked, cost int) { c.spend.Tokens += cost - booked }

// noteOutage starts or lengthens the wait after a failure that any request would meet.
func (c caller) noteOutage(err error) error {
	c.spend.Outage = backoff(c.spend.Outage, err)
	return errors.Join(err, c.project.Home.SaveSpend(c.spend))
}
