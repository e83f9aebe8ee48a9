package thread

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"kedge/index/corpus"
	"kedge/index/internal/gate"
	"kedge/internal/failure"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	sentenceLength = 560
	// openingSentences is how much of what led to a matched passage is quoted with it.
	openingSentences = 2
)

// Run is some sentences of one message.
type Run struct {
	Role vault.Role
	Text string
}

// sentence is a candidate for a quote.
type sentence struct {
	prose.Sentence
	role   vault.Role
	record string
	// nth is its place in its message.
	nth     int
	matched bool
	// replies is true for the first words that a person said to a question.
	replies bool
	score   float64
	chosen  bool
}

func (s *sentence) words() string { return text.Clip(prose.Plain(s.Text), sentenceLength) }

// tells is false for a question, a guess, a report of trouble, or words that only set a task.
func (s *sentence) tells() bool {
	if s.role == vault.RoleUser {
		return s.Cues.Weight() >= 1 && !s.Cues.Has(prose.Hedges) && !failure.IsError(s.Text)
	}
	return s.role != vault.RoleTool && !s.Cues.Has(prose.Asks)
}

// Quote returns the sentences that say most about some words, in order and in about so many characters.
// It returns none if they would tell nothing.
// goesOn is true if they include something that the person said after the first exchange.
func (t *Thread) Quote(asked string, room int) (runs []Run, goesOn bool) {
	all := t.candidates(gate.Telling(asked))
	best := slices.SortedStableFunc(slices.Values(all), func(a, b *sentence) int { return cmp.Compare(b.score, a.score) })
	said := map[string]bool{}
	tells := false
	for _, s := range best {
		size := text.Units(s.words()) + len(` Agent: ""`)
		if s.score <= 0 || size > room || said[text.Letters(s.Text)] {
			continue
		}
		s.chosen = true
		room -= size
		said[text.Letters(s.Text)] = true
		tells = tells || s.tells()
	}
	if !tells {
		return nil, false
	}
	var last *sentence
	for _, s := range all {
		if !s.chosen {
			continue
		}
		switch {
		case last == nil || s.record != last.record || s.role != last.role:
			goesOn = goesOn || last != nil && s.role == vault.RoleUser
			runs = append(runs, Run{s.role, s.words()})
		case s.nth == last.nth+1:
			runs[len(runs)-1].Text += " " + s.words()
		default:
			runs[len(runs)-1].Text += " … " + s.words()
		}
		last = s
	}
	return runs, goesOn
}

// candidates scores every sentence. One that is not to be quoted has no score above 0.
func (t *Thread) candidates(asked terms.Set) (all []*sentence) {
	subject := maps.Clone(asked)
	var lastWord []*sentence
	for i, e := range t.Exchanges {
		sentences := t.sentencesOf(e)
		next := ""
		if i+1 < len(t.Exchanges) {
			next = t.Exchanges[i+1].words(vault.RoleUser)
		}
		record, _ := e.answer()
		var answer []*sentence
		// The agent's answer matters in the matched exchange, and after words that are quoted.
		heeded := i == 0
		for _, s := range sentences {
			own := gate.Telling(s.Text)
			bears := float64(min(own.Shared(asked), 3))
			worth := (bears + s.Cues.Weight()) / 2
			switch {
			case s.role == vault.RoleUser && i == 0:
				s.score = scoreOpening(s, bears)
			case s.role == vault.RoleUser:
				s.replies = s.nth < openingSentences && t.Exchanges[i-1].endsInQuestion()
				s.score = scoreFollowUp(s, own.Shared(subject) > 0, bears)
				heeded = heeded || s.score > 0
			case s.role == vault.RoleTool && s.matched:
				s.score = bears
			case s.role == vault.RoleTool || objects(next) || s.Cues.Has(prose.Narrates) && s.Cues.Weight() < 0 && bears < 2:
				// It was overruled, or only tells of the work.
			case s.Cues.Has(prose.Asks):
				// A terse reply needs the question.
				if heeded && s.record == record && next != "" && len(next) <= terse {
					s.score = 2
				}
			case s.matched:
				s.score = 2.5 + worth
			case s.record == record && heeded && (own.Shared(subject) > 0 || s.Cues.Weight() >= 1 || len(sentences) <= 4):
				s.score = 1 + worth
				answer = append(answer, s)
			}
			s.score *= corpus.Trust(s.role)
			if s.matched || s.role == vault.RoleUser && s.score > 0 {
				maps.Copy(subject, own)
			}
		}
		if i > 0 && len(answer) > 0 {
			// Of the agent's later answers, the last is the one that stands.
			for _, s := range lastWord {
				s.score = 0
			}
			lastWord = answer
		}
		all = append(all, sentences...)
	}
	for _, s := range lastWord {
		s.score += 2
	}
	return all
}

// scoreOpening is for the words that started the matched exchange.
func scoreOpening(s *sentence, bears float64) float64 {
	switch {
	case prose.SmallTalk(s.Text):
		return 0
	case s.matched && (bears > 0 || s.nth < 2*openingSentences):
		return 2.5 + bears/2 + max(0, s.Cues.Weight())/2
	case s.nth < openingSentences && s.Words <= 40:
		return 2
	}
	return 0
}

// scoreFollowUp is for what the person said later. It counts if it is a statement on the same subject.
func scoreFollowUp(s *sentence, onSubject bool, bears float64) float64 {
	argues := s.Cues.Weight()
	switch {
	case s.Cues.Has(prose.Revises):
		return 6
	case s.Cues.Has(prose.Asks) && !s.matched, failure.IsError(s.Text):
		return 0
	case s.Cues.Has(prose.Assents), s.nth == 0 && objects(s.Text):
		return 3
	case onSubject && (s.matched || argues > 0 || s.replies || s.Words <= 20 && prose.Values(s.Text) != nil), s.replies && s.Words <= 4:
		return 3 + bears/2 + max(0, argues)/2
	}
	return 0
}

func (t *Thread) sentencesOf(e Exchange) (all []*sentence) {
	counts := map[string]int{}
	for _, p := range e {
		for _, part := range p.Parts {
			for _, s := range prose.Sentences(part.Text) {
				// What only leads up to code or a table says nothing without it.
				if !strings.HasSuffix(s.Text, ":") || s.Words >= 8 {
					all = append(all, &sentence{
						Sentence: s, role: part.Role, record: part.Record, nth: counts[part.Record], matched: t.Matched[p.ID],
					})
				}
				counts[part.Record]++
			}
		}
	}
	return all
}
