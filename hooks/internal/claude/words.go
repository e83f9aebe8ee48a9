package claude

import (
	"slices"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/internal/text"
)

// userShellCall stands in for the call id of a command that the user ran with "!".
const userShellCall = "user-shell"

var (
	// contextTags enclose what the client adds to a prompt.
	contextTags = []string{
		"ide_selection", "ide_opened_file", "ide_diagnostics", "local-command-caveat", "user-prompt-submit-hook",
	}
	// machineOpenings begin a prompt that nobody typed.
	machineOpenings = []string{
		"<local-command-", "<task-notification>", "<bash-", "[Request interrupted by user",
		"Caveat: The messages below were generated", "Base directory for this skill:", `{"task_id"`,
		"Stop hook feedback:",
	}
	// clientCommands set up the client, so their arguments say nothing of the project.
	clientCommands = []string{"model", "config", "effort", "resume", "theme", "login"}
	// summaryClosings begin the client's boilerplate after a summary.
	summaryClosings = []string{
		"If you need specific details from before compaction",
		"Please continue the conversation from where",
		"Continue the conversation from where",
	}
)

// Typed returns what the user typed of a prompt, which is empty if a machine
// or another agent made it.
func Typed(prompt string) string {
	s := without(withoutInjected(prompt), contextTags...)
	_, from := relayed(s)
	switch {
	case text.HasAnyPrefix(s, "<command-name>", "<command-message>"):
		return typedCommand(s)
	case from != "" || text.HasAnyPrefix(s, machineOpenings...):
		return ""
	}
	return s
}

// typedCommand is empty for a command without arguments, which says nothing.
func typedCommand(s string) string {
	name := strings.TrimPrefix(between(s, "command-name"), "/")
	arguments := between(s, "command-args")
	if arguments == "" || slices.Contains(clientCommands, name) {
		return ""
	}
	return "/" + name + " " + arguments
}

func modelParts(s string) (parts []host.Part) {
	if strings.HasPrefix(s, "<thinking>") {
		parts = append(parts, host.Part{Kind: host.Thinking, Text: between(s, "thinking")})
		s = without(s, "thinking")
	}
	s = withoutInjected(s)
	if s != "" {
		parts = append(parts, host.Part{Kind: host.Text, Text: s})
	}
	return parts
}

// userParts reads a user's record. foreign says that its origin is not the user.
func userParts(s string, summary, foreign bool) []host.Part {
	s = withoutInjected(s)
	switch {
	case summary || strings.HasPrefix(s, "This session is being continued from a previous conversation"):
		return []host.Part{{Kind: host.Summary, Text: summaryBody(s)}}
	case strings.HasPrefix(s, "<bash-input>"):
		return []host.Part{{Kind: host.Call, CallID: userShellCall, Tool: "Bash", Text: between(s, "bash-input")}}
	case strings.HasPrefix(s, "<bash-stdout>"):
		output := between(s, "bash-stdout") + "\n" + between(s, "bash-stderr")
		return []host.Part{{Kind: host.Result, CallID: userShellCall, Text: output}}
	}
	if parts, ok := untypedParts(s, foreign); ok {
		return parts
	}
	prompt := host.Part{Kind: host.Prompt, Text: Typed(s)}
	if prompt.Text == "" {
		return nil
	}
	if plan, found := strings.CutPrefix(prompt.Text, "Implement the following plan:"); found {
		prompt.StartsPlan = true
		prompt.Plan, _, _ = strings.Cut(plan, "If you need specific details from before")
	}
	return []host.Part{prompt}
}

// summaryBody removes the client's boilerplate around a summary.
func summaryBody(s string) string {
	_, body, _ := strings.Cut(s, "\n")
	if !strings.HasPrefix(s, "This session is being continued") || body == "" {
		body = s
	}
	for _, closing := range summaryClosings {
		body, _, _ = strings.Cut(body, closing)
	}
	return strings.TrimSpace(body)
}

// withoutInjected removes what a hook or the client put into the conversation,
// so that recalled notes are never captured and concluded again.
func withoutInjected(s string) string {
	return without(s, "system-reminder", "kedge", "tools-used-before-summary")
}

// between returns what the first pair of a tag encloses.
func between(s, tag string) string {
	_, rest, _ := strings.Cut(s, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inner)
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
