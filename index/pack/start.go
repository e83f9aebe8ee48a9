package pack

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/index/corpus"
	"kedge/index/internal/gate"
	"kedge/internal/ident"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	startIntro = "Notes from earlier work on this project" + wasChecked + ". " +
		"More: kedge show ID, kedge search WORDS. The mark skill records a new decision."
	laterIntro = "Notes from earlier work that bear on this" + wasChecked + ". More: kedge show ID."
	toolIntro  = "From earlier work on this project:"

	// announcements is how many sessions a break leads the pack of.
	announcements = 3

	maxFindings   = 200
	startNotes    = 12
	startRules    = 12
	recentNotes   = 6
	subagentNotes = 6
)

// How relevant each kind of note is at a start. The steps are wider than any note's worth can cross.
const (
	atHand       = 25
	standingRule = 6
)

// Start is the pack of a new session. changed lists the branch's changed files,
// and may be slow. told says how many other sessions have led with a finding.
func (b *Builder) Start(changed func() []string, told func(key string) int) Pack {
	b.offerFindings(told)
	for i, id := range b.Catalog.Routes() {
		if c := b.Judge.Get(id); c != nil && i < maxAsides {
			b.offerConclusion(c, 2, "it is a known route to a host", true)
		}
	}
	for i, id := range b.Catalog.Rules() {
		if c := b.Judge.Get(id); c != nil && i < startRules {
			b.offerConclusion(c, standingRule, "it is a standing rule", false)
		}
	}
	b.offerFront(startNotes)
	b.spread(b.workAtHand(changed()), 1)
	b.hush(told)
	b.offerInstructions(told)
	return b.finish(startIntro, b.Settings.Recall.StartBudget, maxFindings)
}

