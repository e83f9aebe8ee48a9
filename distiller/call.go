package distiller

import (
	"context"
	"errors"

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

// mostTokens is the most that a request can cost.
func mostTokens(request model.Request) int {
	return request.Tokens() + model.Estimate(string(request.Schema)) + request.ReplyTokens
}

// call makes one call, which its caller has found to fit under the cap, and gives
// the answer to use. Its most possible cost is booked first, so that neither a
// long reply nor a crash can pass the cap.
func (c caller) call(ctx context.Context, request model.Request, use func(answer string) (refused int, err error)) (vault.Usage, error) {
	home := c.project.Home
	booked := mostTokens(request)
	c.spend.Tokens += booked
	if err := home.SaveSpend(c.spend); err != nil {
		return vault.Usage{}, err
	}
	answer, err := provider(home, c.settings, c.spend).Ask(ctx, request)
	c.spend.Tokens += answer.Tokens - booked
	usage := vault.Usage{Tokens: answer.Tokens}
	if err == nil {
		usage.Refused, err = use(answer.Text)
	}
	if usage.Tokens > 0 {
		home.Report("distiller", c.project.RecordUsage(usage))
	}
	return usage, errors.Join(err, home.SaveSpend(c.spend))
}

// noteOutage starts or lengthens the wait after a failure that any request would meet.
func (c caller) noteOutage(err error) error {
	c.spend.Outage = backoff(c.spend.Outage, err)
	return errors.Join(err, c.project.Home.SaveSpend(c.spend))
}
