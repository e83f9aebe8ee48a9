package pack

import (
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// argumentBytes is how much of the agent's words is weighed, from the latest back.
	argumentBytes = 400 << 10
	// messageBytes is how much of one message is weighed, and read for what a reply answers.
	messageBytes   = 32 << 10
	recentMessages = 4
)

// conversation is a session, sorted into what a restore treats differently.
// An entry is given by its place in the session, from 1.
type conversation struct {
	marks, refusedPlans []*Item
	turns               []*turn
	messages            []*message
	entries             int
	withdrawn           withdrawn

	// last is the message that the person would answer now, and refused the call that they just turned down.
	last    *message
	refused string
	// recent has the words of the agent's latest messages, in which a pick may have its options.
	recent []string
}

// message is something that an agent said.
type message struct {
	vault.Entry
	entry int
	// answers are the person's turns that take it up.
	answers []*turn
}

func readConversation(anchors []*vault.Anchor, w withdrawn) *conversation {
	c := &conversation{withdrawn: w, last: &message{}}
	for _, a := range anchors {
		for i := range a.Entries {
			if !a.Abandoned {
				c.entries++
				c.read(a, i)
			}
		}
	}
	return c
}

func (c *conversation) read(a *vault.Anchor, i int) {
	e := a.Entries[i]
	switch {
	case e.Role == vault.RoleMark:
		if !c.withdrawn.has(e.Record, e.Text) {
			line := "Marked: " + text.Clip(text.Line(e.Text), maxReason)
			c.marks = append(c.marks, restoredItem(line, c.entries, markRank, "it was marked"))
		}
	case a.Mark || a.Source != vault.FromLive:
		// These are copies of what was said, or a retelling of it.
	case a.Refused(i):
		plan := prose.Plain(strings.TrimLeft(e.Text, "# "))
		line := "Ruled out, a plan that the user refused: " + text.Clip(plan, maxAside)
		c.refusedPlans = slices.DeleteFunc(c.refusedPlans, func(earlier *Item) bool { return earlier.Text == line })
		c.refusedPlans = append(c.refusedPlans, restoredItem(line, c.entries, ruledOutRank, "it was refused"))
		c.last = &message{}
		c.recent = nil
	case e.Outcome == vault.Refused:
		c.refused = strings.TrimSuffix(e.Tool+" "+e.Text, " -")
		if i > 0 && a.Refused(i-1) {
			title, _, _ := strings.Cut(strings.TrimLeft(a.Entries[i-1].Text, "# \n"), "\n")
			c.refused = "the plan " + quoted(title, optionLength)
		}
	case e.Role == vault.RoleUser || e.Role == vault.RoleBrief && a.Agent != "":
		c.addTurns(e)
		c.last = &message{}
		c.refused = ""
		// The next turn does not answer the same message, unless it picks from its options.
		c.recent = append(c.recent, "")
	case e.Spoken() && e.Text == "":
		// An empty message stands for turns that were left out.
		c.last = &message{}
		c.recent = nil
	case e.Spoken() && e.Role != vault.RoleBrief:
		e.Text = text.Head(e.Text, messageBytes)
		m := &message{Entry: e, entry: c.entries}
		c.messages = append(c.messages, m)
		c.refused = ""
		if e.Role == vault.RoleAssistant || e.Role == vault.RolePlan {
			c.last = m
			c.recent = append(c.recent, e.Text)
		}
	}
}

// statements weighs the agent's sentences. Call it once the person's turns have their room.
func (c *conversation) statements() (ruledOut, argument []*statement) {
	left := argumentBytes
	for _, m := range slices.Backward(c.messages) {
		if left < 0 {
			break
		}
		left -= len(m.Text)
		for _, s := range weigh(m.Entry, m.entry) {
			if s.score < leastScore || m.covered(s.Sentence) || c.withdrawn.has(m.Record, s.Text) {
				continue
			}
			// Of two that argue alike, the later is likelier to stand.
			s.score *= 0.85 + 0.15*float64(s.entry)/float64(c.entries)
			if s.ruledOut {
				ruledOut = append(ruledOut, s)
			} else {
				argument = append(argument, s)
			}
		}
	}
	return ruledOut, argument
}

// covered is true for a sentence that an answer to the message quotes or overrules.
func (m *message) covered(s prose.Sentence) bool {
	return slices.ContainsFunc(m.answers, func(t *turn) bool { return t.quotes(s) || t.overrules(s) })
}
