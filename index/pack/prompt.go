package pack

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"kedge/index/corpus"
	"kedge/index/internal/gate"
	"kedge/internal/lazy"
	"kedge/internal/terms"
	"kedge/internal/text"
)

// Floor is the least strength of a match that is worth a session's attention.
type Floor float64

// The floors. A first prompt sets the task; later ones mostly steer it.
const (
	FirstPrompt Floor = 0.62
	LaterPrompt Floor = 0.9
)

const (
	promptHits  = 8
	promptNotes = 6
	// promptPassages is how many of the best passages may start a quote.
	promptPassages = 4
	// passageFloor is how much higher a passage's floor is than a note's: nobody chose its words to last.
	passageFloor = 1.5
	// A match this far below the best one is on a matter nearby, or an echo of it.
	falloff = 0.8
	// passageFalloff is the same for a note beside the best passage, which has more words to match.
	passageFalloff = 0.6
)

// match is a hit that passed the gate.
type match struct {
	corpus.Hit
	strength float64
	why      string
}

// Prompt is the pack for some words. Passages of the builder's own session are
// left out from the time inContext on, since the model still has them.
func (b *Builder) Prompt(words string, floor Floor, hops int, inContext time.Time) Pack {
	if words == "" {
		b.offerLateNotes()
	}
	b.inContext = inContext
	ask := gate.Read(words)
	if ask.Direct {
		floor = min(floor, FirstPrompt)
	}
	findPassages := b.search(ask, corpus.Said)
	if b.Concurrent {
		go func() {
			// A panic comes again below, where the hook catches it.
			defer func() { _ = recover() }()
			findPassages()
		}()
	}
	notes := b.matches(ask, b.search(ask, corpus.Concluded)(), float64(floor))
	passages := b.matches(ask, findPassages(), float64(floor)*passageFloor)
	notes = b.besidePassages(notes, passages)
	roots := slices.Concat(b.byID(words), b.conceptsAsked(ask, float64(floor)))
	for _, m := range notes {
		roots = append(roots, root{m.Conclusion.ID, m.strength, m.why})
	}
	roots = append(roots, b.offerQuotes(ask, notes, passages)...)
	b.spread(roots, hops)
	// All that passed is on one subject, so it is told in the order in which it was said.
	for _, item := range b.items {
		item.order = item.created
	}
	return b.finish(laterIntro, b.Settings.Recall.PromptBudget, promptNotes)
}

// found is the outcome of a search.
type found struct {
	query *corpus.Query
	hits  []corpus.Hit
}

// search returns a function that runs a search at most once.
func (b *Builder) search(ask gate.Ask, tag string) func() found {
	return sync.OnceValue(func() found {
		query, hits := b.Finder.Find(ask.Words, tag, promptHits)
		hits = slices.DeleteFunc(hits, b.stillInContext)
		if tag == corpus.Said {
			hits = hits[:min(len(hits), promptPassages)]
		}
		return found{query, hits}
	})
}

// matches returns the hits that pass the gate, in the order of the search.
func (b *Builder) matches(ask gate.Ask, among found, floor float64) (passed []match) {
	best := 0.0
	var all []match
	for _, hit := range among.hits {
		verdict := ask.Weigh(gate.TextOf(hit), among.query.Share)
		all = append(all, match{hit, verdict.Strength, verdict.Explain(floor)})
		best = max(best, verdict.Strength)
	}
	for _, m := range all {
		switch {
		case m.strength < floor:
			b.passOver(m.Hit, m.why)
		case m.Conclusion != nil && m.strength < falloff*best:
			b.passOver(m.Hit, fmt.Sprintf("%s, but far below the best of %.2f", m.why, best))
		default:
			passed = append(passed, m)
		}
	}
	return passed
}

// besidePassages leaves out the notes that code drew and that match far less than a passage does.
func (b *Builder) besidePassages(notes, passages []match) []match {
	best := 0.0
	for _, m := range passages {
		best = max(best, m.strength)
	}
	return slices.DeleteFunc(notes, func(m match) bool {
		weak := m.strength < passageFalloff*best && !sumsUp(m.Conclusion)
		if weak {
			b.passOver(m.Hit, fmt.Sprintf("%s, but far below the best passage's %.2f", m.why, best))
		}
		return weak
	})
}

func (b *Builder) stillInContext(hit corpus.Hit) bool {
	if b.Session == "" {
		return false
	}
	if p := hit.Passage; p != nil {
		return p.Session == b.Session && !p.Time.Before(b.inContext)
	}
	return hit.Conclusion.Session == b.Session && !hit.Conclusion.Created.Before(b.inContext)
}

func (b *Builder) passOver(hit corpus.Hit, why string) {
	item := &Item{Why: why, barred: true}
	if c := hit.Conclusion; c != nil {
		item.Key = c.ID
		item.ID = c.ID
		item.Text = c.Claim
	} else {
		item.Key = hit.Passage.ID
		item.Text = text.Clip(text.Line(hit.Passage.Text()), maxAside)
	}
	b.passedOver = append(b.passedOver, item)
}

// conceptsAsked finds the concepts that an ask names and is about.
func (b *Builder) conceptsAsked(ask gate.Ask, floor float64) (roots []root) {
	asked := terms.SetOf(ask.Words)
	for _, concept := range b.Catalog.ConceptsIn(ask.Words) {
		if terms.SetOf(concept.Name).Within(asked) < 1 {
			continue
		}
		verdict := ask.Weigh(gate.Concept(concept.Name, concept.Definition), func(string) float64 { return 0 })
		why := "the words name " + concept.Name + ": " + verdict.Explain(floor)
		if verdict.Strength >= floor {
			roots = append(roots, root{concept.ID, hopCost * verdict.Strength, why})
		} else {
			b.passedOver = append(b.passedOver, &Item{Key: concept.ID, Text: conceptLine(concept), Why: why, barred: true})
		}
	}
	return roots
}

// byID finds the conclusions that some words call by their id in brackets.
func (b *Builder) byID(words string) (roots []root) {
	for _, id := range idPattern().FindAllStringSubmatch(words, perStep) {
		if c, err := b.Catalog.Resolve(id[1]); err == nil {
			roots = append(roots, root{c.ID, 3, "the words give its id"})
		}
	}
	return roots
}

var idPattern = lazy.Regexp(`\[([0-9A-Za-z]{4,12})\]`)
