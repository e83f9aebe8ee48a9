package offline

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/internal/topic"
	"kedge/vault"
)

// People leave unsaid what both sides have in mind: which feature they are on, and what
// the trouble was. A later reader has neither, so a note takes them from around the reply.

const (
	// A reason of this length needs no help.
	fullReason = 160
	// A claim with fewer terms is too terse to be acted on.
	fullClaim = 7
)

// workflowWords are what the name of a branch says of its role, and not of the work.
var workflowWords = terms.SetOf("main master trunk develop dev head wip fix feat feature chore issue pr patch tmp test release gh pages")

var codeSpan = lazy.Regexp("`[^`()\n]{3,40}`")

// addBackground says what work some notes belong to, what led to them, and how they were carried
// out. later are the exchanges that follow, and raised is the one before, if that settled nothing.
func (x *exchange) addBackground(notes []vault.Proposal, raised *exchange, later []*exchange) {
	for i := range notes {
		p := &notes[i]
		if p.Kind == vault.Convention && len(p.Files) == 0 {
			// A standing rule is not about the work during which it was said.
			continue
		}
		subject := prose.Subject(p.Claim)
		// Of several answers, nothing tells which one a sentence belongs to.
		if len(notes) == 1 && len(subject) < fullClaim && p.Kind == vault.Decision {
			x.addOutcome(p, subject)
		}
		if len(notes) == 1 && len(p.Why) < fullReason && len(subject) < 2*fullClaim {
			x.addOccasion(p, subject, raised)
		}
		if work := x.workTopic(later); work != "" && prose.Subject(work).Within(subject) < 1 {
			p.Claim = topic.With(work, p.Claim)
		}
	}
}

// addOutcome adds the agent's account of the edits that carried a decision out.
func (x *exchange) addOutcome(p *vault.Proposal, subject terms.Set) {
	for _, a := range slices.Backward(x.work) {
		if a.is(vault.ToolEdit) || len(x.edited()) == 0 {
			return
		}
		if a.Role != vault.RoleAssistant || a.anchor.Agent != "" {
			continue
		}
		if said := closest(a.Text, subject, p); subject.Within(prose.Subject(said)) >= 0.5 && !prose.CuesIn(said).Has(prose.Asks) {
			addSaid(p, "Carried out as", a, said)
		}
		return
	}
}

// addOccasion adds the words with which the person raised the matter, or else what the agent found.
func (x *exchange) addOccasion(p *vault.Proposal, subject terms.Set, raised *exchange) {
	if x.offer.anchor == nil || prose.Subject(x.offer.Text).Shared(subject) < 2 {
		return
	}
	for _, s := range prose.Sentences(x.offer.Text) {
		if s.Cues.Has(prose.Diagnoses) && !s.Cues.Has(prose.Asks|prose.Hedges) && isBackground(s, p) {
			addSaid(p, "The agent had found", x.offer, s.Text)
			return
		}
	}
	if raised == nil || !raised.typed() {
		return
	}
	said := closest(raised.reply.Text, prose.Subject(x.offer.Text), p)
	// Words that answer the agent's question belong to that earlier matter.
	raises := raised.question() == "" || prose.CuesIn(said).Has(prose.Asks)
	if said != "" && raises && !isChore(said) {
		addSaid(p, "It came up with", raised.reply, said)
	}
}

// addSaid adds a sentence to a note's reason.
func addSaid(p *vault.Proposal, label string, by act, said string) {
	p.Why = text.Line(p.Why + " " + label + ": “" + withoutOpener(prose.Plain(said)) + "”")
	p.Evidence = append(p.Evidence, by.quote(said))
}

// closest is the sentence of a message that shares most with a subject, and at least two terms.
func closest(message string, subject terms.Set, p *vault.Proposal) (best string) {
	most := 1
	for _, s := range prose.Sentences(message) {
		if shared := prose.Subject(s.Text).Shared(subject); shared > most && isBackground(s, p) {
			best = s.Text
			most = shared
		}
	}
	return best
}

// isBackground is true for a sentence that can be read alone, and adds to a note.
func isBackground(s prose.Sentence, p *vault.Proposal) bool {
	words := withoutOpener(prose.Plain(s.Text))
	adds := prose.Subject(words).Within(prose.Subject(p.Claim, p.Why)) < 0.7
	return adds && standsAlone(words) && looksLikeProse(words) && len(words) <= claimLength && !strings.HasSuffix(words, ":")
}

// workTopic names the piece of work that an exchange is part of, or is "". A name counts only
// if the talk around the reply bears it out, since sessions stray from their branch.
func (x *exchange) workTopic(later []*exchange) string {
	var talk []string
	for n, e := 0, x; n < nearby && e != nil; n, e = n+1, e.earlier {
		talk = append(talk, e.offer.Text, e.reply.Text)
	}
	around := terms.SetOf(append(talk, x.edited()...)...)
	// The branch for a piece of work is often made after it has been discussed.
	for _, e := range append([]*exchange{x}, later...) {
		if topic := branchInWords(e.reply.anchor.Branch); prose.Subject(topic).Within(around) >= 0.5 {
			return topic
		}
	}
	return x.namedByPerson()
}

// namedByPerson is the latest name in code style that the person raised and the agent has just used, or "".
func (x *exchange) namedByPerson() string {
	agent := x.offer.Text
	for _, a := range x.work {
		if a.Role == vault.RoleAssistant {
			agent += "\n" + a.Text
		}
	}
	for e := x.earlier; e != nil; e = e.earlier {
		for _, name := range codeSpan().FindAllString(e.reply.Text, -1) {
			if namesSubject(name) && strings.Contains(agent, name) {
				return name
			}
		}
	}
	return ""
}

// branchInWords is "" for a branch whose name says nothing of the work.
func branchInWords(branch string) string {
	words := strings.FieldsFunc(path.Base(branch), func(r rune) bool { return r == '-' || r == '_' })
	// What stands before a ticket's number is the tracker's prefix.
	if at := slices.IndexFunc(words, isNumber); at >= 0 && at <= 1 {
		words = words[at+1:]
	}
	topic := strings.Join(words, " ")
	if own := prose.Subject(topic); own.Shared(workflowWords) == len(own) {
		return ""
	}
	return topic
}

func isNumber(word string) bool { return strings.TrimFunc(word, unicode.IsDigit) == "" }
