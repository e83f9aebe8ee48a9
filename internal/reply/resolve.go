package reply

import (
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/offer"
	"kedge/internal/prose"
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
	pointer = lazy.Regexp(`(?i)\b(do|try|use|like|with|skip|leave|keep|drop|add|fix) (this|that|it|those|them|both)\b`)
)

// Advises is true for a sentence in which an agent speaks for a way.
func Advises(s prose.Sentence) bool {
	return !s.Cues.Has(prose.Asks) && (s.Cues.Has(prose.Decides) || advice().MatchString(s.Text))
}

// resolve finds what a typed reply answers in the agent's message.
func (r *Reply) resolve(message string) {
	sentences := prose.Sentences(message)
	closing := sentences[max(0, len(sentences)-closingSentences):]
	question := questionIn(closing)
	if pick, found := r.pick(offer.Lists(message), question != ""); found {
		r.choose(pick.List, pick.Chosen)
		for _, i := range pick.Refused {
			if len(pick.Chosen) == 0 {
				r.Declined = append(r.Declined, pick.Options[i])
			}
		}
		r.Force = max(r.Force, Choice)
		return
	}
	subject := prose.Subject(r.Words)
	r.Objects = objection().MatchString(r.Words)
	takesUp := assent().MatchString(r.Words) || pointer().MatchString(r.Words) || offer.IsLabel(r.Words)
	answers := question != "" && r.Force != Passing &&
		(len(subject) < ownSubject && r.Force != None || subject.Shared(prose.Subject(question)) >= 2)
	if !r.Objects && !takesUp && !answers {
		return
	}
	r.To = proposalIn(closing, question)
	if r.Objects && question == "" {
		r.To = objectedTo(sentences, r.Words, r.To)
	}
	// A yes to an errand is spent once that is done.
	if r.To != "" && !isErrand(r.To) {
		r.Force = max(r.Force, Choice)
	}
}

// pick finds the options that a reply takes: by label, or by name if it was asked and says little else.
func (r *Reply) pick(lists []*offer.List, asked bool) (offer.Pick, bool) {
	if pick, found := offer.ByLabel(lists, r.Words); found {
		// A numbered reply goes through the list, and picks nothing from it.
		inTurn := len(offer.Lists(r.Words)) > 0 && pick.Style == offer.Numbers
		return pick, !inTurn && (asked || pick.Bare || pick.Style == offer.Letters || pick.Word != "")
	}
	if !asked || r.Force == Passing || len(prose.Subject(r.Words)) > ownSubject {
		return offer.Pick{}, false
	}
	for _, l := range slices.Backward(lists) {
		if pick := l.ByName(r.Words); len(pick.Chosen) == 1 && l.Style != offer.Bullets {
			return pick, true
		}
	}
	return offer.Pick{}, false
}

// questionIn returns the last questions in a row, since "Or not?" needs the one before it.
func questionIn(sentences []prose.Sentence) string {
	var asked []string
	for _, s := range slices.Backward(sentences) {
		if s.Cues.Has(prose.Asks) || strings.HasPrefix(s.Text, "Let me know") {
			asked = slices.Insert(asked, 0, s.Text)
		} else if asked != nil {
			break
		}
	}
	return prose.Plain(strings.Join(asked, " "))
}

// proposalIn is a message's question, after its advice if the question leaves the subject out.
func proposalIn(closing []prose.Sentence, question string) string {
	if len(prose.Subject(question)) > ownSubject || isErrand(question) {
		return question
	}
	at := lastIndex(closing, Advises)
	if at < 0 && question != "" {
		at = lastIndex(closing, func(s prose.Sentence) bool { return !s.Cues.Has(prose.Asks) && !prose.SmallTalk(s.Text) })
	}
	if at < 0 {
		return question
	}
	return text.Line(prose.Plain(closing[at].Text) + " " + question)
}

// objectedTo is the last sentence that has most of a correction's terms, or else the advice, or else the last.
func objectedTo(sentences []prose.Sentence, correction, advised string) string {
	subject := prose.Subject(correction)
	found := advised
	if found == "" && len(sentences) > 0 {
		found = sentences[len(sentences)-1].Text
	}
	most := 1
	for _, s := range sentences {
		if shared := prose.Subject(s.Text).Shared(subject); shared >= most {
			found = s.Text
			most = shared
		}
	}
	return prose.Plain(found)
}

var offering = lazy.Regexp(`(?i)^((do you |would you )?(want|like) me to|(shall|should) i|ready to) `)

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
