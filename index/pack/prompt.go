package pack

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/index/corpus"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

// Floor is the least corpus.Query.Strength that is worth a session's attention.
type Floor float64

// The floors. A first prompt sets the task; later ones mostly steer it.
const (
	FirstPrompt Floor = 0.62
	LaterPrompt Floor = 0.9
)

const (
	promptHits  = 16
	promptNotes = 6
	// threads is how many sessions one prompt may quote from.
	threads = 3
	// A hit this far below the best one is an echo of it, or chance.
	falloff = 0.62
)

// Prompt is the pack for some words. Passages of the builder's own session are
// left out from the time inContext on, since the model still has them.
func (b *Builder) Prompt(words string, floor Floor, hops int, inContext time.Time) Pack {
	query, hits := b.Finder.Find(words, "", promptHits)
	asked := terms.SetOf(words)
	hits = slices.DeleteFunc(hits, func(h corpus.Hit) bool {
		if h.Passage == nil {
			return b.Session != "" && h.Conclusion.Session == b.Session && !h.Conclusion.Created.Before(inContext)
		}
		return h.Passage.Source != "" || h.Passage.Session == b.Session && !h.Passage.Time.Before(inContext)
	})
	roots, quoted := b.named(words, asked), map[string]bool{}
	follow := func(session string, from time.Time, id string, relevance float64, why string) {
		if !quoted[session] && len(quoted) < threads {
			if d := b.discussionFrom(session, from, id); d != nil {
				quoted[session], roots = true, append(roots, b.offerDiscussion(d, asked, relevance, why)...)
			}
		}
	}
	for _, hit := range hits {
		strength, relevance := query.Strength(hit.Matched), hit.Score/hits[0].Score
		why := fmt.Sprintf("it matches the words with strength %.2f", strength)
		strong := strength >= float64(floor) && relevance >= falloff && strength >= falloff*query.Strength(hits[0].Matched)
		switch c, p := hit.Conclusion, hit.Passage; {
		case c != nil && proposesLoser(asked, c):
			roots = append(roots, root{c.ID, 2, "the words name an option that it rejected"})
		case c != nil && strong:
			if roots = append(roots, root{c.ID, relevance, why}); byRulesAlone(b.Judge.Apply(c)) {
				follow(c.Session, c.Created.Time, "", relevance, why)
			}
		case c != nil:
			b.passOver(&Item{Key: c.ID, ID: c.ID, Text: c.Claim, Why: why}, floor)
		case strong:
			follow(p.Session, p.Time, p.ID, relevance, why)
		default:
			b.passOver(&Item{Key: p.ID, Text: text.Clip(text.Line(p.Text()), maxAside), Why: why}, floor)
		}
	}
	b.spread(roots, hops)
	b.barOutdatedQuotes()
	pack := b.finish(laterIntro, b.Settings.Recall.PromptBudget, promptNotes)
	pack.Items = append(pack.Items, slices.DeleteFunc(b.passedOver, func(item *Item) bool { return b.byKey[item.Key] != nil })...)
	return pack
}

func (b *Builder) passOver(item *Item, floor Floor) {
	item.bar(fmt.Sprintf("that is under the floor of %.2f, or far below the best hit", floor))
	b.passedOver = append(b.passedOver, item)
}

// named finds the conclusions and concepts that the words call by id or by name.
func (b *Builder) named(words string, asked terms.Set) (roots []root) {
	for _, concept := range b.Catalog.Concepts() {
		if name := terms.SetOf(concept.Name); len(name) > 0 && name.Within(asked) == 1 {
			roots = append(roots, root{concept.ID, 0.8, "the words name " + concept.Name})
		}
	}
	for _, after := range strings.Split(words, "[")[1:] {
		if prefix, _, _ := strings.Cut(after, "]"); len(prefix) >= 4 && len(prefix) <= 12 && len(roots) < perStep {
			if c, err := b.Catalog.Resolve(prefix); err == nil {
				roots = append(roots, root{c.ID, 2, "the words name it"})
			}
		}
	}
	return roots
}

// proposesLoser reports whether the words name an option that c turned down.
func proposesLoser(asked terms.Set, c *vault.Conclusion) bool {
	claim, _ := prose.Reason(c.Claim)
	return slices.ContainsFunc(c.Rejected, func(r vault.Rejected) bool {
		option := prose.Subject(r.Option)
		shared := option.Shared(asked)
		if shared >= 2 {
			return option.Within(asked) >= 0.6
		}
		// One word does if it is a name, or if the claim's subject is named too.
		named := slices.ContainsFunc(strings.Fields(r.Option), func(word string) bool {
			return word != strings.ToLower(word) && terms.SetOf(word).Within(asked) == 1 && (len(option) == 1 || !strings.HasPrefix(r.Option, word))
		})
		return named || len(option) == 1 && shared == 1 && prose.Subject(claim, c.Why).Shared(asked) >= 2
	})
}
