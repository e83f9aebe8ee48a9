package distiller

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/distiller/model"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const perReply = 3

// reply is a model's answer, parsed but not yet trusted.
type reply struct {
	conclusions []note
	// malformed counts the conclusions that were not of the right shape.
	malformed int
	handover  vault.Stopped
	retract   []string
	concepts  []vault.Concept
}

// note is a conclusion as a model gives it.
type note struct {
	vault.Proposal
	// Amends is the id of the known conclusion that it improves.
	Amends string `json:"amends"`
	// About names concepts.
	About []string `json:"about"`
}

// parseReply needs a list of conclusions. Whatever else is missing or of the
// wrong shape is left out.
func parseReply(answer string) (r reply, err error) {
	object, err := model.Object(answer, func(object string) bool { return gjson.Get(object, "conclusions").IsArray() })
	if err != nil {
		return r, err
	}
	root := gjson.Parse(object)
	for _, item := range root.Get("conclusions").Array() {
		var p note
		// A field of the wrong type is skipped, and the others are still filled.
		if _ = json.Unmarshal([]byte(item.Raw), &p); p.Claim == "" && p.Amends == "" {
			r.malformed++
			continue
		}
		for i, quote := range item.Get("evidence").Array() {
			if quote.Str != "" {
				p.Evidence = append(p.Evidence[:min(i, len(p.Evidence))], vault.Evidence{Quote: quote.Str})
			}
		}
		r.conclusions = append(r.conclusions, p)
	}
	if r.malformed > 0 && len(r.conclusions) == 0 {
		return r, fmt.Errorf("%w: none of its conclusions has a claim", model.ErrBadReply)
	}
	_ = json.Unmarshal([]byte(root.Get("handover").Raw), &r.handover)
	_ = json.Unmarshal([]byte(root.Get("retract").Raw), &r.retract)
	_ = json.Unmarshal([]byte(root.Get("concepts").Raw), &r.concepts)
	return r, nil
}

// legible is true for words, and false for the noise that a broken model gives.
func legible(words string) bool {
	spaces, letters := strings.Count(words, " "), len(text.Letters(words))
	return spaces > 0 && letters <= 12*(spaces+1) && 5*(letters+spaces) >= 4*len(words)
}

// drawnFrom is the test for what comes without quotes: a good part of its
// words must be the session's own.
func drawnFrom(words string, session terms.Set) bool {
	own := terms.SetOf(words)
	return own.Shared(session) >= 1 && own.Within(session) >= 0.4 && len(words) <= 20*len(own)
}
