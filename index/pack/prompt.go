package pack

import (
	"cmp"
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
	falloff     = 0.55
	quoteLength = 700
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
	for _, hit := range hits {
		strength, relevance := query.Strength(hit.Matched), hit.Score/hits[0].Score
		why := fmt.Sprintf("it matches the words with strength %.2f", strength)
		strong := strength >= float64(floor) && relevance >= falloff
		switch c := hit.Conclusion; {
		case c != nil && proposesLoser(asked, c):
			roots = append(roots, root{c.ID, 2, "the words name an option that it rejected"})
		case c != nil && strong:
			roots = append(roots, root{c.ID, relevance, why})
		case c != nil:
			b.passOver(&Item{Key: c.ID, ID: c.ID, Text: c.Claim, Why: why}, floor)
		case !strong:
			b.passOver(&Item{Key: hit.Passage.ID, Text: text.Clip(text.Line(hit.Passage.Text()), maxAside), Why: why}, floor)
		case !quoted[hit.Passage.Session] && len(quoted) < threads:
			quoted[hit.Passage.Session] = true
			roots = append(roots, b.offerSettlement(hit.Passage, relevance, why)...)
		}
	}
	b.spread(roots, hops)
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

// offerSettlement quotes how the matter in a passage ended, and returns the
// conclusions that already say so.
func (b *Builder) offerSettlement(hit *corpus.Passage, relevance float64, why string) (roots []root) {
	settled := b.settlement(hit)
	if amended := b.amendment(hit, settled); amended != nil {
		settled, why = amended, why+"; this later statement amends what matched"
	}
	covered := false
	for _, record := range settled.Records() {
		for _, id := range b.Catalog.Quoting(record) {
			c := b.Judge.Get(id)
			if c == nil || !quotesFrom(c, settled) {
				continue
			}
			roots = append(roots, root{id, relevance, why + ", in a passage that it quotes"})
			// Rules take single sentences, so what stands around one may still matter.
			covered = covered || c.Origin != vault.ByRules || c.Status != vault.Unreviewed || c.Verdict == vault.Broken || c.Contested
		}
	}
	item := b.offer(&Item{Key: settled.ID, Text: b.quoteLine(settled), Rank: relevance * 0.7, Why: why, section: quotes, order: settled.Time.Unix()})
	b.barIfUnreviewed(item)
	switch {
	case covered:
		item.bar("a conclusion covers it")
	case settled.Weight < 1:
		item.bar("it settles nothing")
	case !strings.Contains(item.Text, `"`):
		item.bar("conclusions say all of it")
	}
	return roots
}

func quotesFrom(c *vault.Conclusion, p *corpus.Passage) bool {
	said := text.Letters(p.Text())
	return len(c.Evidence) > 0 && strings.Contains(said, text.Letters(c.Evidence[0].Quote))
}

// settlement returns the passage that closed the discussion that hit is part of:
// the last on the same subject in its session that settles something.
func (b *Builder) settlement(hit *corpus.Passage) *corpus.Passage {
	later := slices.DeleteFunc(b.Finder.Tagged(corpus.ArguedIn(hit.Session), 300), func(p *corpus.Passage) bool { return p.Time.Before(hit.Time) })
	slices.SortStableFunc(later, func(a, b *corpus.Passage) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	settled, subject := hit, prose.Subject(hit.Text())
	for _, p := range later[:min(len(later), perStep)] {
		own := prose.Subject(p.Text())
		if p.Cues.Has(prose.Settles|prose.Amends) && own.Within(subject) >= 0.1 || settled.Weight < p.Weight && own.Within(subject) >= 0.3 {
			settled = p
		}
	}
	return settled
}

// amendment looks in later sessions for a statement that changes a settled one.
func (b *Builder) amendment(hit, settled *corpus.Passage) (latest *corpus.Passage) {
	query, hits := b.Finder.Find(settled.Text(), corpus.Settling, maxAsides+1)
	for _, later := range hits {
		p := later.Passage
		if p.Session != hit.Session && p.Cues.Has(prose.Amends) && p.Time.After(settled.Time) && query.Strength(later.Matched) >= float64(LaterPrompt) &&
			(latest == nil || p.Time.After(latest.Time)) {
			latest = p
		}
	}
	if latest == nil {
		return nil
	}
	return b.settlement(latest)
}

// quoteLine gives the sentences of a passage that argue most, in order, without
// those that a conclusion already gives.
func (b *Builder) quoteLine(p *corpus.Passage) string {
	var candidates []*statement
	for n, part := range p.Parts {
		var taken string
		for _, id := range b.Catalog.Quoting(part.Record) {
			if c := b.Catalog.Get(id); c != nil {
				taken += text.Letters(c.Claim + c.Why)
			}
		}
		for _, s := range prose.Sentences(part.Text) {
			if s.Words > 3 && !s.Cues.Has(prose.Narrates|prose.Asks) && part.Role != vault.RoleTool && !strings.Contains(taken, text.Letters(s.Text)) {
				candidates = append(candidates, &statement{Sentence: s, entry: n, role: part.Role, score: s.Cues.Weight() * corpus.Trust(part.Role)})
			}
		}
	}
	line := "Said on " + text.ShortDate(p.Time) + ", unreviewed:"
	for _, run := range runs(fit(candidates, quoteLength)) {
		line += fmt.Sprintf(` %s "%s"`, speakerLabel(run[0].role), joined(run))
	}
	return line
}
