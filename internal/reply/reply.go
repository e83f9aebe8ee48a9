// Package reply reads a person's turn: which words are their own, how much those
// bind the agent, and what they answer.
package reply

import (
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/offer"
	"kedge/internal/prose"
)

// Force is how much some words bind the agent.
type Force int

// The forces, from the least.
const (
	// None is small talk, or nothing but a pasted log.
	None Force = iota
	// Passing is a question or an errand, which its turn has dealt with.
	Passing
	// Task is any other statement or request.
	Task
	// Choice is a pick, an answer, a correction or a decision.
	Choice
	// Rule is meant to stand for the rest of the work.
	Rule
)

// Reply is what a person said on one matter.
type Reply struct {
	// Words are their own, without what they pasted.
	Words string
	Force Force
	// To is the agent's question or proposal that they answer, or "".
	To string
	// Chosen has the options that they took, and Declined the others of that list.
	Chosen, Declined []offer.Option
	// Objects is true for words that open by saying no.
	Objects bool
	// Asked is true for an answer to a question tool.
	Asked bool
}

var (
	assent = lazy.Regexp(`(?i)^\W*(y|yes|yeah|yep|yup|ok|okay|sure|agreed|exactly|sounds good|go ahead|go for it|` +
		`do it|do that|please do|lgtm|ja|oui|sí|si|sim|да|好|是的|可以|はい|네)([^\pL]|\p{Han}|$)`)
	objection = lazy.Regexp(`(?i)^\W*(no|nope|nah|not|don't|do not|wrong|actually|that's (not|wrong)|` +
		`nein|non|não|нет)([\s,.!:;—]|$)|^(不|いいえ|아니)`)
	preference = lazy.Regexp(`(?i)\b(should|instead|rather|prefer|only|make sure|needs? to|has to|` +
		`i (don't )?(like|want)|i'd like|i would(n't)?|we want|stays?|leave|keep|get rid of)\b`)
	questionOpening = lazy.Regexp(`(?i)^\W*((but|and|so|also|ok|then|hmm),? )*` +
		`((can|could|would|do|does|did|is|are|will|should)(n't|'t)? (we|you|i|it|that|this|there|the)|` +
		`what|why|how|where|when|which|who)\b`)
	errand = lazy.Regexp(`(?i)^\W*((ok|okay|yes|great|thanks|now|then|and|please|let's|can you|could you),? )*` +
		`(commit|push|pull|rebase|merge|run|re-?run|retry|try again|continue|proceed|look|take a look|check|review|` +
		`show|explain|(open|create|make) (a |the )?(draft )?(pr|pull request|commit))\b`)
)

// Read takes a person's turn, and the agent's latest messages before it, in order.
// The answers to a question tool are one reply each.
func Read(turn string, messages []string) []Reply {
	last := ""
	if len(messages) > 0 {
		last = messages[len(messages)-1]
	}
	var replies []Reply
	for _, answer := range offer.Answers(turn) {
		replies = append(replies, fromAnswer(answer, offer.Lists(last)))
	}
	if replies != nil {
		return replies
	}
	r := Reply{Words: ownWords(turn)}
	r.Force = forceOf(r.Words)
	if r.Words == "" || len(r.Words) > replyLength {
		return []Reply{r}
	}
	if offer.IsLabel(r.Words) {
		// The agent may have said more since it gave the options.
		for _, message := range slices.Backward(messages) {
			if r.pick(offer.Lists(message), "") {
				return []Reply{r}
			}
		}
		r.Force = max(r.Force, Choice)
	}
	r.resolve(last)
	return []Reply{r}
}

// Weigh is the force of a turn without the message before it, which takes far less time to tell.
func Weigh(turn string) Force {
	if offer.Answers(turn) != nil {
		return Choice
	}
	words := ownWords(turn)
	if offer.IsLabel(words) {
		return Choice
	}
	return forceOf(words)
}

func fromAnswer(answer offer.Answer, lists []*offer.List) Reply {
	r := Reply{Words: strings.TrimSpace(answer.Given + " " + answer.Notes), To: answer.Question, Asked: true}
	r.Force = max(Choice, forceOf(r.Words))
	for _, l := range lists {
		if l.Lead != prose.Plain(answer.Question) {
			continue
		}
		for _, option := range l.Options {
			// Several options are given with commas between them.
			if strings.Contains(", "+prose.Plain(answer.Given)+",", ", "+option.Title+",") {
				r.Chosen = append(r.Chosen, option)
			} else {
				r.Declined = append(r.Declined, option)
			}
		}
	}
	if r.Chosen == nil {
		// An answer in the person's own words may well agree with one of them.
		r.Declined = nil
	}
	return r
}

// forceOf is that of the strongest sentence.
func forceOf(words string) Force {
	force := None
	if strings.Contains(words, fence) {
		force = Task
	}
	for _, s := range prose.Sentences(words) {
		force = max(force, sentenceForce(s))
	}
	return force
}

func sentenceForce(s prose.Sentence) Force {
	question := s.Cues.Has(prose.Asks) && opensAsQuestion(s.Text)
	switch {
	case s.Cues.Has(prose.Prescribes|prose.Amends|prose.Revises|prose.Settles) && !question:
		return Rule
	case smallTalk(s) && !objection().MatchString(s.Text):
		return None
	case objection().MatchString(s.Text) || s.Cues.Has(prose.Decides|prose.Rejects):
		return Choice
	case !question && preference().MatchString(s.Text):
		return Choice
	case s.Cues.Has(prose.Asks):
		return Passing
	case errand().MatchString(s.Text) && !s.Cues.Has(prose.Negates):
		return Passing
	}
	return Task
}

// opensAsQuestion is false for a statement that only ends in a question, as "I dislike it, any others?" does.
func opensAsQuestion(sentence string) bool { return questionOpening().MatchString(sentence) }

// smallTalk is false for "stop at 7 retries", whose words alone are those of small talk.
func smallTalk(s prose.Sentence) bool {
	return prose.SmallTalk(s.Text) && !strings.ContainsAny(s.Text, "0123456789`")
}
