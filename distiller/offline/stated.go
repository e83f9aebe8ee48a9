package offline

import (
	"fmt"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	perReply = 2
	// In a longer reply, a sentence counts only if the person is in it.
	shortReply = 300
)

// stated returns what a person settles in their own words: a rule, a decision, a
// correction, the reason for a refusal, or an answer to the agent's question.
func (x *exchange) stated() (notes []vault.Proposal) {
	sentences := prose.Sentences(x.reply.Text)
	for i := 0; i < len(sentences) && len(notes) < perReply; i++ {
		said := beforeQuestion(sentences[i])
		words := withoutOpener(prose.Plain(said))
		if waves().MatchString(words) {
			break
		}
		if words == "" || !looksLikeProse(words) || isChore(words) || isRevision(sentences[i]) || strings.HasSuffix(words, ":") {
			continue
		}
		if len(x.reply.Text) > shortReply && !ownVoice().MatchString(words) && !ruling().MatchString(words) && !sentences[i].Cues.Has(prose.Closes) {
			continue
		}
		claim := x.claimOf(words, len(notes) == 0)
		if claim == "" {
			continue
		}
		p := x.note(sentence(claim), said)
		p.Kind = kindOf(words)
		p.Why = reasonIn(words)
		sequel := ""
		if i+1 < len(sentences) && continues(sentences[i], sentences[i+1]) {
			i++
			sequel = prose.Plain(sentences[i].Text)
			p.Why = text.Line(p.Why + " " + sequel)
			p.Evidence[0] = x.reply.quote(said + " " + sentences[i].Text)
		}
		if !strings.HasPrefix(claim, words) && x.question() != "" {
			p.Evidence = append(p.Evidence, x.offer.quote(x.question()))
		}
		addConditions(&p, words, sequel)
		x.addOverruled(&p)
		x.addReason(&p)
		if !x.onlyOrders(p) {
			notes = append(notes, p)
		}
	}
	return notes
}

// onlyOrders is true for an order that was carried out at once and says no more than the diff does:
// it gives no reason, answers no question, and neither chooses one thing nor turns another down.
func (x *exchange) onlyOrders(p vault.Proposal) bool {
	argued := p.Why != "" || len(p.Rejected) > 0 || len(p.Premises) > 0 || prose.StanceOf(p.Claim).TakesSides()
	answers := len(p.Evidence) > 1 || corrects(x.reply.Text) || x.refused.anchor != nil
	return p.Kind == vault.Decision && len(x.edited()) > 0 && !argued && !answers && !ought().MatchString(p.Claim)
}

// claimOf is "" for words that settle nothing, or that cannot be made to stand alone.
// Only the first note of a reply can lean on what the reply answers, and a reply
// that opens with a question of its own answers nothing.
func (x *exchange) claimOf(words string, first bool) string {
	if settles(words) && standsAlone(words) {
		return words
	}
	if !first || x.asksBack() || len(prose.Subject(words)) == 0 && !corrects(x.reply.Text) || prose.CuesIn(words).Has(prose.Hedges) && !prefers().MatchString(words) {
		return ""
	}
	asked := proposed(x.question())
	answers := namesSubject(asked) && !isChore(asked) && !aboutTheSession(asked) && !reports().MatchString(words)
	objects := x.offer.anchor != nil && (corrects(x.reply.Text) || x.refusedWork()) && !reports().MatchString(words)
	directs := x.offer.anchor != nil && prefers().MatchString(words) && (x.question() != "" || lastAdvice(prose.Sentences(x.offer.Text)) >= 0)
	onTopic := prose.Subject(words).Shared(prose.Subject(x.offer.Text)) > 0
	switch {
	case standsAlone(words) && (objects || (answers || directs) && onTopic && (prefers().MatchString(words) || len(x.edited()) > 0)):
		return words
	case answers && !dangles(asked) && !assents(x.reply.Text) && (objects || prefers().MatchString(words) || onTopic && len(prose.Subject(words)) <= 4):
		return joined(asked, words)
	case objects && prose.CuesIn(words).Has(prose.Negates) && len(prose.Subject(words)) <= 3 && x.objectedTo(words) != "":
		return joined(fmt.Sprintf("Turned down “%s”", strings.TrimRight(x.objectedTo(words), ".:")), words)
	}
	return ""
}

func (x *exchange) asksBack() bool {
	sentences := prose.Sentences(x.reply.Text)
	return len(sentences) > 0 && beforeQuestion(sentences[0]) == ""
}

