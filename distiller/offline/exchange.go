// Package offline distills by code alone: what a person settled, causes whose fix
// then worked, lessons from failed tool calls, premises from what a reason names,
// and a handover. Everything that it proposes rests on verbatim quotes.
package offline

import (
	"slices"
	"strings"

	"kedge/internal/offer"
	"kedge/internal/prose"
	"kedge/vault"
)

const (
	// A longer prompt is mostly pasted.
	typedLength = 900
	maxFiles    = 5
)

// act is something that was said or done, and its anchor.
type act struct {
	vault.Entry
	anchor *vault.Anchor
}

func (a act) quote(words string) vault.Evidence { return a.anchor.Quote(a.Entry, words) }

func (a act) failed() bool { return a.Outcome == vault.Failed || a.Outcome == vault.FailedQuietly }

func (a act) is(class vault.ToolClass) bool { return a.anchor.ClassOf(a.Entry) == class }

// exchange is one thing that a person said, what it answers, and what came of it.
type exchange struct {
	// earlier is the exchange before this one, or nil.
	earlier *exchange
	// offer is the agent's last message or plan before the reply. It may be empty.
	offer act
	// refused is the call that the reply turned down. It may be empty.
	refused act
	reply   act
	// work is what the agent said and did until the person spoke again.
	work []act
}

// exchanges splits the live conversation at each of the person's turns.
func exchanges(session []*vault.Anchor) (all []*exchange) {
	next := &exchange{}
	for _, a := range session {
		if a.Source != vault.FromLive || a.Abandoned || a.Mark {
			continue
		}
		for _, e := range a.Entries {
			if e.Role == vault.RoleUser && a.Agent == "" {
				next.reply = act{e, a}
				all = append(all, next)
				next = &exchange{earlier: next}
				continue
			}
			if next.earlier != nil {
				next.earlier.work = append(next.earlier.work, act{e, a})
			}
			switch {
			case a.Agent != "":
			case e.Role == vault.RoleAssistant || e.Role == vault.RolePlan:
				next.offer = act{e, a}
				next.refused = act{}
			case e.Outcome == vault.Refused:
				next.refused = act{e, a}
			}
		}
	}
	return all
}

// touches reports whether any of the exchange is in a fresh anchor.
func (x *exchange) touches(fresh func(*vault.Anchor) bool) bool {
	return fresh(x.reply.anchor) || slices.ContainsFunc(x.work, func(a act) bool { return fresh(a.anchor) })
}

// typed is false for a slash command, and for a reply that is mostly a pasted page, log or review.
func (x *exchange) typed() bool {
	words := x.reply.Text
	return len(words) < typedLength && !pasted().MatchString(words) && !strings.HasPrefix(words, "/")
}

// edited lists the project's files that were changed to carry the reply out.
func (x *exchange) edited() (files []string) {
	for _, a := range x.work {
		if a.is(vault.ToolEdit) && a.Outcome == vault.Succeeded && slices.Contains(a.anchor.Files, a.Text) {
			files = append(files, a.Text)
		}
	}
	return vault.Distinct(files)
}

// question is the one with which the agent ended its message, or "".
func (x *exchange) question() string {
	sentences := prose.Sentences(x.offer.Text)
	last := ""
	for _, s := range slices.Backward(sentences[max(0, len(sentences)-3):]) {
		if !s.Cues.Has(prose.Asks) {
			continue
		}
		// "Thoughts?" only hands over the question before it.
		if namesSubject(proposed(s.Text)) {
			return s.Text
		}
		if last == "" {
			last = s.Text
		}
	}
	return last
}

// noted is true for words of the reply that are a note of their own.
func (x *exchange) noted(words string) bool {
	return slices.ContainsFunc(x.stated(), func(p vault.Proposal) bool { return p.Claim == sentence(words) })
}

// topic is what the person last raised in words that name a subject, or "".
func (x *exchange) topic() string {
	for n, e := 0, x.earlier; n < nearby && e != nil; n, e = n+1, e.earlier {
		if !e.typed() || offer.Answers(e.reply.Text) != nil {
			return ""
		}
		for _, s := range prose.Sentences(e.reply.Text) {
			if words := withoutOpener(prose.Plain(s.Text)); namesSubject(words) && !dangles(words) && !isChore(words) && !isRequest(words) && s.Words <= 25 && !e.noted(words) {
				return words
			}
		}
	}
	return ""
}
