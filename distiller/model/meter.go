package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"kedge/config"
)

// Meter keeps the account of a provider's requests. One call can take several.
type Meter interface {
	// Book is told the most that a request can cost, before it is sent. An error ends the call.
	Book(most int) error
	// Settle is told what the request that was last booked did cost.
	Settle(booked, cost int)
}

type noMeter struct{}

func (noMeter) Book(int) error  { return nil }
func (noMeter) Settle(int, int) {}

// sender makes exactly one request of a model at a time.
type sender interface {
	// send gives unknownCost as the answer's Tokens if the model may have run and nothing says for how long.
	send(ctx context.Context, request Request) (Answer, error)
	// addedTokens is the most that is added to a request on its way.
	addedTokens() int
	Ping(ctx context.Context) error
}

const unknownCost = -1

var (
	// errAdapted means that a new quirk was learned, with which the request may succeed.
	errAdapted = errors.New("the request must be made in another form")
	// errFluke is a bad reply that the same request seldom gets twice.
	errFluke = fmt.Errorf("%w", ErrBadReply)
	// errCutOff is a reply that reached its limit while it was answering.
	errCutOff = fmt.Errorf("%w: the reply was cut off", ErrTooLong)
)

// metered is a Provider that books every request of a call by itself.
type metered struct {
	sender
	meter  Meter
	quirks Quirks
	window int
}

// NewMetered is New with a meter.
func NewMetered(settings config.Distiller, quirks Quirks, dir string, meter Meter) Provider {
	var s sender = &compatible{settings, quirks}
	if settings.Provider == config.Claude {
		s = &claude{settings, quirks, dir}
	}
	return &metered{sender: s, meter: meter, quirks: quirks, window: ContextTokens(settings)}
}

// Ask ends, because each quirk is learned once and a fluke is retried once.
func (m *metered) Ask(ctx context.Context, request Request) (Answer, error) {
	spent := 0
	retried := false
	for {
		attempt := request
		if m.quirks.has(thinksLong) {
			attempt.ReplyTokens = m.longReply(request)
		}
		answer, err := m.charge(ctx, attempt)
		spent += answer.Tokens
		if errors.Is(err, errThinking) {
			err = m.makeRoom(request, attempt.ReplyTokens)
		}
		switch {
		case errors.Is(err, errAdapted):
		case errors.Is(err, errFluke) && !retried:
			retried = true
		default:
			return Answer{Text: answer.Text, Tokens: spent}, err
		}
	}
}

// charge sends one request between its booking and its settling.
func (m *metered) charge(ctx context.Context, request Request) (Answer, error) {
	if err := ctx.Err(); err != nil {
		return Answer{}, err
	}
	most := request.Tokens() + Estimate(string(request.Schema)) + m.addedTokens() + request.ReplyTokens
	if err := m.meter.Book(most); err != nil {
		return Answer{}, err
	}
	answer, err := m.send(ctx, request)
	if answer.Tokens == unknownCost {
		answer.Tokens = most
	}
	m.meter.Settle(most, answer.Tokens)
	return answer, err
}

// sumTokens adds up counts in a provider's report. No report can give tokens back, or overflow the ledger.
func sumTokens(usage gjson.Result, names ...string) (sum int) {
	const largest = 100_000_000
	for _, name := range names {
		sum += int(min(max(usage.Get(name).Float(), 0), largest))
	}
	return sum
}

// turnedAway reports whether an HTTP status says that no model ran. After other
// server errors, such as a gateway's timeout, one may have.
func turnedAway(status int) bool {
	const overloaded = 529
	switch status {
	case http.StatusRequestTimeout:
		return false
	case http.StatusServiceUnavailable, overloaded:
		return true
	}
	return status >= 300 && status < 500
}
