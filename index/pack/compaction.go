package pack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kedge/index/corpus"
	"kedge/internal/ident"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	compactIntro = "From this session before compaction, word for word and in order; a later line overrides an earlier one. " +
		"More: kedge search WORDS."

	// The share of the budget that is kept for notes from other sessions.
	notesShare      = 0.08
	statementLength = 280
	// The user's sentences get this much, where there is room left.
	instructionLength = 1200
	// Restoring a sentence this like one already restored adds nothing.
	redundant  = 0.45
	leastScore = 0.4
)

// statement is a sentence of a session, and how much it is worth restoring.
type statement struct {
	prose.Sentence
	entry int
	role  vault.Role
	score float64
	// limit is the most characters of it that are shown.
	limit   int
	subject terms.Set
	chosen  bool
	// follows is true when it comes right after the statement before it.
	follows bool
}

func (s *statement) words() string { return text.Clip(prose.Plain(s.Text), s.limit) }

func (s *statement) ruledOut() bool {
	return s.role != vault.RoleUser && s.Cues.Has(prose.Rejects) && prose.RulesOut(s.Text)
}

// Compaction restores the argument of a session, given as its anchors in order.
// Spare room goes to the notes that compaction dropped from the context.
func (b *Builder) Compaction(anchors []*vault.Anchor, told func(key string) int) Pack {
	budget := b.Settings.Recall.CompactBudget
	b.offerFindings(told)
	b.hush(b.besidesOwnOutdated(told))
	room := budget - len(opening+compactIntro+ending)
	if b.Catalog.Live > 0 {
		room -= int(notesShare * float64(budget))
	}
	for _, item := range b.items {
		if !item.barred {
			room -= min(text.Units(item.Text), budget/20)
		}
	}
	var statements []*statement
	entry := 0
	for _, a := range anchors {
		for i, e := range a.Entries {
			entry++
			switch {
			case a.Abandoned:
			case a.Refused(i):
				line := "Ruled out, a plan that the user refused: " + text.Clip(prose.Plain(strings.TrimLeft(e.Text, "# ")), maxAside)
				room -= text.Units(line)
				b.offer(&Item{Key: ident.Of(line), Text: line, Rank: urgent - 1, Why: "it was refused", section: notes, order: int64(entry)})
			case e.Role == vault.RoleMark && b.saysOutdated(e.Text):
			case e.Role == vault.RoleMark:
				line := "Marked: " + text.Clip(text.Line(e.Text), maxReason)
				room -= text.Units(line)
				b.offer(&Item{Key: a.ID, Text: line, Rank: 3 * urgent, Why: "it was marked", section: notes, order: int64(entry)})
			case e.Spoken() && (e.Role != vault.RoleBrief || a.Agent != "") && !a.Mark && a.Source == vault.FromLive:
				statements = append(statements, weigh(e, entry, len(statements) == 0)...)
			}
		}
	}
	for _, s := range statements {
		// Of two that argue alike, the later is likelier to stand.
		s.score *= 0.85 + 0.15*float64(s.entry)/float64(entry)
		if b.saysOutdated(s.Text) {
			s.score = 0
		}
	}
	own := ""
	for _, run := range runs(fit(statements, max(room, budget/2))) {
		line := speakerLabel(run[0].role) + " " + joined(run)
		if run[0].ruledOut() {
			line = "Ruled out: " + joined(run)
		}
		own += line
		b.offer(&Item{Key: ident.Of(line), Text: line, Rank: urgent - 1, Why: "it was said in this session", section: notes, order: int64(run[0].entry)})
	}
	b.offerOthers(text.Letters(own))
	return b.finish(compactIntro, budget, len(b.items))
}

// besidesOwnOutdated keeps the session's own outdated notes from being only
// counted, since their lines stand in for words that are not restored.
func (b *Builder) besidesOwnOutdated(told func(key string) int) func(key string) int {
	own := map[string]bool{}
	for _, w := range b.outdated {
		own[outdatedKey(w.note)] = w.note.Session == b.Session
	}
	return func(key string) int {
		if own[key] {
			return 0
		}
		return told(key)
	}
}

// offerOthers adds known conclusions after the session's own words.
func (b *Builder) offerOthers(restored string) {
	before := len(b.items)
	b.offerFront(startNotes / 2)
	for _, item := range b.items[before:] {
		if c := b.Catalog.Get(item.ID); c != nil && item.section == notes {
			if item.section = closing; c.Session == b.Session && (c.Origin == vault.ByRules || slices.Contains(c.Tags, vault.MarkTag)) || strings.Contains(restored, text.Letters(c.Claim)) {
				item.bar("the session's own words say it")
			}
		}
	}
}

