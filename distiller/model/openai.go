package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"kedge/config"
	"kedge/internal/disk"
	"kedge/internal/text"
)

// The quirks of a compatible server.
const (
	// What it refuses.
	noSchema      = "json_schema"
	noObject      = "json_object"
	noMaxTokens   = "max_tokens"
	noTemperature = "temperature"
	noEffort      = "reasoning_effort"
	// thinks is set once a model's thinking has used up a reply.
	thinks = "thinks"
)

// compatible is any server that speaks OpenAI's chat API.
type compatible struct {
	settings config.Distiller
	quirks   Quirks
}

func (c *compatible) client() (*openai.Client, *exchange, error) {
	if c.settings.BaseURL == "" || c.settings.Model == "" {
		return nil, nil, errors.New("the openai provider needs an address and a model: " +
			"run `kedge config set distiller.base_url URL` and `kedge config set distiller.model NAME`")
	}
	key, err := c.key()
	if err != nil {
		return nil, nil, err
	}
	// The library appends the route to the address, so a query has to be put back after it.
	address, rawQuery, _ := strings.Cut(c.settings.BaseURL, "?")
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, nil, fmt.Errorf("distiller.base_url: %w", err)
	}
	seen := &exchange{query: query, key: key}
	options := openai.DefaultConfig(key)
	options.BaseURL = strings.TrimSuffix(strings.TrimRight(address, "/"), "/chat/completions")
	options.HTTPClient = seen
	return openai.NewClientWithConfig(options), seen, nil
}

func (c *compatible) key() (string, error) {
	file := c.settings.APIKeyFile
	if c.settings.APIKey != "" || file == "" {
		return c.settings.APIKey, nil
	}
	if rest, ok := strings.CutPrefix(file, "~"); ok {
		home, _ := os.UserHomeDir()
		file = home + rest
	}
	data, err := disk.Read(file, 64<<10)
	if err != nil {
		return "", fmt.Errorf("distiller.api_key_file: %w", err)
	}
	return strings.TrimSpace(text.Decode(data)), nil
}

func (c *compatible) chat(request Request) openai.ChatCompletionRequest {
	chat := openai.ChatCompletionRequest{
		Model: c.settings.Model,
		Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: request.System},
			{Role: openai.ChatMessageRoleUser, Content: request.User},
		},
	}
	if c.quirks.has(noMaxTokens) {
		chat.MaxCompletionTokens = request.ReplyTokens
	} else {
		chat.MaxTokens = request.ReplyTokens //nolint:staticcheck // Ollama reads only the older field.
	}
	if !c.quirks.has(noTemperature) {
		// The library leaves out a zero, and Ollama then uses 1.
		chat.Temperature = 0.2
	}
	if c.turnsThinkingOff() {
		chat.ReasoningEffort = openai.ReasoningEffortNone
	}
	if !c.quirks.has(noSchema) {
		chat.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
				Name: "notes", Schema: request.Schema, Strict: true,
			},
		}
	} else if !c.quirks.has(noObject) {
		chat.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONObject,
		}
	}
	return chat
}

func (c *compatible) turnsThinkingOff() bool { return c.quirks.has(thinks) && !c.quirks.has(noEffort) }

func (c *compatible) addedTokens() int { return 0 }

func (c *compatible) send(ctx context.Context, request Request) (Answer, error) {
	client, seen, err := c.client()
	if err != nil {
		return Answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.settings.TimeoutSeconds)*time.Second)
	defer cancel()
	response, err := client.CreateChatCompletion(ctx, c.chat(request))
	answer := Answer{Tokens: seen.cost()}
	switch f := seen.failure(); {
	case f != nil:
		return answer, c.adapt(f.explain(), f.lacking()...)
	case errors.Is(err, context.DeadlineExceeded) && seen.connected.Load():
		return answer, fmt.Errorf("the server did not answer within %d s: raise distiller.timeout_seconds",
			c.settings.TimeoutSeconds)
	case err != nil && seen.status == 0:
		return answer, c.adapt(noAnswer(err), refusedByLibrary(err)...)
	case err != nil:
		return answer, fmt.Errorf("the server's answer is no chat completion: %q: "+
			"see that distiller.base_url ends in /v1", brief(seen.hideKey(seen.body)))
	}
	answer.Text, err = readCompletion(request, response, seen.body)
	if errors.Is(err, errThinking) {
		err = c.adapt(err, thinks)
	}
	return answer, err
}

// adapt learns the first of some quirks that changes the request. With none, it returns err.
func (c *compatible) adapt(err error, quirks ...string) error {
	for _, quirk := range quirks {
		// Many refusals speak of reasoning, and only one that follows reasoning_effort is about it.
		if c.quirks.has(quirk) || quirk == noEffort && !c.turnsThinkingOff() {
			continue
		}
		c.quirks.learn(quirk)
		return errAdapted
	}
	return err
}

// refusedByLibrary names what the library would not send to a reasoning model that it knows.
func refusedByLibrary(err error) (quirks []string) {
	switch {
	case errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated):
		return []string{noMaxTokens}
	case errors.Is(err, openai.ErrReasoningModelLimitationsOther),
		errors.Is(err, openai.ErrReasoningSamplingUnsupported):
		return []string{noTemperature}
	case errors.Is(err, openai.ErrReasoningEffortUnsupported):
		return []string{noEffort}
	}
	return nil
}

func noAnswer(err error) error {
	return fmt.Errorf("no answer from the server (%s): see that it runs, and that distiller.base_url is right",
		brief(err.Error()))
}

func (c *compatible) Ping(ctx context.Context) error {
	client, seen, err := c.client()
	if err != nil {
		return err
	}
	_, err = client.ListModels(ctx)
	if err != nil && seen.status == 0 {
		return noAnswer(err)
	}
	// Not every server lists its models, so only a refused key or a server error counts.
	if f := seen.failure(); f != nil && (f.status == http.StatusUnauthorized || f.status >= 500) {
		return f.explain()
	}
	return nil
}
