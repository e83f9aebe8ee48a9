package prose

import (
	"strings"

	"kedge/internal/topic"
)

const revisionMark = " Revised: "

// WithRevision adds to a claim a later change that means nothing without it.
func WithRevision(claim, revision string) string { return claim + revisionMark + revision }

// AsFirstSaid is a claim without its topic and its revisions.
func AsFirstSaid(claim string) string {
	first, _, _ := strings.Cut(topic.Without(claim), revisionMark)
	return first
}