// objectedTo is the agent's last sentence on what a terse correction names, or "".
func (x *exchange) objectedTo(words string) string {
	for _, s := range slices.Backward(prose.Sentences(x.offer.Text)) {
		if said := withoutOpener(prose.Plain(s.Text)); standsAlone(said) && prose.Subject(said).Shared(prose.Subject(words)) > 0 {
			return said
		}
	}
	return ""
}

// refusedWork is true if the reply turned down a plan or an edit. A refused command is mostly a matter of the moment.
func (x *exchange) refusedWork() bool {
	return x.refused.anchor != nil && (x.refused.is(vault.ToolEdit) || x.offer.Role == vault.RolePlan)
}

// addOverruled records the agent's advice as rejected, if the reply went another way.
func (x *exchange) addOverruled(p *vault.Proposal) {
	sentences := prose.Sentences(x.offer.Text)
	at := lastAdvice(sentences)
	if at < 0 || !corrects(x.reply.Text) || len(p.Rejected) > 0 {
		return
	}
	advice, _ := prose.Reason(prose.Plain(sentences[at].Text))
	option := adopting().ReplaceAllString(recommends().ReplaceAllString(advice, ""), "")
	p.Rejected = []vault.Rejected{{Option: text.Clip(option, claimLength/2), Because: p.Why}}
	p.Evidence = append(p.Evidence, x.offer.quote(sentences[at].Text))
}

// reasonIn is the reason that a sentence gives, as it was said, or "".
func reasonIn(words string) string {
	if _, why := prose.Reason(words); why != "" {
		return why + "."
	}
	return ""
}

// addReason gives a note that has no reason the one that the agent had put to the person.
func (x *exchange) addReason(p *vault.Proposal) {
	if p.Why != "" || p.Kind != vault.Decision || corrects(x.reply.Text) || x.refused.anchor != nil {
		return
	}
	if reason := reasonFor(prose.Sentences(x.offer.Text), p.Claim); reason != "" {
		p.Why = "The agent had said: " + prose.Plain(reason)
		p.Evidence = append(p.Evidence, x.offer.quote(reason))
	}
}

// continues is true if the next sentence gives the reason for a statement, or goes on with it.
func continues(s, next prose.Sentence) bool {
	apart := settles(next.Text) && standsAlone(next.Text) && next.Cues.Has(prose.Decides|prose.Prescribes|prose.Settles)
	return next.Paragraph == s.Paragraph && next.Words >= 3 && !apart && !next.Cues.Has(prose.Asks) && !isChore(next.Text) && !isRevision(next)
}

func kindOf(words string) string {
	switch cues := prose.CuesIn(words); {
	case cues.Has(prose.Closes | prose.Decides):
		return vault.Decision
	case prose.RulesOut(words):
		return vault.DeadEnd
	case cues.Has(prose.Prescribes):
		return vault.Convention
	case cues.Has(prose.Diagnoses | prose.Warns):
		return vault.Gotcha
	}
	return vault.Decision
}

// news returns the person's words that go against a known premise, unless a note has them already.
func (x *exchange) news(premises []string, notes []vault.Proposal) (news []vault.Proposal) {
	for _, s := range prose.Sentences(x.reply.Text) {
		denies := func(premise string) bool { return prose.Denies(s.Text, premise) }
		words := withoutOpener(prose.Plain(s.Text))
		noted := func(p vault.Proposal) bool { return strings.Contains(p.Claim+p.Why, words) }
		if slices.ContainsFunc(premises, denies) && !slices.ContainsFunc(notes, noted) {
			news = append(news, x.note(words, s.Text))
		}
	}
	return news
}

// addConditions gives a note the conditions that its sentences state, and the options that they turn down.
func addConditions(p *vault.Proposal, sentences ...string) {
	for _, words := range sentences {
		loser := prose.Loser(words)
		if loser == "" || p.Kind == vault.Gotcha {
			addPremise(p, words)
			continue
		}
		rejected := vault.Rejected{Option: loser}
		_, rejected.Because = prose.Reason(words)
		// The condition in a sentence that only turns something down is that rejection's.
		if prose.RulesOut(words) && p.Kind != vault.DeadEnd {
			rejected.Premises = conditionsOf(words)
		} else {
			addPremise(p, words)
		}
		p.Rejected = append(p.Rejected, rejected)
	}
}

func addPremise(p *vault.Proposal, words string) {
	for _, premise := range conditionsOf(words) {
		known := func(other vault.Premise) bool { return other.Text == premise.Text }
		if !slices.ContainsFunc(p.Premises, known) {
			p.Premises = append(p.Premises, premise)
		}
	}
}

func conditionsOf(words string) []vault.Premise {
	if condition := prose.Condition(words); len(prose.Subject(condition)) > 0 {
		return []vault.Premise{{Text: condition}}
	}
	return nil
}
