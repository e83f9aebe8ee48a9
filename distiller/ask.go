package distiller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kedge/config"
	"kedge/distiller/model"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

const (
	firstWait   = time.Minute
	longestWait = 6 * time.Hour
	// A provider that fails on this many batches in a row is taken to fail on all.
	badInARow = 3
)

// ErrWaiting means that work stays queued on purpose: after a failure, at the
// daily cap, or while the day's count cannot be read.
var ErrWaiting = errors.New("distilling waits")

// SpendUnder returns the provider's state. What was learned under other
// settings is dropped, so that mending them ends a wait.
func SpendUnder(home vault.Home, settings config.Distiller) *vault.Spend {
	spend := home.Spend()
	id := ident.Of(settings.Provider, settings.BaseURL, settings.Model, settings.Command, settings.APIKeyFile,
		fmt.Sprint(settings.ContextTokens))
	if spend.Provider != id {
		spend.Provider = id
		spend.Wanted = 0
		spend.Outage = nil
		spend.Stuck = nil
		spend.Quirks = nil
	}
	return spend
}

// Ping says why the provider cannot be used, if it cannot.
func Ping(ctx context.Context, home vault.Home, settings config.Distiller) error {
	if settings.Provider == config.Offline {
		return nil
	}
	return model.New(settings, model.Quirks{List: new([]string)}, clientDir(home)).Ping(ctx)
}

// clientDir is where `claude` runs, away from any project's settings.
func clientDir(home vault.Home) string { return home.Path("state", "client") }

func (d Distiller) waiting(session string) error {
	spend := SpendUnder(d.Project.Home, d.Config.Distiller)
	if d.Config.Distiller.Provider == config.Offline && d.Project.Home.Spend().Outage != nil {
		return d.Project.Home.SaveSpend(spend)
	}
	if d.Config.Distiller.Provider != config.Offline && spend.Err() != nil {
		return fmt.Errorf("%w, because %w", ErrWaiting, spend.Err())
	}
	if limit := d.Config.Distiller.DailyTokens; spend.Capped(limit) && !d.Insist {
		return capped(spend, limit)
	}
	for _, backoff := range []*vault.Setback{spend.Outage, spend.Stuck[session]} {
		if backoff.Waiting() && !d.Insist {
			return fmt.Errorf("%w until %s (`kedge distill` tries now), because %s",
				ErrWaiting, backoff.Retry.Local().Format("15:04"), backoff.Cause)
		}
	}
	return nil
}

func capped(spend *vault.Spend, limit int) error {
	return fmt.Errorf("%w until tomorrow: %d of the day's %d tokens are spent, "+
		"and the next call may take %d; raise distiller.daily_tokens to go on",
		ErrWaiting, spend.Tokens, limit, spend.Wanted)
}

// Plan returns the requests that distilling would make, and makes none.
func (d Distiller) Plan(ctx context.Context, session string, ids []string) (requests []model.Request, err error) {
	j, err := d.newJob(ctx, session, ids)
	if err != nil {
		return nil, err
	}
	defer j.close()
	batches := j.batches()
	for i, b := range batches {
		requests = append(requests, j.request(b, i == len(batches)-1))
	}
	return requests, nil
}

// batches leaves out a stretch in which nobody said anything.
func (j *job) batches() []batch {
	spoken := func(a *vault.Anchor) bool { return !a.Mark && slices.ContainsFunc(a.Entries, vault.Entry.Spoken) }
	if !slices.ContainsFunc(j.fresh, spoken) {
		return nil
	}
	return linesOf(j.fresh).split(j.budget.session)
}

// byModel asks about each batch, completing anchors as it goes. A bad reply
// holds back only its own anchors; an outage stops everything.
func (j *job) byModel(ended bool) error {
	spend := SpendUnder(j.project.Home, j.config.Distiller)
	held := map[*vault.Anchor]bool{}
	var bad error
	for todo, failures := j.batches(), 0; len(todo) > 0 && failures < badInARow; {
		b := todo[0]
		err := j.ask(spend, b, ended && len(todo) == 1)
		todo = todo[1:]
		switch size := len(b.String()); {
		case errors.Is(err, model.ErrTooLong) && size > leastBatch && j.halvings < 8:
			j.halvings++
			todo = slices.Concat(append([]batch{b}, todo...)...).split(max(size*3/5, leastBatch))
			continue
		case errors.Is(err, model.ErrTooLong) || errors.Is(err, model.ErrBadReply):
			bad = err
			failures++
			for _, a := range b.anchors() {
				held[a] = true
			}
			continue
		case errors.Is(err, ErrWaiting) || j.ctx.Err() != nil:
			return errors.Join(err, j.ctx.Err())
		case err != nil:
			return caller{j.project, j.config.Distiller, spend}.noteOutage(err)
		}
		var done []string
		for _, a := range b.anchors() {
			if !held[a] && (len(todo) == 0 || todo[0][0].anchor != a) {
				done = append(done, a.ID)
			}
		}
		failures = 0
		spend.Outage = nil
		if err := j.complete(done); err != nil {
			return err
		}
	}
	return errors.Join(bad, j.noteStuck(spend, bad))
}

func (j *job) noteStuck(spend *vault.Spend, bad error) error {
	for session, old := range spend.Stuck {
		if time.Since(old.Retry) > 7*text.Day || session == j.session && bad == nil {
			delete(spend.Stuck, session)
		}
	}
	if bad != nil {
		if spend.Stuck == nil {
			spend.Stuck = map[string]*vault.Setback{}
		}
		spend.Stuck[j.session] = backoff(spend.Stuck[j.session], bad)
		// A model that gets every session wrong is as good as down, and the user should hear of it.
		if len(spend.Stuck) >= badInARow && j.outcome.Anchors == 0 && spend.Outage == nil {
			spend.Outage = &vault.Setback{Since: time.Now(), Cause: bad.Error()}
		}
	}
	return j.project.Home.SaveSpend(spend)
}

// backoff doubles the wait after each failure, or waits as long as the provider asks.
func backoff(last *vault.Setback, err error) *vault.Setback {
	next := &vault.Setback{Since: time.Now(), Failures: 1, Cause: err.Error()}
	if last != nil {
		next.Since = last.Since
		next.Failures = last.Failures + 1
	}
	wait := min(firstWait<<min(next.Failures-1, 16), longestWait)
	if busy, ok := errors.AsType[*model.Busy](err); ok && busy.RetryAfter > 0 {
		wait = min(busy.RetryAfter, text.Day)
	}
	next.Retry = time.Now().Add(wait)
	return next
}

// ask makes one call, if the cap allows, and stores what it yields.
func (j *job) ask(spend *vault.Spend, b batch, last bool) error {
	if err := j.reopen(); err != nil {
		return err
	}
	spend.Wanted = 0
	c := caller{j.project, j.config.Distiller, spend}
	usage, err := c.call(j.ctx, j.request(b, last), func(answer string) (refused int, err error) {
		r, err := parseReply(answer)
		if err != nil {
			return 0, err
		}
		err = j.write(func(w *boundary.Writer) (err error) {
			refused, err = j.store(w, r, b)
			return err
		})
		return refused, err
	})
	j.outcome.Add(Outcome{Refused: usage.Refused, Tokens: usage.Tokens})
	if over, ok := errors.AsType[overCap](err); ok {
		spend.Wanted = over.wanted
		return errors.Join(capped(spend, over.limit), j.project.Home.SaveSpend(spend))
	}
	return err
}
