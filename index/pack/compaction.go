package pack

import (
	"fmt"
	"slices"
	"strings"

	"kedge/internal/ident"
	"kedge/internal/reply"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	compactIntro = "From this session before compaction, word for word and in order; " +
		"a later line overrides an earlier one. More: kedge search WORDS."

	// The share of the budget that is kept for notes from other sessions.
	notesShare = 0.08
	// The share that plain tasks get ahead of the argument. Most of them are done.
	tasksShare = 0.25
	// The share that the person's questions and errands get, which say what the argument was about.
	passingShare = 0.05
)

// Compaction restores a session, given as its anchors in order. The budget goes
// to its marks, then to what the person laid down, then to what was ruled out,
// then to the argument. The lines stand in the order in which they were said.
// Spare room goes to the notes that compaction dropped from the context.
func (b *Builder) Compaction(anchors []*vault.Anchor, told func(key string) int) Pack {
	budget := b.Settings.Recall.CompactBudget
	b.offerFindings(told)
	b.hush(b.besidesOwnOutdated(told))
	c := readConversation(anchors, b.withdrawnIn(anchors))

	r := restoration{room: b.roomToRestore(budget)}
	share := func(part float64) int { return int(part * float64(budget)) }
	r.addLines(c.marks)
	r.addTurns(c.turns, reply.Choice, r.room)
	r.addTurns(c.turns, reply.Task, share(tasksShare))
	r.addLines(c.refusedPlans)
	ruledOut, argument := c.statements()
	r.addStatements(ruledOut)
	r.addTurns(c.turns, reply.Passing, share(passingShare))
	r.addStatements(argument)
	r.addTurns(c.turns, reply.Passing, r.room)

	var restored strings.Builder
	for _, item := range r.finish() {
		restored.WriteString(item.Text)
		b.offer(item)
	}
	b.offerOthers(text.Letters(restored.String()))
	return b.finish(compactIntro, budget, len(b.items))
}

// roomToRestore is the budget without the frame, the findings and the share of other notes.
func (b *Builder) roomToRestore(budget int) int {
	room := budget - len(opening+compactIntro+"\n"+ending) - 1
	if b.Catalog.Live > 0 {
		room -= int(notesShare * float64(budget))
	}
	for _, item := range b.items {
		if !item.barred {
			room -= min(text.Units(item.Text), budget/20)
		}
	}
	return max(room, budget/2)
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

// offerOthers adds known conclusions. They are older, so they stand before the session's own words.
func (b *Builder) offerOthers(restored string) {
	before := len(b.items)
	b.offerFront(startNotes)
	for _, item := range b.items[before:] {
		c := b.Catalog.Get(item.ID)
		if c == nil || item.section != notes {
			continue
		}
		item.order = -1
		verbatim := c.Origin == vault.ByRules || slices.Contains(c.Tags, vault.MarkTag)
		if c.Session == b.Session && verbatim || strings.Contains(restored, text.Letters(c.Claim)) {
			item.bar("the session's own words say it")
		}
	}
}

// The ranks of restored lines. They decide only if findings have taken more room than was set aside.
const (
	markRank     = 3 * urgent
	turnRank     = urgent - 1
	ruledOutRank = urgent - 2
	argumentRank = urgent - 3
)

// restoredItem is a line for the words of an entry, which is given by its place in the session.
func restoredItem(line string, entry int, rank float64, why string) *Item {
	key := ident.Of(line, fmt.Sprint(entry))
	return &Item{Key: key, Text: line, Rank: rank, Why: why, section: notes, order: int64(entry)}
}

// restoration is the lines that have been given room.
type restoration struct {
	room       int
	items      []*Item
	statements []*statement
}

func lineCost(line string) int { return text.Units(line) + 1 }

// addLines takes those that fit, the latest first.
func (r *restoration) addLines(items []*Item) {
	for _, item := range slices.Backward(items) {
		if cost := lineCost(item.Text); cost <= r.room {
			r.items = append(r.items, item)
			r.room -= cost
		}
	}
}

// addTurns takes, within some room, the person's turns of at least a force.
func (r *restoration) addTurns(turns []*turn, least reply.Force, room int) {
	for _, t := range fitTurns(turns, least, min(room, r.room)) {
		r.room -= lineCost(t.line)
		r.items = append(r.items, restoredItem(t.line, t.entry, turnRank, "the user said it"))
	}
}

func (r *restoration) addStatements(statements []*statement) {
	for _, s := range fitBeside(r.statements, statements, r.room) {
		r.room -= s.cost()
		r.statements = append(r.statements, s)
	}
}

// finish joins the statements into lines, and returns all lines.
func (r *restoration) finish() []*Item {
	slices.SortFunc(r.statements, byPlace)
	items := r.items
	for _, run := range runs(r.statements) {
		first := run[0]
		if first.ruledOut {
			line := ruledOutLabel + " " + joined(run)
			items = append(items, restoredItem(line, first.entry, ruledOutRank, "it was ruled out"))
			continue
		}
		line := speakerLabel(first.role) + " " + joined(run)
		items = append(items, restoredItem(line, first.entry, argumentRank, "it was said in this session"))
	}
	return items
}

func speakerLabel(role vault.Role) string {
	switch role {
	case vault.RoleUser, vault.RoleThinking, vault.RolePlan:
		return fmt.Sprintf("%s%s:", strings.ToUpper(string(role[:1])), role[1:])
	}
	return "Agent:"
}
