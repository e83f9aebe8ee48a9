package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/text"
	"kedge/vault"
)

// The client puts other agents' words where the user's go, inside these frames.
const (
	handBackFrame = "[Subagent hand-back]"
	workflowFrame = "[Workflow harness"
)

var (
	// messageTags enclose a message from another agent or session.
	messageTags = []string{"agent-message", "cross-session-message", "teammate-message"}
	// messageLeads open a line above such a message. The client's advice follows it, as a last paragraph.
	messageLeads = []string{
		"Another Claude session sent a message", "A peer session sent a message", "The coordinator sent a message",
	}
	// agentOrigins are the origins of a hidden prompt that an agent wrote, and not the client.
	agentOrigins = []string{"peer", "coordinator"}
	// workflowCopies name the frames that repeat words of the main transcript.
	workflowCopies = []string{"user request]", "assistant context]"}
)

// originOf is empty for a prompt that the user typed.
func originOf(origin gjson.Result) string {
	kind := origin.Get("kind").Str
	if kind == "human" {
		return ""
	}
	return kind
}

// relayed returns what another agent said and its role, if s is in one of the
// client's frames. The role is empty otherwise.
func relayed(s string) (words string, from vault.Role) {
	switch {
	case strings.HasPrefix(s, workflowFrame):
		return workflowBrief(s), vault.RoleBrief
	case strings.HasPrefix(s, handBackFrame):
		return handedBack(s), vault.RoleReport
	}
	first, rest, _ := strings.Cut(s, "\n")
	lead := strings.TrimSuffix(strings.TrimSuffix(first, ":"), " while you were working")
	hasLead := strings.HasSuffix(first, ":") && slices.Contains(messageLeads, lead)
	if hasLead {
		s = strings.TrimSpace(rest)
	}
	if words, found := taggedMessages(s); found {
		return words, vault.RoleReport
	}
	if !hasLead {
		return "", ""
	}
	if advice := strings.LastIndex(s, "\n\n"); advice >= 0 {
		s = s[:advice]
	}
	return strings.TrimSpace(s), vault.RoleReport
}

// taggedMessages joins the messages that s opens with. Several may be delivered as one prompt.
func taggedMessages(s string) (words string, found bool) {
	var messages []string
	for {
		at := slices.IndexFunc(messageTags, func(tag string) bool {
			return text.HasAnyPrefix(s, "<"+tag+">", "<"+tag+" ", "<"+tag+"\n")
		})
		if at < 0 {
			return strings.Join(messages, "\n\n"), found
		}
		found = true
		_, inside, _ := strings.Cut(s, ">")
		message, rest, _ := strings.Cut(inside, "</"+messageTags[at]+">")
		message = handedBack(message)
		// Agents also signal to each other in JSON, to say that they are idle or shutting down.
		isSignal := strings.HasPrefix(message, "{") && gjson.Valid(message)
		if message != "" && !isSignal {
			messages = append(messages, message)
		}
		s = strings.TrimSpace(rest)
	}
}

// handedBack returns a subagent's report without its frame and the client's notes above that.
func handedBack(s string) string {
	above, framed, found := strings.Cut(s, handBackFrame)
	above = strings.TrimRight(above, " \t")
	if !found || above != "" && !strings.HasSuffix(above, "\n") {
		return strings.TrimSpace(s)
	}
	_, report, _ := strings.Cut(framed, "\n")
	return unindent(report)
}

// workflowBrief returns the task among a workflow's frames. A frame is one line
// at the margin, and what it holds is indented.
func workflowBrief(s string) string {
	var brief strings.Builder
	isCopy := false
	for line := range strings.Lines(s) {
		if strings.HasPrefix(line, workflowFrame) {
			isCopy = text.ContainsAny(line, workflowCopies...)
		} else if !isCopy {
			brief.WriteString(line)
		}
	}
	return unindent(brief.String())
}

// unindent takes the indentation of the first line that has words off every line.
func unindent(s string) string {
	words := strings.TrimLeft(s, " \t\r\n")
	before := s[:len(s)-len(words)]
	indent := before[strings.LastIndex(before, "\n")+1:]
	return strings.TrimSpace(strings.ReplaceAll(words, "\n"+indent, "\n"))
}

// untypedParts reads a prompt that the user did not type. ok is false if
// neither its text nor its record, by way of foreign, says that it is one.
func untypedParts(s string, foreign bool) (parts []host.Part, ok bool) {
	if strings.HasPrefix(s, "<task-notification>") && strings.Contains(s, "<result>") {
		return []host.Part{{Kind: host.Report, Text: handedBack(between(s, "result"))}}, true
	}
	words, from := relayed(s)
	if from == "" && !foreign {
		return nil, false
	}
	if from == "" {
		words = Typed(s)
		from = vault.RoleReport
	}
	if words == "" {
		return nil, true
	}
	return []host.Part{{Kind: host.Report, Text: words, From: from}}, true
}
