package model

import (
	"errors"
	"fmt"
	"strings"
)

const (
	// thinksLong is the quirk of a model that needs a longer reply, because it cannot be kept from thinking.
	thinksLong = "thinks_long"
	// Such a model's reply may be this many times as long.
	longReplyFactor = 4
	// templateTokens allows for what a server's chat template adds to a prompt.
	templateTokens = 100
)

// errThinking is a reply that reached its limit because of its thinking.
var errThinking = errors.New("thinking used up the reply")

// afterThinking returns what follows the thinking in a reply, and whether the thinking came to an end.
func afterThinking(reply string) (answer string, finished bool) {
	for _, tag := range []string{"think", "thinking", "reasoning"} {
		// The opening tag may have been part of the chat template.
		before, after, closed := strings.Cut(reply, "</"+tag+">")
		if closed && !strings.HasPrefix(strings.TrimSpace(before), "{") {
			reply = after
		} else if strings.HasPrefix(strings.TrimSpace(reply), "<"+tag+">") {
			return "", false
		}
	}
	return reply, true
}

// longReply is the reply limit for a model that thinks long, within the window.
func (m *metered) longReply(request Request) int {
	room := m.window - request.Tokens() - templateTokens
	return max(request.ReplyTokens, min(room, longReplyFactor*request.ReplyTokens))
}

// makeRoom says what to do after thinking used up a reply of some length. Less input
// does not shorten thinking, so it is asked for only to make way for a longer reply.
// Another try is worth its cost if the reply can be twice as long.
func (m *metered) makeRoom(request Request, tried int) error {
	m.quirks.learn(thinksLong)
	bare := request
	bare.User = ""
	switch {
	case m.longReply(request) >= 2*tried:
		return errAdapted
	case m.longReply(bare) >= 2*tried:
		return fmt.Errorf("%w: %w", ErrTooLong, errThinking)
	}
	return fmt.Errorf("%w: %w of %d tokens: raise distiller.context_tokens, or pick a distiller.model that thinks less",
		ErrBadReply, errThinking, tried)
}