// weigh scores the sentences of one entry. Whatever the user said counts, since
// it is instruction; the agent's words count as far as they argue.
func weigh(e vault.Entry, entry int, first bool) (statements []*statement) {
	sentences := prose.Sentences(e.Text)
	// A short instruction with code in it is of no use without the code.
	if e.Role == vault.RoleUser && len(e.Text) <= instructionLength/2 && strings.Contains(e.Text, "```") {
		cues, _ := prose.Weigh(e.Text)
		sentences = []prose.Sentence{{Text: e.Text, Cues: cues, Words: len(strings.Fields(e.Text))}}
	}
	for i, s := range sentences {
		// What only leads up to code or a list says nothing without it.
		if strings.HasSuffix(s.Text, ":") && s.Words < 10 {
			s.Cues |= prose.Narrates
		}
		score := s.Cues.Weight() + prose.CuesIn(s.Heading).Weight()/3
		if i > 0 && sentences[i-1].Paragraph == s.Paragraph {
			score += max(0, sentences[i-1].Cues.Weight()) / 4
		}
		// A name makes a statement usable, and a writer stresses what matters.
		if prose.Names(s.Text) {
			score += 0.5
		}
		if strings.Contains(s.Text[min(2, len(s.Text)):], " **") {
			score += 0.75
		}
		switch {
		case (e.Role == vault.RoleUser || e.Role == vault.RoleBrief) && i < 4 && first:
			score = max(score, 0) + 3
		case e.Role == vault.RoleUser && i < 4 && (s.Words >= 4 || s.Words > 1 && s.Cues.Has(prose.Negates|prose.Prescribes)):
			score += 1.25
		case s.Words < 6:
			score /= 3
		case !s.Cues.Has(prose.Narrates|prose.Asks) && s.Words >= 8:
			// A plain statement is still better than room left empty.
			score = max(score, leastScore)
		}
		statements = append(statements, &statement{Sentence: s, entry: entry, role: e.Role, score: score * corpus.Trust(e.Role), limit: statementLength})
	}
	return statements
}

// fit chooses the statements that are worth most for their length, and returns
// them in their order.
func fit(statements []*statement, room int) (chosen []*statement) {
	cost := func(s *statement) int { return min(len(s.Text), s.limit) + len("Thinking: ") }
	var taken []*statement
	density := func(s *statement) float64 { return s.score / float64(cost(s)+200) }
	for _, s := range slices.SortedStableFunc(slices.Values(statements), func(a, b *statement) int { return cmp.Compare(density(b), density(a)) }) {
		if room < 40 || s.score < leastScore {
			break
		}
		s.subject = terms.SetOf(s.Text)
		if size := text.Units(s.words()) + len("Agent: \n"); size <= room && !slices.ContainsFunc(taken, s.repeats) {
			s.chosen, room, taken = true, room-size, append(taken, s)
		}
	}
	for i, s := range statements {
		if s.follows = i > 0 && statements[i-1].chosen; s.chosen {
			chosen = append(chosen, s)
		}
		if more := min(text.Units(s.Text), instructionLength) - s.limit; s.chosen && s.role == vault.RoleUser && more > 0 && more <= room {
			s.limit, room = instructionLength, room-more
		}
	}
	return chosen
}

// repeats is true if s adds nothing to other. A later word with another value
// or another choice is a correction, however alike they read.
func (s *statement) repeats(other *statement) bool {
	limit := redundant
	// What the user said or approved gives way only to the very same.
	if s.role == vault.RoleUser || s.role == vault.RolePlan {
		limit = 2 * redundant
	}
	return s.subject.Likeness(other.subject) > limit && (s.entry <= other.entry || !prose.Reverses(s.Text, other.Text))
}

// runs groups statements by entry. One that rules something out stands alone.
func runs(statements []*statement) (all [][]*statement) {
	for i, s := range statements {
		if i == 0 || s.entry != statements[i-1].entry || s.ruledOut() || statements[i-1].ruledOut() {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], s)
	}
	return all
}

func joined(run []*statement) string {
	line := run[0].words()
	for _, s := range run[1:] {
		if !s.follows {
			line += " …"
		}
		line += " " + s.words()
	}
	return line
}

func speakerLabel(role vault.Role) string {
	switch role {
	case vault.RoleUser, vault.RoleThinking, vault.RolePlan:
		return fmt.Sprintf("%s%s:", strings.ToUpper(string(role[:1])), role[1:])
	}
	return "Agent:"
}
