package hosts

import (
	"fmt"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
)

const unknownAgent = "an agent that kedge does not know"

// strangerFields give away the agents that run Claude Code's hooks with payloads of their own.
var strangerFields = map[string]string{
	"cursor_version":  "Cursor",
	"conversation_id": unknownAgent,
	"hookEventName":   unknownAgent,
	"sessionId":       unknownAgent,
}

// ownFields are, among the hosts, sent by one alone. Other agents send a timestamp too.
var ownFields = map[string]string{"prompt_id": "claude", "turn_id": "codex", "timestamp": "gemini"}

// CheckSender fails for a payload that another agent than h has sent. Several run
// the hooks in Claude Code's settings, and would be answered in the wrong format.
func CheckSender(h Row, raw string) error {
	sender := otherSender(h, raw)
	if sender == "" {
		return nil
	}
	return fmt.Errorf("%s ran the hook that is meant for %s, and was ignored: "+
		"`kedge install --help` names the hosts, and any other agent can run `kedge mcp`", sender, h.Profile().Title)
}

// otherSender names the sender of a payload, or returns "" if nothing speaks against h.
func otherSender(h Row, raw string) string {
	var stranger, event, transcript string
	var claims []string
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == "hook_event_name":
			event = value.Str
		case key.Str == "transcript_path":
			transcript = value.Str
		case ownFields[key.Str] != "":
			claims = append(claims, ownFields[key.Str])
		case strangerFields[key.Str] != "" && (stranger == "" || stranger == unknownAgent):
			stranger = strangerFields[key.Str]
		}
		return true
	})
	// The transcript counts for more than the hints below, since a host may gain a field.
	if stranger != "" || transcript != "" && h.Owns(transcript) {
		return stranger
	}
	for _, other := range All {
		if other != h && transcript != "" && other.Owns(transcript) {
			return other.Profile().Title
		}
	}
	isOthers := func(name string) bool { return Named(name) != h }
	othersEvent := !fires(h, event) && slices.ContainsFunc(All, func(other Row) bool { return fires(other, event) })
	if othersEvent || slices.ContainsFunc(claims, isOthers) || os.Getenv("DEVIN_PROJECT_DIR") != "" {
		return "another agent"
	}
	return ""
}

func fires(h Row, event string) bool {
	return slices.ContainsFunc(h.Events(), func(e host.Event) bool { return e.Name == event })
}
