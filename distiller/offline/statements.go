// Package offline distills by code alone: rules that pick out stated decisions,
// reasons and root causes, lessons from failed tool calls, premises from what a
// reason names, and a handover. Everything that it proposes is quoted verbatim.
package offline

import (
	"strings"
	"unicode"

	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	minWords = 6
	maxWords = 70

	argues = prose.Decides | prose.Explains | prose.Rejects | prose.Diagnoses | prose.Warns | prose.Prescribes | prose.Closes
)

// statement is a sentence, with the neighbours that it needs in order to stand alone.
type statement struct {
	anchor *vault.Anchor
	entry  vault.Entry
	// turn counts the user's prompts before it.
	turn int
	// claim and sequel are verbatim; the sequel is the next sentence, if that gives the reason.
	claim, sequel string
	cues          prose.Cue
	subject       terms.Set
	score         float64
}

func (s *statement) words() string { return strings.TrimSpace(s.claim + " " + s.sequel) }

// statements returns every sentence of the live conversation, scored.
func statements(anchors []*vault.Anchor) (all []*statement) {
	turn := 0
	for _, a := range anchors {
		if a.Source != vault.FromLive || a.Abandoned || a.Mark {
			continue
		}
		for i, entry := range a.Entries {
			if !entry.Spoken() || entry.Role == vault.RoleBrief || a.Refused(i) || strings.HasPrefix(entry.Text, "/mark") {
				continue
			}
			if entry.Role == vault.RoleUser {
				turn++
			}
			sentences := prose.Sentences(entry.Text)
			for n := range sentences {
				s := &statement{anchor: a, entry: entry, turn: turn}
				standsAlone := s.read(sentences, n)
				if s.subject = prose.Subject(s.words()); standsAlone {
					s.score = s.rate(sentences[n], len(sentences), a.Entries[i+1:])
				}
				all = append(all, s)
			}
		}
	}
	return all
}

// read takes sentence n, and reports whether it makes sense out of its context.
func (s *statement) read(sentences []prose.Sentence, n int) bool {
	own := sentences[n]
	s.claim, s.cues = withoutOpener(own.Text), own.Cues
	beside := func(i int) bool { return i >= 0 && i < len(sentences) && sentences[i].Paragraph == own.Paragraph }
	if refersBack(s.claim) {
		if !beside(n-1) || refersBack(withoutOpener(sentences[n-1].Text)) || sentences[n-1].Words < minWords || sentences[n-1].Cues.Has(prose.Narrates|prose.Asks) {
			return false
		}
		s.claim, s.sequel, s.cues = withoutOpener(sentences[n-1].Text), own.Text, s.cues|sentences[n-1].Cues
	} else if beside(n + 1) {
		next := sentences[n+1]
		if !next.Cues.Has(prose.Narrates|prose.Asks) && !strings.HasSuffix(next.Text, ":") && next.Words >= 4 &&
			(next.Cues.Has(argues) || refersBack(next.Text) || own.Cues.Has(prose.Decides|prose.Settles|prose.Rejects|prose.Prescribes|prose.Diagnoses)) {
			s.sequel, s.cues = next.Text, s.cues|next.Cues&(prose.Explains|prose.Rejects|prose.Assumes|prose.Hedges)
		}
	}
	length := len(strings.Fields(s.claim))
	return (length >= minWords || own.Words >= minWords && length < 3 || length >= 3 && s.sequel != "") && length <= maxWords &&
		!strings.HasSuffix(strings.TrimRight(s.words(), "* "), ":") && !strings.HasSuffix(strings.TrimRight(s.claim, "* "), ":") && looksLikeProse(strings.TrimLeft(prose.Plain(s.claim), "*_"))
}

var openers = []string{
	"yes", "no", "ok", "okay", "right", "good point", "good catch", "good question", "great", "you're right", "you're absolutely right",
	"exactly", "sure", "got it", "understood", "makes sense", "ah", "oh", "hmm", "so", "well", "i see", "found it", "actually", "fair point", "correct", "thanks",
}

// withoutOpener drops the courtesies in front of a statement.
func withoutOpener(s string) string {
	for _, opener := range openers {
		if len(s) > len(opener) && strings.EqualFold(s[:len(opener)], opener) && text.HasAnyPrefix(s[len(opener):], ", ", " - ", " — ", "—", ": ", " – ") {
			return withoutOpener(strings.TrimLeft(s[len(opener):], ",:-—– "))
		}
	}
	return s
}

func refersBack(s string) bool {
	first := strings.Fields(strings.ToLower(strings.NewReplacer(",", " ", "'", " ", "’", " ", "*", "").Replace(s)) + " _ _")
	if first[0] == "this" && strings.Contains(" project repo repository codebase service team app ", " "+first[1]+" ") {
		return false
	}
	if first[0] == "i" && strings.Contains(" it that this them ", " "+first[min(2, len(first)-1)]+" ") {
		return true
	}
	return strings.Contains(" this that it they these those so which otherwise both but however and or also then instead either same its their because therefore neither ", " "+first[0]+" ")
}

// looksLikeProse is false for code, logs and lists of names.
func looksLikeProse(s string) bool {
	letters, others, inCode := 0, 0, false
	for _, r := range s {
		switch {
		case r == '`':
			inCode = !inCode
		case inCode:
		case unicode.IsLetter(r) || r == ' ':
			letters++
		default:
			others++
		}
	}
	return !inCode && letters > 3*others && !text.HasAnyPrefix(s, "//", "#", "/", "(", "[")
}
