// Package topic puts the piece of work that a claim belongs to in front of it, and takes it off.
package topic

import "strings"

// With is a claim with a topic.
func With(topic, claim string) string { return "(" + topic + ") " + claim }

// Without undoes With. Two claims are no more alike for sharing a topic.
func Without(claim string) string {
	if _, rest, found := strings.Cut(claim, ") "); found && strings.HasPrefix(claim, "(") {
		return rest
	}
	return claim
}
