package model

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/internal/text"
)

// creditWait is the wait for an account that is out of credit.
const creditWait = 6 * time.Hour

// aboutFormat matches at the start of a word, so that "for more information" does not.
var aboutFormat = regexp.MustCompile(`(?:^|[^a-z])(?:format|schema|json|grammar|structured)`)

// failure is an error that a compatible server reported.
type failure struct {
	status int
	// message is fit for a log, and lower is all of it in lower case.
	message, lower string
	// flagged is true if the server lists what its moderation found.
	flagged    bool
	retryAfter time.Duration
}

// failure returns the response's error, wherever the server put it, or nil.
func (e *exchange) failure() *failure {
	var report gjson.Result
	for _, place := range []string{"error", "0.error", "choices.0.error"} {
		if found := gjson.Get(e.body, place); found.IsObject() || found.Str != "" {
			report = found
		}
	}
	status := e.status
	if status/100 == 2 || status == 0 {
		if !report.Exists() {
			return nil
		}
		status = cmp.Or(int(report.Get("code").Int()), http.StatusBadGateway)
	}
	// OpenRouter's own message only says that a provider failed; the cause is in metadata.raw.
	words := text.Line(strings.Join([]string{
		report.Get("message").Str, report.Get("type").Str, report.Get("code").Str, report.Get("metadata.raw").String(),
	}, " "))
	words = e.hideKey(cmp.Or(report.Str, words, e.body))
	return &failure{
		status:     status,
		message:    brief(words),
		lower:      strings.ToLower(words),
		flagged:    report.Get("metadata.reasons").Exists(),
		retryAfter: e.retryAfter(),
	}
}

func (f *failure) says(words ...string) bool { return text.ContainsAny(f.lower, words...) }

func (f *failure) badRequest() bool {
	return f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
}

// badGeneration is how Groq reports one reply that missed the schema.
func (f *failure) badGeneration() bool { return f.says("json_validate_failed") }

func (f *failure) overflow() bool {
	// A limit on tokens a minute can read like an overflow.
	if f.status == http.StatusTooManyRequests {
		return f.says("request too large")
	}
	return f.status == http.StatusRequestEntityTooLarge || saysTooLong(f.lower)
}

// moderated is a refusal of this input, where any other 403 is one of the key.
func (f *failure) moderated() bool {
	return f.status == http.StatusForbidden && (f.flagged || f.says("moderation", "flagged"))
}

// lacking lists the features of a request that the failure may be about, in the order to give them up.
func (f *failure) lacking() (quirks []string) {
	if !f.badRequest() || f.overflow() || f.badGeneration() {
		return nil
	}
	if f.says("max_completion_tokens") {
		quirks = append(quirks, noMaxTokens)
	}
	if f.says("temperature") {
		quirks = append(quirks, noTemperature)
	}
	if f.says("reasoning", "thinking") {
		quirks = append(quirks, noEffort)
	}
	if aboutFormat.MatchString(f.lower) {
		quirks = append(quirks, noSchema, noObject)
	}
	return quirks
}

// explain says whether the failure is the request's own or an outage, and what to do.
// Some servers answer 400 to everything, so the words count as well as the status.
func (f *failure) explain() error {
	switch {
	case f.badGeneration():
		return fmt.Errorf("%w: %s", errFluke, f.message)
	case f.moderated():
		return fmt.Errorf("%w: the server's moderation refused the input: %s", ErrBadReply, f.message)
	case f.overflow():
		return fmt.Errorf("%w: %s", ErrTooLong, f.message)
	case f.status == http.StatusUnauthorized, f.status == http.StatusForbidden,
		f.status == http.StatusBadRequest && f.says("api key", "api_key"):
		return fmt.Errorf("the server refused the key (%d: %s): set distiller.api_key_file", f.status, f.message)
	// A 402 that names a wait passes by itself.
	case f.status == http.StatusPaymentRequired && f.retryAfter == 0, f.says("insufficient_quota", "credit balance"):
		err := fmt.Errorf("the account is out of credit (%s): add some, then run `kedge distill`", f.message)
		return &Busy{err, creditWait}
	case f.status == http.StatusNotFound:
		return fmt.Errorf("the server has no such model or route (%s): see distiller.model and distiller.base_url",
			f.message)
	case f.badRequest():
		return fmt.Errorf("%w: the server refused the request: %s", ErrBadReply, f.message)
	}
	return &Busy{fmt.Errorf("the server answered %d: %s", f.status, f.message), f.retryAfter}
}
