package vault

import (
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/redact"
	"kedge/internal/text"
)

// ForgottenWords stands in an anchor where a forgotten quote was.
const ForgottenWords = "[forgotten]"

// MarkEditedQuotes sets FromEdit on the quotes that their anchors do not bear
// out. It looks only in the conclusion's own session, which costs one read for
// each anchor.
func (p *Project) MarkEditedQuotes(c *Conclusion) {
	p.markEditedQuotes(c, func(string) string { return c.Session })
}

// MarkAllEditedQuotes is MarkEditedQuotes with a search of every session, for
// the quotes that a repeat in a later one has added.
func (p *Project) MarkAllEditedQuotes(c *Conclusion) {
	sessions := append([]string{c.Session}, p.Sessions()...)
	p.markEditedQuotes(c, func(anchor string) string {
		at := slices.IndexFunc(sessions, func(session string) bool { return disk.Exists(p.AnchorPath(session, anchor)) })
		return sessions[max(0, at)]
	})
}

func (p *Project) markEditedQuotes(c *Conclusion, sessionOf func(anchor string) string) {
	entries := map[string][]Entry{}
	for i, e := range c.Evidence {
		if e.Anchor == "" || e.Source == FromEdit {
			continue
		}
		if _, read := entries[e.Anchor]; !read {
			// The front matter is not needed, and is the slow part to parse.
			data, _ := disk.Read(p.AnchorPath(sessionOf(e.Anchor), e.Anchor), maxAnchor)
			entries[e.Anchor] = parseEntries(text.Decode(data))
		}
		if e.DiffersFrom(entries[e.Anchor]) {
			c.Evidence[i].Source = FromEdit
		}
	}
}

// DiffersFrom reports whether the entries of a quote's anchor show that its
// speaker did not say it. An anchor that is gone shows nothing.
func (e Evidence) DiffersFrom(entries []Entry) bool {
	return len(entries) > 0 && !slices.ContainsFunc(entries, e.mayBeFrom)
}

func (e Evidence) mayBeFrom(entry Entry) bool {
	if e.Speaker != "" && e.Speaker != entry.Speaker() {
		return false
	}
	said := text.Line(entry.Text + " " + entry.Detail)
	// Forgetting another note may have taken these words out of the anchor.
	if entry.Record == e.Record && strings.Contains(said, ForgottenWords) {
		return true
	}
	// A quote may have been shortened, or redacted by a rule that is newer than its anchor.
	quote := text.Line(strings.Trim(e.Quote, " \n…"))
	for {
		words, rest, redacted := strings.Cut(quote, redact.Masked)
		var found bool
		_, said, found = strings.Cut(said, words)
		if !found || !redacted {
			return found
		}
		quote = rest
	}
}
