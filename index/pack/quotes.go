package pack

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"kedge/index/corpus"
	"kedge/index/internal/gate"
	"kedge/index/internal/thread"
	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	maxQuotes     = 2
	maxAmendments = 3
	quoteLength   = 1900
	// takenUpFloor is the least strength with which a later session is about how a quote ends.
	takenUpFloor = 1.5
	// spanPassages bounds how much of half an hour of a session is read.
	spanPassages = 300
)

// quote is a thread, and the best match that led to it.
type quote struct {
	*thread.Thread
	match
}

// offerQuotes quotes the exchanges behind some matches, and returns the conclusions that speak in place of a quote.
func (b *Builder) offerQuotes(ask gate.Ask, notes, passages []match) (roots []root) {
	var quotes []quote
	// A note that rules picked is one sentence, and the person may have gone on to change it.
	picked := slices.DeleteFunc(slices.Clone(notes), func(m match) bool { return !byRulesAlone(b.Judge.Apply(m.Conclusion)) })
	for _, m := range slices.Concat(passages, picked) {
		session, when, is := m.source()
		at := slices.IndexFunc(quotes, func(q quote) bool { return q.Has(is) })
		if at >= 0 && m.Passage != nil {
			quotes[at].Matched[m.Passage.ID] = true
		}
		if at >= 0 || len(quotes) == maxQuotes {
			continue
		}
		outdone := slices.ContainsFunc(notes, func(note match) bool { return note.strength >= m.strength })
		if m.Passage != nil && (outdone || len(quotes) > 0 && m.strength < falloff*quotes[0].strength) {
			b.passOver(m.Hit, m.why+", but another match is better")
			continue
		}
		if t := b.follow(session, when, is); t != nil {
			quotes = append(quotes, quote{t, m})
		}
	}
	if len(quotes) == 0 {
		return nil
	}
	quotes = merged(quotes)
	quotes = merged(append(b.withLaterWords(quotes[0]), quotes[1:]...))
	room := b.Settings.Recall.PromptBudget - len(opening+laterIntro+ending)
	for i, q := range quotes {
		// A quote leaves room for what comes after it.
		share := room
		if i < len(quotes)-1 || len(notes) > 0 {
			share = room * 3 / 5
		}
		used, instead := b.offerQuote(q, ask, notes, min(share, quoteLength))
		room -= used
		roots = append(roots, instead...)
	}
	return roots
}

// source says where a match was said.
func (m match) source() (session string, when time.Time, is func(*corpus.Passage) bool) {
	if p := m.Passage; p != nil {
		return p.Session, p.Time, func(other *corpus.Passage) bool { return other.ID == p.ID }
	}
	c := m.Conclusion
	return c.Session, c.Created.Time, func(p *corpus.Passage) bool { return slices.Contains(p.Records(), c.Evidence[0].Record) }
}

func (b *Builder) follow(session string, when time.Time, starts func(*corpus.Passage) bool) *thread.Thread {
	var passages []*corpus.Passage
	for _, tag := range corpus.Spans(session, when) {
		passages = append(passages, b.Finder.Tagged(tag, spanPassages)...)
	}
	return thread.Follow(passages, starts)
}

// merged joins a quote to one that starts earlier and runs through it.
func merged(quotes []quote) []quote {
	for i := 0; i < len(quotes); i++ {
		_, _, is := quotes[i].source()
		if at := slices.IndexFunc(quotes[i+1:], func(q quote) bool { return q.Has(is) }); at >= 0 {
			earlier := quotes[i+1+at]
			maps.Copy(earlier.Matched, quotes[i].Matched)
			quotes[i].Thread = earlier.Thread
			quotes = slices.Delete(quotes, i+1+at, i+2+at)
		}
	}
	return quotes
}

// takenUp returns the quote of a later session in which the person spoke of how a matter had ended, if there is one.
func (b *Builder) takenUp(q quote) (later quote, found bool) {
	passages := q.Passages()
	last := passages[len(passages)-1]
	lastWord := last.Parts[len(last.Parts)-1].Text
	ask := gate.Several(text.Clip(lastWord, maxReason), text.Clip(last.Text(), maxReason), text.Clip(passages[0].Text(), maxReason))
	query, hits := b.Finder.Find(ask.Words, corpus.Said, promptHits)
	// A later discussion is followed from its start.
	slices.SortStableFunc(hits, func(x, y corpus.Hit) int { return x.Passage.Time.Compare(y.Passage.Time) })
	for _, hit := range hits {
		p := hit.Passage
		if p.Session == last.Session || !p.Time.After(last.Time) || p.Parts[0].Role != vault.RoleUser || b.stillInContext(hit) {
			continue
		}
		if ask.Weigh(gate.TextOf(hit), query.Share).Strength < takenUpFloor {
			continue
		}
		m := match{hit, q.strength, q.why + "; a later session took that up"}
		if t := b.follow(m.source()); t != nil && t.Revises() {
			return quote{t, m}, true
		}
	}
	return later, false
}

