package pack

import (
	"cmp"
	"slices"
	"strings"

	"kedge/index/corpus"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	ruledOutLabel   = "Ruled out:"
	statementLength = 280
	// Restoring a sentence this like one already restored adds nothing.
	redundant  = 0.45
	leastScore = 0.4
	// Only this many of the best statements are tried, which bounds the comparisons.
	maxCandidates = 600
)

// statement is a sentence of a session, and how much it is worth restoring.
type statement struct {
	prose.Sentence
	// entry is its entry's place in the session, and place its own in the entry.
	entry, place int
	role         vault.Role
	score        float64
	// limit is the most characters of it that are shown.
	limit   int
	subject terms.Set
	// ruledOut is true when it does nothing but turn something down.
	ruledOut bool
}

func (s *statement) words() string { return text.Clip(prose.Plain(s.Text), s.limit) }

func (s *statement) cost() int {
	if s.ruledOut {
		return lineCost(ruledOutLabel + " " + s.words())
	}
	return lineCost(speakerLabel(s.role) + " " + s.words())
}

func byPlace(a, b *statement) int { return cmp.Or(a.entry-b.entry, a.place-b.place) }

// weigh scores the sentences of one of an agent's entries by how much they argue.
func weigh(e vault.Entry, entry int) (statements []*statement) {
	sentences := prose.Sentences(e.Text)
	for i := 0; i < len(sentences); i++ {
		s := &statement{Sentence: sentences[i], entry: entry, place: i, role: e.Role, limit: statementLength}
		s.score = scoreOf(sentences, i) * corpus.Trust(e.Role)
		statements = append(statements, s)
		if !s.Cues.Has(prose.Rejects) || !prose.RulesOut(s.Text) {
			continue
		}
		s.ruledOut = true
		s.limit = 2 * statementLength
		s.score = max(s.score, leastScore)
		// "That won't work" needs the sentence before it, and a bare verdict the reason after it.
		pointsBack := text.HasAnyPrefix(s.Text, "That ", "This ", "It ", "But ", "So ")
		if pointsBack && adjoins(sentences, i-1) && !statements[max(0, len(statements)-2)].ruledOut {
			s.Text = sentences[i-1].Text + " " + s.Text
			statements = slices.Delete(statements, len(statements)-2, len(statements)-1)
		}
		if !s.Cues.Has(prose.Explains) && adjoins(sentences, i) && givesReason(sentences[i+1]) {
			i++
			s.Text += " " + sentences[i].Text
		}
	}
	return statements
}

// adjoins reports whether sentence i and the next are in one paragraph.
func adjoins(sentences []prose.Sentence, i int) bool {
	return i >= 0 && i+1 < len(sentences) && sentences[i].Paragraph == sentences[i+1].Paragraph
}

// givesReason is false for a sentence that moves on from what was ruled out.
func givesReason(s prose.Sentence) bool {
	return !s.Cues.Has(prose.Narrates|prose.Asks|prose.Decides|prose.Settles) && !prose.RulesOut(s.Text)
}

func scoreOf(sentences []prose.Sentence, i int) float64 {
	s := sentences[i]
	// What only leads up to code or a list says nothing without it.
	if strings.HasSuffix(s.Text, ":") && s.Words < 10 {
		s.Cues |= prose.Narrates
	}
	score := s.Cues.Weight()
	if s.Heading != "" {
		score += prose.CuesIn(s.Heading).Weight() / 3
	}
	if adjoins(sentences, i-1) {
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
	case s.Words < 6:
		return score / 3
	case !s.Cues.Has(prose.Narrates|prose.Asks) && s.Words >= 8:
		// A plain statement is still better than room left empty.
		return max(score, leastScore)
	}
	return score
}

// fitBeside chooses the statements that are worth most for their length, and add to those already taken.
func fitBeside(taken, statements []*statement, room int) []*statement {
	density := func(s *statement) float64 { return s.score / float64(min(len(s.Text), s.limit)+210) }
	slices.SortFunc(statements, func(a, b *statement) int {
		return cmp.Or(cmp.Compare(density(b), density(a)), byPlace(a, b))
	})
	all := slices.Clone(taken)
	for _, s := range statements[:min(len(statements), maxCandidates)] {
		if s.cost() > room {
			continue
		}
		s.subject = terms.SetOf(s.Text)
		if !slices.ContainsFunc(all, s.repeats) {
			room -= s.cost()
			all = append(all, s)
		}
	}
	return all[len(taken):]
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
		if i == 0 || s.entry != statements[i-1].entry || s.ruledOut || statements[i-1].ruledOut {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], s)
	}
	return all
}

func joined(run []*statement) string {
	line := run[0].words()
	for i, s := range run[1:] {
		if s.place != run[i].place+1 {
			line += " …"
		}
		line += " " + s.words()
	}
	return line
}
