package prose

import "strings"

// WithTopic puts the piece of work that a claim belongs to in front of it.
func WithTopic(topic, claim string) string { return "(" + topic + ") " + claim }

// WithoutTopic undoes WithTopic. Two claims are no more alike for sharing a topic.
func WithoutTopic(claim string) string {
	if _, rest, found := strings.Cut(claim, ") "); found && strings.HasPrefix(claim, "(") {
		return rest
	}
	return claim
}

const revisionMark = " Revised: "

// WithRevision adds to a claim a later change that means nothing without it.
func WithRevision(claim, revision string) string { return claim + revisionMark + revision }

// AsFirstSaid is a claim without its topic and its revisions.
func AsFirstSaid(claim string) string {
	first, _, _ := strings.Cut(WithoutTopic(claim), revisionMark)
	return first
}
