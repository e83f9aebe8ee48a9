// Package offline distills by code alone: rules that pick out stated decisions,
// reasons and root causes, lessons from failed tool calls, premises from what a
// reason names, and a handover. Everything that it proposes is quoted verbatim.
package offline

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"kedge/index/corpus"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	minWords = 6
	maxWords = 70
	// A longer prompt is mostly pasted.
	typedLength = 900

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
			// Words before a tool call are mostly a guess at what it will show.
			midTurn := entry.Role != vault.RoleUser && entry.Role != vault.RolePlan && slices.ContainsFunc(a.Entries[i+1:], func(e vault.Entry) bool { return e.Role == vault.RoleTool })
			for n := range sentences {
				s := &statement{anchor: a, entry: entry, turn: turn}
				standsAlone := s.read(sentences, n)
				if s.subject = prose.Subject(s.words()); standsAlone {
					s.score = s.rate(sentences, n, midTurn)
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

// rate says how likely a statement is to be worth keeping for months.
func (s *statement) rate(sentences []prose.Sentence, n int, midTurn bool) float64 {
	own, role, claim := sentences[n], s.entry.Role, prose.Plain(s.claim)
	if !own.Cues.Has(argues) || s.cues.Has(prose.Asks) || len(s.subject) < 3 {
		return 0
	}
	score := (s.cues | prose.CuesIn(claim)&prose.Narrates).Weight() + min(1, prose.CuesIn(own.Heading).Weight()/3)
	adjust := func(applies bool, by float64) {
		if applies {
			score += by
		}
	}
	lower := " " + strings.ToLower(prose.Plain(s.words())) + " "
	has := func(parts ...string) bool { return text.ContainsAny(lower, parts...) }
	typed, closes := role == vault.RoleUser && len(s.entry.Text) < typedLength && !strings.Contains(s.entry.Text, "```"), s.cues.Has(prose.Closes)
	// "I'll use A because B" opens like narration, and is a decision with its reason.
	reasoned := s.cues.Has(prose.Decides) && s.cues.Has(prose.Explains|prose.Rejects|prose.Assumes)
	if own.Cues.Has(prose.Narrates) && !reasoned && !closes {
		return 0
	}
	adjust(reasoned, 0.5)
	adjust(reasoned && prose.Condition(claim) != "", 1)
	adjust(reasoned && text.HasAnyPrefix(lower, " i'll ", " i will ") && !has(" let me", " first"), 2)
	adjust(has("root cause is", "root cause was", "root cause:"), 3)
	adjust(has("turned out", "turns out"), 1.75)
	adjust(prose.RulesOut(claim) && s.cues.Has(prose.Explains), 0.75)
	adjust(len(s.subject) >= 8, 0.5)
	adjust(len(s.subject) < 6 && !typed && !reasoned, -0.75)
	// Without a name, nobody can tell later what it was about.
	named := prose.Names(claim)
	adjust(named, 0.75)
	adjust(!named && !typed && !closes && !s.cues.Has(prose.Decides), -0.75)
	adjust(s.cues.Has(prose.Hedges) || has(" could ", " must be ", " may "), -0.75)
	adjust(text.HasAnyPrefix(lower, " if ", " with ", " once ", " when ", " since the ", " since this ", " without ", " check ", " summary", " key "), -1)
	adjust(s.cues.Has(prose.Diagnoses) && !s.cues.Has(prose.Warns|prose.Explains|prose.Rejects|prose.Decides), -0.5)
	// The user's word is the decision, unless it is a pasted text.
	adjust(typed && s.cues.Has(prose.Decides|prose.Rejects|prose.Prescribes|prose.Closes), 0.75)
	adjust(typed && strings.HasPrefix(lower, " no ") && s.cues.Has(prose.Explains), 1.5)
	// What an approved plan gives a reason for has been decided.
	adjust(role == vault.RolePlan && has(" because "), 3)
	adjust(typed && rulePattern.MatchString(claim), 1.25)
	adjust(s.cues.Has(prose.Confirms) && s.turn > 1 && !midTurn && len(s.subject) >= 8, 1)
	// A diagnosis before a tool call is a guess, or is about to be fixed in the code.
	adjust(midTurn && !s.cues.Has(prose.Decides|prose.Settles|prose.Warns), -1)
	adjust(linePattern.MatchString(claim), -1.5)
	adjust(!typed && !strings.ContainsAny(claim[max(0, len(claim)-3):], ".!。") && !closes, -2)
	adjust(reportPattern.MatchString(claim) && !closes && !prose.CuesIn(claim).Has(prose.Decides), -2)
	// These tie a statement to the moment in which it was made.
	adjust(has(" line ", " lines ", " above", " below", " here ", " here.", " here,", " option ", " step ", " my ", " pr ", " this test", " this commit", " this change", " same:", " earlier ", " #") && !closes, -0.75)
	adjust(has(" the test ", " tests ", " existing test", " test command", " linter", " lint ", " unused ", " compil", " typo", " assertion", " consider "), -0.75)
	adjust(role != vault.RoleUser && has(" your ", " you ", " you'"), -0.25)
	adjust(has(" now ", " still ", " current ", " recently", " we discussed") && !has("for now", "now on") && !closes, -0.5)
	adjust(has("for now") && !s.cues.Has(prose.Decides|prose.Closes), -1)
	adjust(changePattern.MatchString(claim) && !closes && !typed, -1)
	trust := corpus.Trust(role)
	if role == vault.RoleThinking && s.cues.Has(prose.Decides|prose.Settles) && len(sentences) <= 3 {
		// Current models say what they do between tool calls in short thinking blocks.
		trust = 0.9
	} else if role == vault.RoleThinking {
		trust = 0.4
	}
	return score * trust
}

var (
	// rulePattern finds "always" and "never" said as an order.
	rulePattern = regexp.MustCompile(`(?i)(^|[:,] |\b(we|you|please|should|must) )(always|never)\b|from now on`)
	// linePattern finds a number of a line, a list item or a commit, which soon means nothing.
	linePattern = regexp.MustCompile(`:\d{2,}\b|#\d|\b[0-9a-f]{8,}\b`)
	// changePattern finds "now returns", which the diff says too.
	changePattern = regexp.MustCompile(` now \pL+s `)
	// reportPattern finds a line of a change log: "Moved the parser to ...".
	reportPattern = regexp.MustCompile(`(^|: )(\p{Lu}\p{Ll}+ed (the|a|an|into|to|in|for|it|all|` + "`)|I('ve| have| also)+ \\pL+ed )")
)
