package model

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// A window is never under 2,048 tokens, and a server that cuts a prompt keeps
// half. A count below that is a server that does not count.
const leastCut = 1024

// readCompletion returns the text of a reply that ended cleanly. body is the response as it came.
func readCompletion(request Request, response openai.ChatCompletionResponse, body string) (string, error) {
	if len(response.Choices) == 0 {
		// This is how LM Studio reports an overflow.
		return "", fmt.Errorf("%w, or the server failed: its answer is empty", ErrTooLong)
	}
	if read := response.Usage.PromptTokens; read >= leastCut && read < request.Tokens()*2/5 {
		return "", fmt.Errorf("%w: the server read only %d of about %d tokens: "+
			"lower distiller.context_tokens, or raise OLLAMA_CONTEXT_LENGTH", ErrTooLong, read, request.Tokens())
	}
	choice := response.Choices[0]
	if choice.Message.Refusal != "" {
		return "", fmt.Errorf("%w: it refused: %s", ErrBadReply, brief(choice.Message.Refusal))
	}
	content := choice.Message.Content
	for _, part := range choice.Message.MultiContent {
		content += part.Text
	}
	switch reason := strings.ToLower(string(choice.FinishReason)); reason {
	// Some servers give no reason, and some pass on their model's own word.
	case "stop", "", "eos", "eos_token", "end_turn", "stop_sequence":
	case "length", "max_tokens", "model_length":
		if mostlyThinking(content, body) {
			return "", errThinking
		}
		return "", errCutOff
	case "error":
		return "", errors.New("the server failed while it was answering")
	default:
		return "", fmt.Errorf("%w: it ended with the finish reason %q", ErrBadReply, brief(reason))
	}
	if strings.TrimSpace(content) == "" {
		return "", fmt.Errorf("%w: it is blank", errFluke)
	}
	return content, nil
}

// mostlyThinking reports whether more of a reply went to thinking than to its answer.
// Thinking may be in the content, in a field of its own, or only in the counts.
func mostlyThinking(content, body string) bool {
	answer, _ := afterThinking(content)
	if strings.TrimSpace(answer) == "" {
		return true
	}
	message := gjson.Get(body, "choices.0.message")
	shown := content[:len(content)-len(answer)] + message.Get("reasoning").Str + message.Get("reasoning_content").Str
	usage := gjson.Get(body, "usage")
	counted := sumTokens(usage, "completion_tokens_details.reasoning_tokens")
	unlisted := sumTokens(usage, "total_tokens") - sumTokens(usage, "prompt_tokens", "completion_tokens")
	return max(Estimate(shown), counted, unlisted) > Estimate(answer)
}
