package pack

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// urgent lifts what changed above any note.
	urgent = 100
	// hopCost is the share of relevance that survives one link.
	hopCost = 0.5
	// perStep bounds the links followed from one place, and the roots taken from one file.
	perStep  = 8
	halfLife = 180 * text.Day
)

// root is a conclusion or a concept from which links are followed.
type root struct {
	id        string
	relevance float64
	why       string
}

// spread offers the roots, and what lies within some hops of them.
func (b *Builder) spread(roots []root, hops int) {
	best := map[string]float64{}
	for hop := 0; hop <= hops; hop++ {
		var next []root
		for _, r := range roots {
			if best[r.id] >= r.relevance {
				continue
			}
			best[r.id] = r.relevance
			for _, c := range b.Catalog.Current(r.id) {
				b.Judge.Apply(c)
				why := r.why
				if c.ID != r.id {
					why += ", by way of [" + ident.Short(r.id) + "], which it supersedes"
				}
				b.offerConclusion(c, r.relevance, why, false)
				if hop < hops {
					next = append(next, b.linked(c, r.relevance*hopCost)...)
				}
			}
			if hop < hops {
				next = append(next, b.aroundConcept(r)...)
			}
		}
		roots = next
	}
}

func (b *Builder) linked(c *vault.Conclusion, relevance float64) (next []root) {
	if !c.Status.Live() {
		return nil
	}
	add := func(id, how string) { next = append(next, root{id, relevance, tag(c) + " " + how}) }
	for _, link := range c.Links {
		if link.Rel == vault.About {
			add(vault.ConceptID(link.To), "is about "+link.To)
		} else if link.Rel != vault.Supersedes {
			add(link.To, link.Rel+" it")
		}
	}
	for _, id := range c.RestsOn() {
		add(id, "rests on it")
	}
	for _, edge := range b.Catalog.Into(c.ID) {
		add(edge.From, "is what it "+strings.ReplaceAll(edge.Rel, "_", " "))
	}
	return next[:min(len(next), perStep)]
}

// aroundConcept offers a concept's definition. What is about it is as relevant
// as it is; concepts linked to it are a hop further.
func (b *Builder) aroundConcept(r root) (next []root) {
	edges := b.Catalog.Into(r.id)
	for _, edge := range edges[:min(len(edges), perStep)] {
		if edge.Rel == vault.About {
			if c := b.Judge.Get(edge.From); c != nil {
				b.offerConclusion(c, r.relevance, r.why+", and this is about it", false)
			}
		}
	}
	for _, concept := range b.Catalog.ConceptsAround(r.id) {
		for _, link := range concept.Links {
			why := fmt.Sprintf("%s %s %s", concept.Name, link.Rel, link.To)
			if to := vault.ConceptID(link.To); concept.ID == r.id {
				next = append(next, root{to, r.relevance * hopCost, why})
			} else if to == r.id {
				next = append(next, root{concept.ID, r.relevance * hopCost, why})
			}
		}
		if concept.ID == r.id && (concept.Definition != "" || len(concept.Links) > 0) {
			rank := r.relevance * hopCost
			item := b.offer(&Item{Key: concept.ID, Text: conceptLine(concept), Rank: rank, Why: r.why, section: notes})
			if concept.Origin != vault.ByPerson && concept.Scope != vault.Shared {
				b.barIfUnreviewed(item)
			}
		}
	}
	return next[:min(len(next), perStep)]
}

func conceptLine(c *vault.Concept) string {
	line := "concept " + c.Name
	if facts := vault.Distinct([]string{c.Type, c.Medallion, c.Status}); len(facts) > 0 {
		line += " (" + strings.Join(facts, ", ") + ")"
	}
	line += ":"
	if c.Definition != "" {
		line += " " + sentence(text.Clip(c.Definition, maxAside))
	}
	for _, link := range c.Links[:min(len(c.Links), maxAsides)] {
		line += " " + strings.ReplaceAll(link.Rel, "_", " ") + " " + link.To + "."
	}
	return line
}

