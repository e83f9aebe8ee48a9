package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"kedge/config"
	"kedge/internal/disk"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// What a compatible server may refuse.
const (
	noSchema      = "json_schema"
	noObject      = "json_object"
	noMaxTokens   = "max_tokens"
	noTemperature = "temperature"
)

// compatible is any server that speaks OpenAI's chat API.
type compatible struct {
	settings config.Distiller
	quirks   Quirks
}

// exchange keeps the raw response, because the library loses the message of an
// error that comes with a 200, and caps its size.
type exchange struct {
	status int
	header http.Header
	body   string
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	// A redirect would send a session's words to a host that the user did not choose.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err == nil && jsonscan.TooDeep(string(body)) {
		err = jsonscan.ErrDeep
	}
	if err != nil {
		return nil, err
	}
	*e = exchange{response.StatusCode, response.Header, string(body)}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func (c *compatible) client() (*openai.Client, *exchange, string, error) {
	key := c.settings.APIKey
	if c.settings.BaseURL == "" || c.settings.Model == "" {
		return nil, nil, "", errors.New("the openai provider needs an address and a model: run `kedge config set distiller.base_url URL` and `kedge config set distiller.model NAME`")
	}
	if file := c.settings.APIKeyFile; key == "" && file != "" {
		if rest, ok := strings.CutPrefix(file, "~"); ok {
			home, _ := os.UserHomeDir()
			file = home + rest
		}
		data, err := disk.Read(file, 64<<10)
		if err != nil {
			return nil, nil, "", fmt.Errorf("distiller.api_key_file: %w", err)
		}
		key = strings.TrimSpace(text.Decode(data))
	}
	seen, options := &exchange{}, openai.DefaultConfig(key)
	options.BaseURL, options.HTTPClient = strings.TrimSuffix(strings.TrimRight(c.settings.BaseURL, "/"), "/chat/completions"), seen
	return openai.NewClientWithConfig(options), seen, key, nil
}

func (c *compatible) chat(request Request) openai.ChatCompletionRequest {
	chat := openai.ChatCompletionRequest{Model: c.settings.Model, Temperature: 0.2, Messages: []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: request.System}, {Role: openai.ChatMessageRoleUser, Content: request.User},
	}}
	if c.quirks.has(noMaxTokens) {
		chat.MaxCompletionTokens = request.ReplyTokens
	} else {
		chat.MaxTokens = request.ReplyTokens //nolint:staticcheck // Ollama reads only the older field.
	}
	if c.quirks.has(noTemperature) {
		chat.Temperature = 0
	}
	if !c.quirks.has(noSchema) {
		chat.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "notes", Schema: request.Schema, Strict: true},
		}
	} else if !c.quirks.has(noObject) {
		chat.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	return chat
}

func (c *compatible) Ask(ctx context.Context, request Request) (Answer, error) {
	client, seen, key, err := c.client()
	if err != nil {
		return Answer{}, err
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(c.settings.TimeoutSeconds)*time.Second)
	defer cancel()
	response, err := client.CreateChatCompletion(limited, c.chat(request))
	status, message := seen.failure(key)
	switch {
	case c.adapts(err, status, message):
		return c.Ask(ctx, request)
	case status != 0:
		return Answer{}, seen.explain(status, message)
	case err != nil && seen.status == 0:
		return Answer{}, fmt.Errorf("no answer from the server (%s): see that it runs, and that distiller.base_url is right", brief(err.Error()))
	case err != nil:
		return Answer{}, fmt.Errorf("the server's answer is no chat completion: %q: see that distiller.base_url ends in /v1", brief(seen.body))
	}
	return read(request, response)
}

// failure returns the status and words of an error, wherever a server put them.
func (e *exchange) failure(key string) (status int, message string) {
	status = e.status
	var report gjson.Result
	for _, place := range []string{"error", "0.error", "choices.0.error"} {
		if found := gjson.Get(e.body, place); found.IsObject() || found.Str != "" {
			report = found
		}
	}
	if status/100 == 2 || status == 0 {
		if !report.Exists() {
			return 0, ""
		}
		status = cmp.Or(int(report.Get("code").Int()), http.StatusBadGateway)
	}
	message = cmp.Or(report.Str, strings.TrimSpace(report.Get("message").Str+" "+report.Get("type").Str+" "+report.Get("code").Str), e.body)
	if key != "" {
		message = strings.ReplaceAll(message, key, "[key]")
	}
	return status, brief(message)
}

