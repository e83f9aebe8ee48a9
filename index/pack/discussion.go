package pack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"kedge/index/corpus"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// A matter is settled within this many passages of being raised, or not at all.
	discussionLength = 12
	quoteLength      = 1700
	maxAmendments    = 3
)

// discussion is the passages of one session from where a matter came up to where
// it ended. What a search matches is mostly the problem; the answer comes after.
type discussion []*corpus.Passage

func (d discussion) last() *corpus.Passage { return d[len(d)-1] }

func (d discussion) restated() bool {
	return d.last().Cues.Has(prose.Settles|prose.Amends) && !d.last().Cues.Has(prose.Revises)
}

func (d discussion) text() (all string) {
	for _, p := range d {
		all += p.Text() + "\n"
	}
	return all
}

// discussionFrom follows a session from a moment to the last closing word on the same subject.
func (b *Builder) discussionFrom(session string, from time.Time, id string) discussion {
	var later []*corpus.Passage
	for _, tag := range corpus.Spans(session, from) {
		later = append(later, b.Finder.Tagged(tag, 200)...)
	}
	slices.SortFunc(later, func(a, b *corpus.Passage) int {
		return cmp.Or(a.Time.Compare(b.Time), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
	})
	start := slices.IndexFunc(later, func(p *corpus.Passage) bool { return p.ID == id || id == "" && !p.Time.Before(from) })
	if start < 0 {
		return nil
	}
	later = later[start:min(len(later), start+discussionLength)]
	d, end, subject := discussion{later[0]}, 1, prose.Subject(later[0].Text())
	// What is revised is the last thing that the user gave a value for.
	latestValue := true
	for i, p := range later[1:] {
		own, said := prose.Subject(p.Text()), userWords(p)
		cues, _ := prose.Weigh(said)
		answers := cues.Has(prose.Assents) && d.last() == later[i]
		related := own.Shared(subject) >= 2 || answers || cues.Has(prose.Revises) && (latestValue || own.Shared(subject) > 0)
		if !related && len(own) > 8 {
			break
		} else if !related {
			latestValue = latestValue && prose.Values(said) == nil
			continue
		}
		// A bare "agreed" closes nothing new, and the user can always have another word.
		insists := p.Parts[0].Role == vault.RoleUser && p.Weight >= 2 && own.Within(subject) >= 0.25
		d, latestValue = append(d, p), true
		if maps.Copy(subject, own); (p.Cues.Has(prose.Closes) || insists) && len(own) > 8 || laysDown(p) || answers && end < len(d)-1 {
			end = len(d)
		}
	}
	return d[:end]
}

func userWords(p *corpus.Passage) (words string) {
	for _, part := range p.Parts {
		if part.Role == vault.RoleUser {
			words += part.Text + "\n"
		}
	}
	return words
}

// laysDown is true where the user gives a rule or revises one, or gives a value that the agent says back.
func laysDown(p *corpus.Passage) bool {
	_, reply, _ := strings.Cut(p.Text(), "\nassistant: ")
	said, saidBack := userWords(p), prose.Values(reply)
	return slices.ContainsFunc(prose.Sentences(said), func(s prose.Sentence) bool {
		echoed := slices.ContainsFunc(prose.Values(s.Text), func(value string) bool {
			return strings.Contains(s.Text, value) && slices.Contains(saidBack, value)
		})
		return !s.Cues.Has(prose.Asks) && (s.Cues.Has(prose.Revises) || len(said) < quoteLength/4 && (echoed || s.Cues.Has(prose.Prescribes)))
	})
}

// amended returns the discussion in a later session that changed how d ended, or nil.
func (b *Builder) amended(d discussion) discussion {
	query, hits := b.Finder.Find(d.text(), corpus.Amending, maxAmendments)
	for _, hit := range hits {
		p := hit.Passage
		if p.Session != d[0].Session && p.Time.After(d.last().Time) && query.Strength(hit.Matched) >= float64(FirstPrompt) {
			return b.discussionFrom(p.Session, p.Time, p.ID)
		}
	}
	return nil
}

// conclusionsFrom returns the conclusions, judged, that were drawn from a discussion.
func (b *Builder) conclusionsFrom(d discussion) (found []*vault.Conclusion) {
	var ids []string
	for _, p := range d {
		for _, record := range p.Records() {
			ids = append(ids, b.Catalog.Quoting(record)...)
		}
	}
	said := text.Letters(d.text())
	for _, id := range vault.Distinct(ids) {
		c := b.Judge.Get(id)
		if c == nil || len(c.Evidence) == 0 {
			continue
		}
		if strings.Contains(said, text.Letters(c.Evidence[0].Quote)) || isOutdated(c) && wordingOf(c).in(said) {
			found = append(found, c)
		}
	}
	return found
}

// byRulesAlone is true for a conclusion that is one sentence picked out by its
// wording. What was said around it may be needed as well.
func byRulesAlone(c *vault.Conclusion) bool {
	return c.Origin == vault.ByRules && c.Status == vault.Unreviewed && !overtaken(c) && !c.Contested
}

// offerDiscussion quotes how a matter ended, the later statement winning, and
// returns the conclusions that speak for it.
func (b *Builder) offerDiscussion(d discussion, asked terms.Set, relevance float64, why string) (roots []root) {
	for range maxAmendments {
		later := b.amended(d)
		if later == nil {
			break
		}
		for _, c := range b.conclusionsFrom(d) {
			if byRulesAlone(c) {
				b.offer(&Item{Key: c.ID, ID: c.ID, Text: c.Claim, Why: why}).bar("a later session amended it")
			}
		}
		d, why = later, why+"; this later statement amends what matched"
	}
	drawn := b.conclusionsFrom(d)
	closing := d.closing(asked, int(quoteLength*relevance*relevance))
	line, quoted := quoteLine(d.last().Time, closing), ""
	for _, s := range closing {
		quoted += text.Letters(s.Text)
	}
	item := b.offer(&Item{Key: d.last().ID, Text: line, Rank: relevance, Why: why, section: quotes, order: d.last().Time.Unix()})
	if b.barIfUnreviewed(item); len(closing) == 0 {
		item.bar("it settles nothing")
	}
	for _, c := range drawn {
		if isOutdated(c) {
			item.bar("a conclusion that was drawn from it is outdated")
		} else if !byRulesAlone(c) && strings.Contains(text.Letters(d.last().Text()), text.Letters(c.Evidence[0].Quote)) {
			item.bar("a conclusion covers it")
		}
	}
	for _, c := range drawn {
		// The quote is the fuller account of a sentence that rules picked, unless that has checks to report.
		// It is not for a terse reply, which only the note resolves.
		claim := prose.AsFirstSaid(c.Claim)
		picked := byRulesAlone(c) && strings.Contains(text.Letters(c.Evidence[0].Quote), text.Letters(claim))
		if picked && !item.barred && c.Verdict != vault.Holds && (len(d) > 1 || strings.Contains(quoted, text.Letters(c.Claim))) {
			b.offer(&Item{Key: c.ID, ID: c.ID, Text: c.Claim, Why: why}).bar("the quote says how that discussion ended")
		} else {
			roots = append(roots, root{c.ID, relevance, why + ", in a passage that it quotes"})
		}
	}
	return roots
}

// closing picks the sentences that say how a discussion ended: its last passage,
// and what the user laid down or accepted before. Where the last restates the whole, only
// their reasons are added, since the rest may have been overruled.
func (d discussion) closing(asked terms.Set, room int) []*statement {
	var candidates []*statement
	entry, substance := 0, false
	for i, p := range d {
		accepted, laidDown := false, laysDown(p)
		if i+1 < len(d) && !d.restated() {
			cues, _ := prose.Weigh(userWords(d[i+1]))
			accepted = cues.Has(prose.Assents)
		}
		for _, part := range p.Parts {
			entry++
			closed := false
			for _, s := range prose.Sentences(part.Text) {
				closed = closed || s.Cues.Has(prose.Closes)
				score := (s.Cues.Weight() + float64(prose.Subject(s.Text).Shared(asked))/2) * corpus.Trust(part.Role)
				switch {
				case part.Role == vault.RoleTool || s.Words < 3 || s.Cues.Has(prose.Asks) || s.Cues.Has(prose.Narrates) && !closed:
					continue
				case p == d.last() && closed:
					score += 10
				case p != d.last() && part.Role != vault.RoleUser && !d.restated() && (accepted || closed):
					score += 2
				case p != d.last() && (part.Role != vault.RoleUser || s.Cues.Weight() < 0.5 && !laidDown || d.restated() && !s.Cues.Has(prose.Explains)):
					continue
				case part.Role == vault.RoleUser:
					score++
				}
				substance = substance || accepted || p == d.last() && (s.Cues.Weight() >= 1 || laidDown)
				candidates = append(candidates, &statement{Sentence: s, entry: entry, role: part.Role, score: score, limit: quoteLength / 3})
			}
		}
	}
	if !substance {
		return nil
	}
	return fit(candidates, room)
}

func quoteLine(when time.Time, statements []*statement) string {
	line := "Said on " + text.ShortDate(when) + " (unreviewed; later words override earlier):"
	for _, run := range runs(statements) {
		line += fmt.Sprintf(` %s "%s"`, speakerLabel(run[0].role), joined(run))
	}
	return line
}
