package transcript

import (
	"strings"

	"kedge/internal/text"
)

// between returns what the first pair of a tag encloses.
func between(s, tag string) (inner string, found bool) {
	_, rest, found := strings.Cut(s, "<"+tag+">")
	inner, _, _ = strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inner), found
}

// without removes each closed pair of the tags, with what it encloses.
func without(s string, tags ...string) string {
	for _, tag := range tags {
		var kept strings.Builder
		for {
			before, rest, opened := strings.Cut(s, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !opened || !closed {
				break
			}
			kept.WriteString(before)
			s = after
		}
		s = kept.String() + s
	}
	return strings.TrimSpace(s)
}

// withoutInjected removes what a hook or the client put into the conversation,
// so that recalled notes are never captured and concluded again.
func withoutInjected(s string) string { return without(s, "system-reminder", "kedge") }

func modelParts(s string) (parts []Part) {
	if thought, _ := between(s, "thinking"); strings.HasPrefix(s, "<thinking>") {
		parts, s = []Part{{Kind: Thinking, Text: thought}}, without(s, "thinking")
	}
	if s = withoutInjected(s); s != "" {
		parts = append(parts, Part{Kind: Text, Text: s})
	}
	return parts
}

const shellCall = "user-shell"

func userParts(s string, summary bool) []Part {
	s = withoutInjected(s)
	if summary || strings.HasPrefix(s, "This session is being continued from a previous conversation") {
		_, body, _ := strings.Cut(s, "\n")
		if !strings.HasPrefix(s, "This session is being continued") || body == "" {
			body = s
		}
		for _, boilerplate := range []string{"If you need specific details from before compaction", "Please continue the conversation from where", "Continue the conversation from where"} {
			body, _, _ = strings.Cut(body, boilerplate)
		}
		return []Part{{Kind: Summary, Text: strings.TrimSpace(body)}}
	}
	if result, found := between(s, "result"); found && strings.HasPrefix(s, "<task-notification>") {
		return []Part{{Kind: Report, Text: result}}
	}
	if command, _ := between(s, "bash-input"); strings.HasPrefix(s, "<bash-input>") {
		return []Part{{Kind: Call, CallID: shellCall, Tool: "Bash", Text: command}}
	}
	if strings.HasPrefix(s, "<bash-stdout>") {
		stdout, _ := between(s, "bash-stdout")
		stderr, _ := between(s, "bash-stderr")
		return []Part{{Kind: Result, CallID: shellCall, Text: stdout + "\n" + stderr}}
	}
	if s = Typed(s); s != "" {
		return []Part{{Kind: Prompt, Text: s}}
	}
	return nil
}

// Typed returns what the user typed of a prompt, which is empty if a machine made it.
func Typed(prompt string) string {
	s := without(withoutInjected(prompt), "ide_selection", "ide_opened_file", "ide_diagnostics", "local-command-caveat", "user-prompt-submit-hook")
	if text.HasAnyPrefix(s, "<command-name>", "<command-message>") {
		// A command says something only through its arguments.
		name, _ := between(s, "command-name")
		if arguments, _ := between(s, "command-args"); arguments != "" && !strings.Contains(" model config effort resume theme login ", " "+strings.TrimPrefix(name, "/")+" ") {
			return "/" + strings.TrimPrefix(name, "/") + " " + arguments
		}
		return ""
	}
	if text.HasAnyPrefix(s, "<local-command-", "<task-notification>", "<teammate-message", "<bash-", "[Request interrupted by user",
		"Caveat: The messages below were generated", "Base directory for this skill:", `{"task_id"`, "Stop hook feedback:") {
		return ""
	}
	return s
}
