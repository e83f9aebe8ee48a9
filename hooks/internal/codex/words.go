package codex

import (
	"strings"

	"github.com/tidwall/gjson"

	"kedge/internal/text"
)

const (
	// An editor puts what it has open before the request.
	editorContext = "# Context from my IDE setup:"
	editorRequest = "## My request for Codex:"
	// summaryPreface begins the one line of boilerplate before a summary.
	summaryPreface = "Another language model started"
)

// machineOpenings begin a prompt that nobody typed.
var machineOpenings = []string{
	"<environment_context>", "<user_instructions>", "# AGENTS.md instructions for ", "<skill>", "<turn_aborted>",
	"<subagent_notification>", "<hook_prompt", "<user_shell_command>", "<user_action>",
}

// typed returns what the user typed of a prompt.
func typed(prompt string) string {
	prompt = withoutInjected(prompt)
	if strings.HasPrefix(prompt, editorContext) {
		_, prompt, _ = strings.Cut(prompt, editorRequest)
	}
	if text.HasAnyPrefix(prompt, machineOpenings...) {
		return ""
	}
	return strings.TrimSpace(prompt)
}

// withoutInjected removes kedge's own packs, which a model may repeat.
func withoutInjected(s string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(s, "<kedge>")
		_, after, closed := strings.Cut(rest, "</kedge>")
		if !closed {
			return strings.TrimSpace(kept.String() + s)
		}
		kept.WriteString(before)
		s = after
	}
}

// summaryOf is empty for a summary that the server made, which is encrypted.
// Some older versions wrote no preface.
func summaryOf(message string, prefaced bool) string {
	if prefaced || strings.HasPrefix(message, summaryPreface) {
		_, message, _ = strings.Cut(message, "\n")
	}
	return withoutInjected(message)
}

// textOf reads a string, a list of strings or of blocks, or an object with such content.
func textOf(value gjson.Result) string {
	if value.IsObject() {
		value = value.Get("content")
	}
	var pieces []string
	for _, block := range value.Array() {
		if block.IsObject() {
			block = block.Get("text")
		}
		if block.Str != "" {
			pieces = append(pieces, block.Str)
		}
	}
	return strings.Join(pieces, "\n")
}

// readable drops a message between agents that the server has encrypted, as a Fernet token.
func readable(message string) string {
	if strings.HasPrefix(message, "gAAAA") && !strings.Contains(message, " ") {
		return ""
	}
	return message
}