func (b *Builder) barIfUnreviewed(item *Item) {
	if !b.Settings.Recall.Unreviewed {
		item.bar("nobody has kept it, and recall.unreviewed is false")
	}
}

// offerConclusion offers a judged conclusion as what it now is. A broken, outdated
// or contested claim is never offered as a plain note.
func (b *Builder) offerConclusion(c *vault.Conclusion, relevance float64, why string, brief bool) {
	rank := relevance * b.worth(c)
	findings := b.findings(c)
	for _, item := range findings {
		item.Rank += rank
		item.Why = why + "; " + item.Why
		b.offerOf(c, item)
	}
	contested := slices.ContainsFunc(findings, func(i *Item) bool { return strings.HasPrefix(i.Text, labelContested) })
	if !overtaken(c) && !contested || !c.Status.Live() {
		b.offerOf(c, &Item{
			Key: c.ID, Text: noteLine(c, b.Catalog.OpenQuestions(c), brief), Rank: rank, Why: why,
			section: notes, claim: c.Claim, created: c.Created.UnixMilli(), checked: slices.ContainsFunc(c.Premises, holds),
		})
	}
}

func (b *Builder) offerOf(c *vault.Conclusion, item *Item) {
	item.ID = c.ID
	item = b.offer(item)
	switch {
	case !c.Status.Live():
		item.bar("it is " + string(c.Status))
	case c.Status == vault.Unreviewed:
		b.barIfUnreviewed(item)
	}
}

// findings words what has changed about a conclusion. A key holds what was
// found, so that a second, different break is news again.
func (b *Builder) findings(c *vault.Conclusion) (items []*Item) {
	if !c.Status.Live() {
		return nil
	}
	add := func(key, line, why string, lift float64) {
		items = append(items, &Item{Key: key, Text: line, Why: why, Rank: urgent + lift, section: changed, checked: lift > 0})
	}
	if isOutdated(c) {
		b.outdated = append(b.outdated, wordingOf(c))
	}
	switch {
	case c.Origin == vault.ByTools:
		// A note drawn from tool calls is left out once it is broken or outdated, and not announced.
	case c.Verdict == vault.Broken:
		add(c.ID+"!"+ident.Of(failure(c.Premises)), brokenLine(c), "a premise is broken", 20)
	case isOutdated(c):
		add(outdatedKey(c), outdatedLine(c), "it is outdated", 15)
	}
	for _, rejected := range c.Rejected {
		if rejected.Reopened {
			key := c.ID + "!" + ident.Of(rejected.Option)
			add(key, reopenedLine(c, rejected), "a premise of the rejection is broken", 10)
		}
	}
	for _, id := range c.Contests {
		other := b.Judge.Get(id)
		if other == nil || overtaken(c) || overtaken(other) {
			continue
		}
		if other.Status == vault.Unreviewed && !b.Settings.Recall.Unreviewed {
			continue
		}
		older, newer := c, other
		if newer.Created.Before(older.Created.Time) {
			older, newer = newer, older
		}
		add(min(c.ID, id)+"!"+max(c.ID, id), contestedLine(older, newer), "it is contested", 0)
	}
	return items
}

// worth weighs a conclusion apart from the task: by review, verdict, how much
// rests on it, and age.
func (b *Builder) worth(c *vault.Conclusion) float64 {
	worth := 1 + 0.15*math.Log2(float64(1+len(b.Catalog.Into(c.ID))+len(c.Rejected)))
	scale := func(applies bool, by float64) {
		if applies {
			worth *= by
		}
	}
	scale(c.Status == vault.Kept, 2)
	scale(c.Verdict == vault.Holds, 1.15)
	scale(c.Basis == vault.Stated, 1.15)
	scale(c.Basis == vault.Suspected, 0.7)
	scale(c.Origin == vault.ByRules, 0.8)
	age := max(0, time.Since(c.Created.Time))
	return worth * (0.7 + 0.3*math.Exp2(-float64(age)/float64(halfLife)))
}
