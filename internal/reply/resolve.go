package reply

import (
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/offer"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
)

const (
	// A longer turn says for itself what it is about.
	replyLength = 600
	// A message puts its question or its advice among this many last sentences.
	closingSentences = 6
	// A reply with this many terms names a subject of its own.
	ownSubject = 4
)

var (
	advice = lazy.Regexp(`(?i)recommend|suggest|propose|\blean|\bi'd |\bi would|\bi'll |\bwe'll |\bi will`)
	// pointer finds a word that stands for something that the agent said.
	pointer = lazy.Regexp(`(?i)\b(do|try|use|like|with|skip|leave|keep|drop|add|fix) (this|that|it|those|them|both)` +
		`($|[.,!]| (for|then|but|and|please|now)\b)`)
	// bareNo is about whatever was just said, while "no mocks" names its own subject.
	bareNo = lazy.Regexp(`(?i)^\W*(no|nope|nah|wrong|nein|non|não|нет)(\s*[,.!:;—-]|$)`)
	// choosing finds words around a list of alternatives, as against one of steps or findings.
	choosing = lazy.Regexp(`(?i)option|alternative|approach|choice|\bways\b|which|prefer|, or `)
	offering = lazy.Regexp(`(?i)^((do you |would you )?(want|like) me to|(shall|should) i|ready to) `)
)

// Advises is true for a sentence in which an agent speaks for a way.
func Advises(s prose.Sentence) bool {
	return !asks(s) && (s.Cues.Has(prose.Decides) || advice().MatchString(s.Text))
}

func asks(s prose.Sentence) bool {
	return s.Cues.Has(prose.Asks) || strings.HasPrefix(s.Text, "Let me know")
}

// resolve finds what a typed reply answers in the agent's last message.
func (r *Reply) resolve(message string) {
	sentences := prose.Sentences(message)
	closing := sentences[max(0, len(sentences)-closingSentences):]
	question := questionIn(closing)
	r.Objects = objection().MatchString(r.Words)
	if r.pick(offer.Lists(message), question) {
		return
	}
	subject := prose.Subject(r.Words)
	takesUp := assent().MatchString(r.Words) || pointer().MatchString(r.Words) || offer.IsLabel(r.Words)
	terse := len(subject) < ownSubject && r.Force != None
	answers := question != "" && r.Force != Passing && (terse || subject.Shared(prose.Subject(question)) >= 2)
	switch {
	case r.Objects && question == "":
		r.To = objectedTo(sentences, subject)
		if r.To == "" && bareNo().MatchString(r.Words) {
			r.To = proposalIn(closing, "", true)
		}
	case r.Objects || takesUp || answers:
		r.To = proposalIn(closing, question, question != "" || pointer().MatchString(r.Words))
	}
	// A yes to an errand is spent once that is done.
	if r.To != "" && !isErrand(r.To) {
		r.Force = max(r.Force, Choice)
	}
}

// pick finds the options that a reply takes or refuses, and reports whether there are any.
func (r *Reply) pick(lists []*offer.List, question string) bool {
	pick, found := offer.ByLabel(lists, r.Words)
	if !found && question != "" && len(prose.Subject(r.Words)) <= ownSubject {
		pick, found = byName(lists, r.Words)
	}
	if !found {
		return false
	}
	labelled := pick.Style == offer.Letters || pick.Word != ""
	// A numbered reply goes through the list, and picks nothing from it.
	inTurn := len(offer.Lists(r.Words)) > 0 && pick.Style == offer.Numbers
	if inTurn || question == "" && !pick.Bare && !labelled {
		return false
	}
	if opening := prose.Sentences(r.Words); len(opening) > 0 && opensAsQuestion(opening[0].Text) {
		// To ask about an option is not to take it.
		r.To = prose.Plain(pick.Options[slices.Concat(pick.Chosen, pick.Refused)[0]].Line)
		r.Force = max(r.Force, Task)
		return true
	}
	alternatives := labelled || pick.Bare || choosing().MatchString(pick.Lead+" "+pick.Heading+" "+question)
	for i, option := range pick.Options {
		if slices.Contains(pick.Chosen, i) {
			r.Chosen = append(r.Chosen, option)
		} else if slices.Contains(pick.Refused, i) || alternatives && len(pick.Chosen) > 0 {
			r.Declined = append(r.Declined, option)
		}
	}
	r.Force = max(r.Force, Choice)
	return true
}

func byName(lists []*offer.List, words string) (offer.Pick, bool) {
	for _, l := range slices.Backward(lists) {
		if pick := l.ByName(words); len(pick.Chosen) == 1 && l.Style != offer.Bullets {
			return pick, true
		}
	}
	return offer.Pick{}, false
}

// questionIn returns the last questions in a row, since "Or not?" needs the one before it.
func questionIn(sentences []prose.Sentence) string {
	var asked []string
	for _, s := range slices.Backward(sentences) {
		if asks(s) {
			asked = slices.Insert(asked, 0, s.Text)
		} else if asked != nil {
			break
		}
	}
	return prose.Plain(strings.Join(asked, " "))
}

// proposalIn is a message's question, after its advice if the question leaves the subject out.
// orLast lets its last statement stand in for advice.
func proposalIn(closing []prose.Sentence, question string, orLast bool) string {
	if len(prose.Subject(question)) > ownSubject || isErrand(question) {
		return question
	}
	at := lastIndex(closing, Advises)
	if at < 0 && orLast {
		at = lastIndex(closing, func(s prose.Sentence) bool { return !asks(s) && !smallTalk(s) })
	}
	if at < 0 {
		return question
	}
	return text.Line(prose.Plain(closing[at].Text) + " " + question)
}

// objectedTo is the last sentence that has most of a correction's terms, or "".
func objectedTo(sentences []prose.Sentence, subject terms.Set) string {
	found := ""
	most := 1
	for _, s := range sentences {
		if shared := prose.Subject(s.Text).Shared(subject); shared >= most {
			found = s.Text
			most = shared
		}
	}
	return prose.Plain(found)
}

// isErrand is true for an offer such as "Want me to commit?".
func isErrand(question string) bool {
	return errand().MatchString(offering().ReplaceAllString(question, ""))
}

func lastIndex(sentences []prose.Sentence, matches func(prose.Sentence) bool) int {
	for i, s := range slices.Backward(sentences) {
		if matches(s) {
			return i
		}
	}
	return -1
}
