package gemini

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/internal/text"
)

const (
	snapshotTag = "state_snapshot"
	// shellOpening begins the message about a command that the user ran with "!".
	shellOpening = "I ran the following shell command:\n```sh\n"
	// steeringOpening begins the message about words that were typed during a turn.
	steeringOpening = "User steering update:"
)

var (
	// machineOpenings begin a message in the user's name that nobody typed.
	machineOpenings = []string{
		"<session_context>", "<" + snapshotTag + ">", "This is the Gemini CLI. We are setting up the context",
		"Here is the user's editor context", "Here is a summary of changes in the user's editor context",
		"System: Potential loop detected", "[System: ", "User hints:\n<user_input>", shellOpening, steeringOpening,
	}
	// nudges are whole prompts with which the client makes the model go on.
	nudges = []string{"Please continue.", "System: Please continue."}
)

// typed returns what the user typed of a prompt, which is empty if the client made it.
func typed(prompt string) string {
	words, _, _ := strings.Cut(withoutInjected(prompt), "--- Content from referenced files ---")
	words = strings.TrimSpace(words)
	if text.HasAnyPrefix(words, machineOpenings...) || slices.Contains(nudges, words) {
		return ""
	}
	return words
}

// withoutInjected removes what a hook or the client put into a message, and a pack that
// the model repeats, so that recalled notes are never captured and concluded again.
func withoutInjected(s string) string {
	s = without(s, "<hook_context>", "</hook_context>")
	s = without(s, "<loaded_context>", "</loaded_context>")
	s = without(s, "&lt;kedge&gt;", "&lt;/kedge&gt;")
	return strings.TrimSpace(without(s, "<kedge>", "</kedge>"))
}

// without removes each span from an opening to its closing.
func without(s, opening, closing string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(s, opening)
		_, after, closed := strings.Cut(rest, closing)
		if !closed {
			return kept.String() + s
		}
		kept.WriteString(before)
		s = after
	}
}

// between returns what the first closed pair of a tag encloses.
func between(s, tag string) (inner string, found bool) {
	_, rest, _ := strings.Cut(s, "<"+tag+">")
	inner, _, found = strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inner), found
}

// plainText joins the visible text of content, which is a string, a part or a list of either.
func plainText(content gjson.Result) string {
	var texts []string
	for _, part := range content.Array() {
		if part.Type == gjson.String {
			texts = append(texts, part.Str)
		} else if words := part.Get("text").Str; words != "" && !part.Get("thought").Bool() {
			texts = append(texts, words)
		}
	}
	return strings.Join(texts, "\n")
}