// withLaterWords adds to the best quote what later sessions made of it. One that says that it amends
// the earlier takes its place.
func (b *Builder) withLaterWords(q quote) []quote {
	chain := []quote{q}
	for range maxAmendments {
		later, found := b.takenUp(chain[0])
		if !found {
			break
		}
		if later.Passage.Cues.Has(prose.Amends) {
			b.leaveOutAmended(chain)
			chain = nil
		}
		chain = append([]quote{later}, chain...)
	}
	return chain
}

func (b *Builder) leaveOutAmended(quotes []quote) {
	for _, q := range quotes {
		for _, c := range b.drawnFrom(q.Thread) {
			if byRulesAlone(c) {
				b.leaveOut(c, q.why, "a later session amended it")
			}
		}
	}
}

// offerQuote offers a quote or returns the notes that were drawn from it, and never both.
func (b *Builder) offerQuote(q quote, ask gate.Ask, passed []match, room int) (used int, instead []root) {
	runs, goesOn := q.Quote(ask.Words, room-len(quoteLine(time.Now(), nil)))
	passages := q.Passages()
	when := passages[len(passages)-1].Time
	item := &Item{Key: passages[0].ID, Text: quoteLine(when, runs), Rank: q.strength, Why: q.why, section: notes, created: when.UnixMilli()}
	if b.byKey[item.Key] != nil {
		return 0, nil
	}
	b.barIfUnreviewed(b.offer(item))
	if len(runs) == 0 {
		item.bar("it has no sentence worth quoting")
	}
	drawn := b.drawnFrom(q.Thread)
	for _, c := range drawn {
		didPass := slices.ContainsFunc(passed, func(m match) bool { return m.Conclusion.ID == c.ID })
		switch {
		case !c.Status.Live():
			item.bar("a note that was drawn from it is " + string(c.Status))
		case overtaken(c):
			item.bar("a note that was drawn from it no longer holds")
		case q.isSummedUpBy(c), didPass && (!byRulesAlone(c) || c.Verdict == vault.Holds || !goesOn || resolvesReply(c)):
			item.bar("a note covers it")
		}
	}
	if b.saysOutdated(item.Text) {
		item.bar("it says what an outdated note says")
	}
	shown := !item.barred || b.Shown[item.Key]
	for _, c := range drawn {
		switch {
		case shown:
			b.leaveOut(c, q.why, "the quote says it, and how that matter ended")
		case q.isSummedUpBy(c) || !c.Status.Live() || overtaken(c):
			instead = append(instead, root{c.ID, q.strength, "it quotes a passage that matches: " + q.why})
		}
	}
	if item.barred {
		return 0, instead
	}
	return text.Units(item.Text) + 1, nil
}

func (b *Builder) leaveOut(c *vault.Conclusion, why, reason string) {
	b.offer(&Item{Key: c.ID, ID: c.ID, Text: c.Claim, Why: why}).bar(reason)
}

// drawnFrom returns the conclusions, judged and retired ones too, that quote a thread.
func (b *Builder) drawnFrom(t *thread.Thread) (found []*vault.Conclusion) {
	seen := map[string]bool{}
	for _, p := range t.Passages() {
		for _, record := range p.Records() {
			for _, id := range b.Catalog.Quoting(record) {
				if seen[id] {
					continue
				}
				if c := b.Judge.Get(id); c != nil && quotes(c, p) {
					seen[id] = true
					found = append(found, c)
				}
			}
		}
	}
	return found
}

func quotes(c *vault.Conclusion, p *corpus.Passage) bool {
	said := text.Letters(p.Text())
	return slices.ContainsFunc(c.Evidence, func(e vault.Evidence) bool {
		// A quote may be cut short, or run on into the next passage.
		return slices.Contains(p.Records(), e.Record) && strings.Contains(said, text.Head(text.Letters(e.Quote), 60))
	})
}

// isSummedUpBy is also true for the lesson from a failure that is itself what matched.
func (q quote) isSummedUpBy(c *vault.Conclusion) bool {
	return sumsUp(c) || c.Origin == vault.ByTools && q.Passage != nil && quotes(c, q.Passage)
}

// sumsUp is true for a note that someone wrote or kept as the upshot of its exchange. One that code
// drew may be a side matter there, so it speaks for a passage only if it passes the gate itself.
func sumsUp(c *vault.Conclusion) bool {
	return c.Status != vault.Unreviewed || c.Origin != vault.ByRules && c.Origin != vault.ByTools || c.Contested
}

// byRulesAlone is true for a sound conclusion that nobody but the rules has looked at.
func byRulesAlone(c *vault.Conclusion) bool {
	return c.Origin == vault.ByRules && c.Status == vault.Unreviewed && len(c.Evidence) > 0 && !overtaken(c) && !c.Contested
}

// resolvesReply is true for a note that says more than its quote does, as it does of a bare "2".
func resolvesReply(c *vault.Conclusion) bool {
	return !strings.Contains(text.Letters(c.Evidence[0].Quote), text.Letters(prose.AsFirstSaid(c.Claim)))
}

func quoteLine(when time.Time, runs []thread.Run) string {
	line := "Said on " + text.ShortDate(when) + " (unreviewed; later words override earlier):"
	for _, run := range runs {
		line += fmt.Sprintf(` %s "%s"`, speakerLabel(run.Role), run.Text)
	}
	return line
}
