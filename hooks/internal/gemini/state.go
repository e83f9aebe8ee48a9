package gemini

import (
	"slices"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
)

// The keys of a parser's state. A list is its items with spaces between them.
const (
	dirKey     = "dir"
	sessionKey = "session"
	// agentKey is set in a subagent's transcript.
	agentKey = "agent"
	// timeKey is the time of the latest message, since a rewind has none.
	timeKey = "time"
	// messageKey is the model's latest message, and takenKey lists the pieces of it that were returned.
	messageKey = "message"
	takenKey   = "taken"
	// phaseKey is set from a compaction's snapshot until its last copy.
	phaseKey = "phase"
	// promptsKey lists the prompts in the client's history, each as ID:ID, its
	// present id and its first. copiesKey lists a running compaction's copies of them.
	promptsKey = "prompts"
	copiesKey  = "copies"
)

// The phases of a compaction.
const (
	summarised = "summarised"
	copying    = "copying"
)

// maxPrompts is how far back a rewind is followed.
const maxPrompts = 200

// parser reads lines with the state that the lines before them left.
type parser struct{ state host.State }

func (p parser) list(key string) []string { return strings.Fields(p.state[key]) }

func (p parser) push(key, item string) {
	items := append(p.list(key), item)
	p.state[key] = strings.Join(items[max(0, len(items)-maxPrompts):], " ")
}

// take reports whether a piece of a message is new, and notes it.
func (p parser) take(message string, piece ...string) bool {
	if p.state[messageKey] != message {
		p.state[messageKey] = message
		delete(p.state, takenKey)
	}
	key := ident.Of(piece...)
	if strings.Contains(p.state[takenKey], key) {
		return false
	}
	p.push(takenKey, key)
	return true
}

func (p parser) addPrompt(id, first string) { p.push(promptsKey, ident.Of(id)+":"+first) }

// endCompaction ties each copy to its original. A compaction keeps the latest prompts, in order.
func (p parser) endCompaction() {
	if p.state[phaseKey] == copying {
		prompts := p.list(promptsKey)
		copies := p.list(copiesKey)
		kept := min(len(prompts), len(copies))
		copies = copies[len(copies)-kept:]
		delete(p.state, promptsKey)
		for i, prompt := range prompts[len(prompts)-kept:] {
			_, first, _ := strings.Cut(prompt, ":")
			p.addPrompt(copies[i], first)
		}
	}
	delete(p.state, phaseKey)
	delete(p.state, copiesKey)
}

// rewind drops a prompt and all after it, and returns its first id. For any other message it returns "".
func (p parser) rewind(id string) string {
	prompts := p.list(promptsKey)
	prefix := ident.Of(id) + ":"
	at := slices.IndexFunc(prompts, func(prompt string) bool { return strings.HasPrefix(prompt, prefix) })
	if at < 0 {
		return ""
	}
	p.state[promptsKey] = strings.Join(prompts[:at], " ")
	return strings.TrimPrefix(prompts[at], prefix)
}