// adapts learns from a refusal what to leave out, and reports whether trying again may help.
func (c *compatible) adapts(err error, status int, message string) bool {
	refused := (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity) && !saysTooLong(message)
	message = strings.ToLower(message)
	switch {
	case errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) || refused && strings.Contains(message, "max_completion_tokens"):
		return c.quirks.learn(noMaxTokens)
	case errors.Is(err, openai.ErrReasoningModelLimitationsOther) || refused && strings.Contains(message, "temperature"):
		return c.quirks.learn(noTemperature)
	case refused && text.ContainsAny(message, "format", "schema", "json", "grammar", "structured"):
		return c.quirks.learn(noSchema) || c.quirks.learn(noObject)
	}
	return false
}

func (e *exchange) explain(status int, message string) error {
	// Some servers answer 400 to everything, and a limit on tokens a minute can read like an overflow.
	lower := strings.ToLower(message)
	limited := status == http.StatusTooManyRequests && !strings.Contains(lower, "request too large")
	switch {
	case status == http.StatusRequestEntityTooLarge || saysTooLong(message) && !limited:
		return fmt.Errorf("%w: %s", ErrTooLong, message)
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusBadRequest && text.ContainsAny(lower, "api key", "api_key"):
		return fmt.Errorf("the server refused the key (%d: %s): set distiller.api_key_file", status, message)
	case status == http.StatusPaymentRequired || text.ContainsAny(lower, "insufficient_quota", "credit balance"):
		return &Busy{fmt.Errorf("the account is out of credit (%s): add some, then run `kedge distill`", message), 6 * time.Hour}
	case status == http.StatusNotFound:
		return fmt.Errorf("the server has no such model or route (%s): see distiller.model and distiller.base_url", message)
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w: the server refused the request: %s", ErrBadReply, message)
	}
	busy, after := &Busy{error: fmt.Errorf("the server answered %d: %s", status, message)}, e.header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 32); err == nil {
		busy.RetryAfter = time.Duration(min(seconds, 86400) * float64(time.Second))
	} else if at, err := http.ParseTime(after); err == nil {
		busy.RetryAfter = time.Until(at)
	}
	return busy
}

// A window is never under 2,048 tokens, and a server that cuts a prompt keeps
// half. A count below that is a server that does not count.
const leastCut = 1024

func read(request Request, response openai.ChatCompletionResponse) (Answer, error) {
	answer := Answer{Tokens: response.Usage.PromptTokens + response.Usage.CompletionTokens}
	if len(response.Choices) == 0 {
		// This is how LM Studio reports an overflow.
		return answer, fmt.Errorf("%w, or the server failed: its answer is empty", ErrTooLong)
	}
	choice := response.Choices[0]
	answer.Text = choice.Message.Content
	for _, part := range choice.Message.MultiContent {
		answer.Text += part.Text
	}
	if answer.Tokens == 0 {
		answer.Tokens = request.Tokens() + Estimate(answer.Text)
	}
	switch read := response.Usage.PromptTokens; {
	case read >= leastCut && read < request.Tokens()*2/5:
		return answer, fmt.Errorf("%w: the server read only %d of about %d tokens: lower distiller.context_tokens, or raise OLLAMA_CONTEXT_LENGTH", ErrTooLong, read, request.Tokens())
	case choice.FinishReason == openai.FinishReasonLength:
		return answer, fmt.Errorf("%w: the reply was cut off", ErrTooLong)
	case choice.Message.Refusal != "" || choice.FinishReason == openai.FinishReasonContentFilter:
		return answer, fmt.Errorf("%w: it refused: %s", ErrBadReply, brief(choice.Message.Refusal))
	case choice.FinishReason == "error":
		return answer, errors.New("the server failed while it was answering")
	case strings.TrimSpace(answer.Text) == "":
		return answer, fmt.Errorf("%w: it is blank", ErrBadReply)
	}
	return answer, nil
}

func (c *compatible) Ping(ctx context.Context) error {
	client, seen, key, err := c.client()
	if err != nil {
		return err
	}
	_, err = client.ListModels(ctx)
	// Not every server lists its models, so only silence, a refused key or a server error counts.
	if status, message := seen.failure(key); status == http.StatusUnauthorized || status >= 500 {
		return seen.explain(status, message)
	} else if seen.status == 0 && err != nil {
		return fmt.Errorf("no answer from the server (%s): see that it runs, and that distiller.base_url is right", brief(err.Error()))
	}
	return nil
}
