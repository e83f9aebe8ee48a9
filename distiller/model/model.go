// Package model asks a language model for JSON, through the user's own Claude
// Code or any OpenAI-compatible server, and says plainly how a call failed.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/config"
	"kedge/internal/jsonscan"
	"kedge/internal/redact"
	"kedge/internal/text"
)

const maxReply = 4 << 20

// Request is one call.
type Request struct {
	System string          `json:"system"`
	User   string          `json:"user"`
	Schema json.RawMessage `json:"-"`
	// ReplyTokens caps the answer, reasoning included.
	ReplyTokens int `json:"reply_tokens"`
}

// Tokens is a cautious estimate of the request's size. Three bytes to a token is
// a little high for English and about right for Chinese.
func (r Request) Tokens() int { return Estimate(r.System) + Estimate(r.User) }

// Estimate is Tokens for one text.
func Estimate(s string) int { return len(s)/3 + 1 }

// Answer is a model's text, and what the call cost, retries included. The cost is set
// on a failure too. A request whose cost is unknown counts as the most that it could be.
type Answer struct {
	Text   string
	Tokens int
}

// Provider is a way to reach a model.
type Provider interface {
	Ask(ctx context.Context, request Request) (Answer, error)
	// Ping says why the provider cannot be used, without spending tokens.
	Ping(ctx context.Context) error
}

// The ways in which a call fails for its own content. Any other error is an
// outage: it would fail for every request.
var (
	// ErrTooLong means that the request or its answer did not fit; less input may.
	ErrTooLong = errors.New("the batch does not fit the model's context")
	// ErrBadReply means that the model answered, but not with what was asked for.
	ErrBadReply = errors.New("the model's reply is unusable")
)

// Busy is an outage whose end the provider has named.
type Busy struct {
	error
	RetryAfter time.Duration
}

// Quirks are the features that a provider turned out to lack. The caller keeps
// them, so that each is found out once.
type Quirks struct{ List *[]string }

func (q Quirks) has(name string) bool { return slices.Contains(*q.List, name) }

func (q Quirks) learn(name string) {
	if !q.has(name) {
		*q.List = append(*q.List, name)
	}
}

// New returns the provider that the settings name. dir is a private folder.
func New(settings config.Distiller, quirks Quirks, dir string) Provider {
	return NewMetered(settings, quirks, dir, noMeter{})
}

// ContextTokens is the size of the model's window, by the settings or the provider.
func ContextTokens(settings config.Distiller) int {
	switch {
	case settings.ContextTokens > 0:
		return settings.ContextTokens
	case settings.Provider == config.OpenAI && !strings.HasPrefix(settings.BaseURL, "https://"):
		// Ollama's default, past which it drops the start of a prompt and says nothing.
		return 4096
	}
	return 32_000
}

// Object finds the JSON object in a reply, past thinking, fences and chat.
// accept says whether a candidate has the right form. Of several the longest is
// taken, since a model may echo an example before it answers.
func Object(reply string, accept func(object string) bool) (string, error) {
	reply, finished := afterThinking(reply)
	if !finished {
		return "", fmt.Errorf("%w: it ended while it was still thinking", ErrBadReply)
	}
	rest := reply
	longest := ""
	for range 20 {
		start := strings.IndexByte(rest, '{')
		if start < 0 {
			break
		}
		object, after, err := jsonscan.First(rest[start:])
		rest = rest[start+1:]
		if err == nil && len(object) > len(longest) && json.Valid([]byte(object)) && accept(object) {
			longest = object
			rest = after
		}
	}
	if longest != "" {
		return longest, nil
	}
	return "", fmt.Errorf("%w: it holds no JSON of the requested form: %q", ErrBadReply, brief(reply))
}

// brief makes a provider's words fit for a log.
func brief(s string) string {
	return text.Clip(text.Line(redact.BuiltIn.Text(s[:min(len(s), 8<<10)])), 300)
}

func saysTooLong(message string) bool {
	return text.ContainsAny(strings.ToLower(message),
		"context_length", "context length", "context size", "context_size", "context window", "maximum context",
		"prompt is too long", "input is too long", "too many tokens", "exceeds the maximum number of tokens",
		"max_model_len", "maximum model length", "request too large", "reduce the length")
}