// workAtHand offers the handover, and finds the notes on it and on the branch: its name, commits and changed files.
func (b *Builder) workAtHand(changed []string) []root {
	branch, _ := b.Judge.Head()
	roots := b.onFiles(changed, atHand, "this branch changes ")
	var about []string
	if trunk, _ := b.Catalog.Project.Checkout.Trunk(); branch != trunk {
		about = append(about, path.Base(branch))
	}
	if b.Commits != nil {
		about = append(about, b.Commits()...)
	}
	for _, file := range changed[:min(len(changed), perStep)] {
		about = append(about, path.Base(path.Dir(file))+" "+strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	if h := b.Catalog.Project.LastHandover(branch); h != nil && b.stillApplies(h) {
		b.offerHandover(h, b.Settings.Recall.StartBudget)
		roots = append(roots, b.onFiles(h.Files, atHand/2, "the last session edited ")...)
		for _, part := range h.Parts() {
			about = append(about, part.Text.Steps()...)
		}
	}
	ask := gate.Several(about...)
	if b.Finder == nil || len(terms.Of(ask.Words)) == 0 {
		return roots
	}
	for _, m := range b.matches(ask, b.search(ask, corpus.Concluded)(), float64(FirstPrompt)) {
		roots = append(roots, root{m.Conclusion.ID, atHand * min(m.strength, 1.2), "it is about the work at hand: " + m.why})
	}
	return roots
}

// Late offers, to the pack that is made next, what a session left that was still
// being distilled when this one started, as it is after the context is cleared.
// Its notes come only with a prompt that names no subject. Any other finds them, if it is about them.
func (b *Builder) Late(session string) {
	b.late = append(b.late, session)
	if h := b.Catalog.Project.HandoverOf(session); h != nil {
		b.offerHandover(h, b.Settings.Recall.PromptBudget)
	}
}

func (b *Builder) offerLateNotes() {
	for _, id := range b.Catalog.Front() {
		if c := b.Catalog.Get(id); c != nil && slices.Contains(b.late, c.Session) {
			b.offerConclusion(b.Judge.Apply(c), 0.5, "it is from the session just before, which the prompt takes up", false)
		}
	}
}

// offerFindings offers all that is broken, outdated, reopened or contested.
func (b *Builder) offerFindings(told func(key string) int) {
	b.surveyed = true
	found := b.Judge.Findings(b.Catalog, maxFindings)
	for _, id := range b.Catalog.Contested() {
		if c := b.Judge.Get(id); c != nil && len(found) < 2*maxFindings {
			found = append(found, c)
		}
	}
	for _, c := range found {
		for _, item := range b.findings(c) {
			item.Rank += b.worth(c) - float64(told(item.Key))/announcements
			b.offerOf(c, item)
		}
	}
}

// hush counts the findings that have been announced enough, in place of telling them.
func (b *Builder) hush(told func(key string) int) {
	var quiet []string
	for _, item := range b.items {
		if item.section == changed && !item.barred && told(item.Key) >= announcements {
			item.bar(fmt.Sprintf("it has led %d sessions' packs", announcements))
			quiet = append(quiet, item.ID)
		}
	}
	quiet = vault.Distinct(quiet)
	if len(quiet) == 0 {
		return
	}
	var ids []string
	for _, id := range quiet[:min(len(quiet), 3*perStep)] {
		ids = append(ids, "["+ident.Short(id)+"]")
	}
	line := fmt.Sprintf("Reported before and still unresolved: %s, %s. kedge check lists them.",
		text.Count(len(quiet), "note"), strings.Join(ids, " "))
	b.offer(&Item{Key: "hushed", Text: line, Rank: urgent, Why: "findings that are only counted", section: changed, checked: true})
}

// offerFront offers kept conclusions, then a few recent ones.
func (b *Builder) offerFront(count int) {
	recent := 0
	for i, id := range b.Catalog.Front() {
		if count == 0 || recent == recentNotes {
			return
		}
		if b.byKey[id] != nil {
			continue
		}
		c := b.Judge.Get(id)
		if c == nil || c.Origin == vault.ByTools && c.Status != vault.Kept {
			continue
		}
		b.offerConclusion(c, 1-float64(i)/200, "it is recent and "+string(c.Status), false)
		count--
		if c.Status != vault.Kept {
			recent++
		}
	}
}

func (b *Builder) onFiles(files []string, relevance float64, why string) (roots []root) {
	for _, file := range files[:min(len(files), 100)] {
		about, _ := b.Catalog.OnFile(file)
		for _, id := range about[:min(len(about), perStep)] {
			if len(roots) < 2*startNotes {
				roots = append(roots, root{id, relevance, why + file})
			}
		}
	}
	return roots
}

// Subagent is a small pack for an agent whose task kedge cannot see: what its
// parent was told, else the most important of what is known.
func (b *Builder) Subagent(parent map[string]bool) Pack {
	for key := range parent {
		id, _, _ := strings.Cut(key, "!")
		if c := b.Judge.Get(id); c != nil {
			b.offerConclusion(c, 2, "the parent session was shown it", true)
		}
	}
	b.offerFront(subagentNotes)
	return b.finish(laterIntro, b.Settings.Recall.PromptBudget, subagentNotes)
}

// Tool is the pack for one tool call: what the files that it touched carry,
// what it broke or outdated among the checked conclusions, and fixes for its error.
func (b *Builder) Tool(about, checked, fixes []string) Pack {
	for _, c := range b.Judge.Spread(b.Catalog, checked, maxFindings) {
		for _, item := range b.findings(c) {
			b.offerOf(c, item)
		}
	}
	for _, id := range slices.Concat(fixes, about[:min(len(about), 3*perStep)]) {
		if c := b.Judge.Get(id); c != nil && slices.Contains(fixes, id) {
			b.offerConclusion(c, 10, "this error was seen before", true)
		} else if c != nil {
			b.offerConclusion(c, 1, "it is about this file", true)
		}
	}
	return b.finish(toolIntro, b.Settings.Recall.ToolBudget, maxAsides)
}

// Rooted is the pack around one conclusion or concept.
func (b *Builder) Rooted(id string, hops int) Pack {
	b.spread([]root{{id, 1, "it was asked for"}}, hops)
	return b.finish(laterIntro, b.Settings.Recall.StartBudget, maxFindings)
}
