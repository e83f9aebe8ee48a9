package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/internal/text"
)

// output is what the client printed: JSON Lines with the model's messages, and then a result.
type output struct {
	result gjson.Result
	// structured is what the model gave to the schema's tool, and prose what it said besides.
	structured gjson.Result
	prose      string
	// stray has the lines that are no JSON object.
	stray string
}

func parseOutput(stdout string) (o output) {
	var prose, stray strings.Builder
	for line := range strings.Lines(stdout) {
		event := gjson.Parse(line)
		switch {
		case !event.IsObject():
			stray.WriteString(line)
		case event.Get("is_error").Exists():
			o.result = event
		case event.Get("type").Str == "assistant":
			for _, block := range event.Get("message.content").Array() {
				prose.WriteString(block.Get("text").Str)
				if block.Get("name").Str == "StructuredOutput" {
					o.structured = block.Get("input")
				}
			}
		}
	}
	o.prose = prose.String()
	o.stray = stray.String()
	return o
}

func (o output) answer() string {
	return cmp.Or(o.result.Get("structured_output").Raw, o.structured.Raw, o.result.Get("result").Str, o.prose)
}

// stopped reports whether one of kedge's own limits ended the run, which is the usual way.
func (o output) stopped() bool { return strings.HasPrefix(o.result.Get("subtype").Str, "error_max") }

// broken reports whether the stream ended in the middle of the reply. The client can
// also stop before it has seen the stop reason, once the schema's tool has been called.
func (o output) broken() bool {
	return o.stopped() && o.result.Get("stop_reason").Str == "" && !o.structured.Exists()
}

func (o output) message() string {
	return brief(o.result.Get("result").Str + " " + o.result.Get("errors").Raw)
}

func (o output) status() int { return int(o.result.Get("api_error_status").Int()) }

func (o output) loggedOut() bool {
	return o.status() == http.StatusUnauthorized || strings.Contains(o.message(), "/login")
}

func (o output) unreachable() bool {
	return text.ContainsAny(o.message(), "ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "ENETUNREACH", "Unable to connect")
}

func (o output) cost() int {
	// usage leaves out the request that ended the run; modelUsage has them all.
	all := 0
	for _, usage := range o.result.Get("modelUsage").Map() {
		all += sumTokens(usage, "inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")
	}
	reported := max(all, sumTokens(o.result.Get("usage"),
		"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"))
	switch {
	case o.broken():
		return unknownCost
	case reported > 0:
		return reported
	case o.result.Get("is_error").Bool() && (turnedAway(o.status()) || o.loggedOut() || o.unreachable()):
		return 0
	}
	return unknownCost
}

func (o output) err() error {
	stop := o.result.Get("stop_reason").Str
	message := o.message()
	switch {
	case stop == "max_tokens" && o.answer() == "":
		return errThinking
	case stop == "max_tokens" || o.structured.Get("__unparsedToolInput").Exists():
		return errCutOff
	case stop == "refusal":
		return fmt.Errorf("%w: it refused", ErrBadReply)
	// The subtype is "success" even for a 401, so is_error decides.
	case !o.result.Get("is_error").Bool():
		return nil
	case o.broken():
		return errors.New("claude lost its connection while the model was answering")
	case o.stopped() && o.answer() == "":
		return fmt.Errorf("%w: it is blank", errFluke)
	case o.stopped():
		return nil
	case saysTooLong(message) || strings.Contains(message, "output token maximum"):
		return fmt.Errorf("%w: %s", ErrTooLong, message)
	case o.loggedOut():
		return fmt.Errorf("claude is not logged in (%s): run `claude` and log in", message)
	}
	return fmt.Errorf("claude: %s", message)
}
