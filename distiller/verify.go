package distiller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"kedge/config"
	"kedge/distiller/model"
	"kedge/vault/boundary"
	"kedge/vault/check"
)

// The answers about a note. The first three are a model's.
const (
	stillTrue  = "still true"
	outdated   = "outdated"
	cannotTell = "cannot tell"
	notTaken   = "refused"
)

// leastRoom is the size in bytes below which a request is not made smaller.
const leastRoom = 2000

// Verification is what came of having a model read the changes to a note's files.
type Verification struct {
	ID string `json:"id"`
	// Answer is still true, outdated, cannot tell, or refused if the model's was not taken.
	Answer string `json:"answer"`
	// Found is what makes the note outdated, or why the answer was refused.
	Found string `json:"found,omitempty"`
}

// Refused reports whether nothing was recorded, so that the note is still to be verified.
func (v Verification) Refused() bool { return v.Answer == notTaken }

// CanVerify says why the settings let no diff be sent, if they do not.
func (d Distiller) CanVerify() error {
	switch {
	case d.Config.Distiller.Provider == config.Offline:
		return errors.New("verifying needs a model, and the provider is offline: " +
			"choose one with `kedge config set distiller.provider claude`")
	case !d.Config.Distiller.Excerpts:
		return errors.New("verifying shows the model redacted diffs of tracked files, and distiller.excerpts is off: " +
			"see them with `kedge verify --dry-run`, and allow it with `kedge config set distiller.excerpts true`")
	}
	return nil
}

// PlanVerify returns the requests that Verify would make, and makes none.
func (d Distiller) PlanVerify(changes []check.Change) (requests []model.Request, err error) {
	q, err := newQuestioner(d.Config)
	if err != nil {
		return nil, err
	}
	for _, batch := range q.batches(changes) {
		requests = append(requests, q.request(batch))
	}
	return requests, nil
}

// Verify has the model judge some changes, and records its answers. A bad reply
// refuses only its own notes. An outage or the daily cap stops it, and the results
// so far are returned with the error.
func (d Distiller) Verify(ctx context.Context, changes []check.Change) (results []Verification, tokens int, err error) {
	if err := d.CanVerify(); err != nil {
		return nil, 0, err
	}
	if err := d.waiting(""); err != nil {
		return nil, 0, err
	}
	q, err := newQuestioner(d.Config)
	if err != nil {
		return nil, 0, err
	}
	c := caller{d.Project, d.Config.Distiller, SpendUnder(d.Project.Home, d.Config.Distiller)}
	todo := q.batches(changes)
	failures := 0
	for len(todo) > 0 {
		batch := todo[0]
		request := q.request(batch)
		var recorded []Verification
		usage, err := c.call(ctx, request, func(reply string) (refusals int, err error) {
			c.spend.Outage = nil
			recorded, err = d.record(ctx, batch, reply)
			return countRefused(recorded), err
		})
		tokens += usage.Tokens
		switch {
		case err == nil:
			results = append(results, recorded...)
			failures = 0
		case ctx.Err() != nil:
			return results, tokens, ctx.Err()
		case errors.Is(err, ErrWaiting):
			// Spend.Wanted is left alone, since setting it would hold back distilling too.
			return results, tokens, fmt.Errorf("verifying is held back by the daily cap: %w; "+
				"raise distiller.daily_tokens, or try tomorrow", err)
		case errors.Is(err, model.ErrTooLong) && q.room > leastRoom:
			q.room = max(leastRoom, min(q.room, len(request.User))*3/5)
			todo = q.batches(changesOf(slices.Concat(todo...)))
			continue
		case errors.Is(err, model.ErrTooLong) || errors.Is(err, model.ErrBadReply):
			for _, question := range batch {
				results = append(results, Verification{question.change.Note.ID, notTaken, err.Error()})
			}
			failures++
			if failures == badInARow {
				return results, tokens, err
			}
		default:
			return results, tokens, c.noteOutage(err)
		}
		todo = todo[1:]
	}
	return results, tokens, nil
}

func changesOf(questions []question) (changes []check.Change) {
	for _, question := range questions {
		changes = append(changes, question.whole)
	}
	return changes
}

func countRefused(results []Verification) (count int) {
	for _, result := range results {
		if result.Refused() {
			count++
		}
	}
	return count
}

// record hands a reply's answers to the write boundary.
func (d Distiller) record(ctx context.Context, batch []question, reply string) (results []Verification, err error) {
	opinions, err := parseOpinions(reply)
	if err != nil {
		return nil, err
	}
	err = boundary.Write(ctx, d.Project, d.Config.Capture, func(w *boundary.Writer) error {
		for _, question := range batch {
			results = append(results, recordOne(w, question.change, opinionOn(question.change.Note.ID, opinions)))
		}
		return nil
	})
	return results, err
}

func recordOne(w *boundary.Writer, change check.Change, o opinion) Verification {
	result := Verification{ID: change.Note.ID, Answer: o.answer}
	var err error
	switch o.answer {
	case outdated:
		result.Found, err = w.Outdate(change, o.quote, o.reason)
	case stillTrue, cannotTell:
		err = w.Verify(change, o.answer == stillTrue)
	default:
		return Verification{result.ID, notTaken, "the model gave no answer for it"}
	}
	if err != nil {
		return Verification{result.ID, notTaken, fmt.Sprintf("the model said %s, but %v", o.answer, err)}
	}
	return result
}
