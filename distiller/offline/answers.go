package offline

import (
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/offer"
	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

var (
	adviceMark  = lazy.Regexp(`(?i)\s*[(（](recommended|empfohlen|recommandé|recomendado|рекомендуется|推荐|推奨)[)）]`)
	optionLabel = lazy.Regexp(`^(?i:option) \w\W+`)
)

func bareOption(title string) string {
	return optionLabel().ReplaceAllString(adviceMark().ReplaceAllString(title, ""), "")
}

// answered makes a note of each answer to a question tool, unless it asks back or is about the work in hand.
func (x *exchange) answered(answers []offer.Answer) (notes []vault.Proposal) {
	lists := offer.Lists(x.offer.Text)
	for _, a := range answers {
		given := statedPart(bareOption(a.Given))
		if given == "" || aboutTheSession(a.Question) || isChore(given) {
			continue
		}
		subject := a.Question
		if dangles(subject) && !prose.Names(subject) && x.topic() != "" {
			subject = joined(x.topic(), subject)
		}
		given, reason := firstAndRest(given)
		p := x.note(joined(subject, given), a.Question+`"="`+a.Given)
		p.Why = reason
		at := slices.IndexFunc(lists, func(l *offer.List) bool { return l.Lead == prose.Plain(a.Question) })
		if at >= 0 {
			addOptions(&p, lists[at], titlesIn(lists[at], a.Given))
		}
		notes = append(notes, p)
	}
	return notes
}

// firstAndRest keeps a long answer from swamping its claim: all but its first sentence is its reason.
func firstAndRest(given string) (first, rest string) {
	sentences := prose.Sentences(given)
	if len(given) < fullReason || len(sentences) == 0 {
		return given, ""
	}
	first = sentences[0].Text
	return first, strings.TrimSpace(strings.TrimPrefix(given, first))
}

// titlesIn finds the options of an answer, which has several if the question allowed that.
func titlesIn(l *offer.List, given string) (chosen []int) {
	for i, option := range l.Options {
		if option.Title != "" && strings.Contains(", "+bareOption(prose.Plain(given)), ", "+bareOption(option.Title)) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// answeredInTurn reads a numbered reply to a numbered list of questions.
func (x *exchange) answeredInTurn() (notes []vault.Proposal) {
	replies := offer.Lists(x.reply.Text)
	if len(replies) != 1 || replies[0].Style == offer.Bullets {
		return nil
	}
	for _, asked := range slices.Backward(offer.Lists(x.offer.Text)) {
		if asked.Style != replies[0].Style || len(asked.Options) < len(replies[0].Options) {
			continue
		}
		for i, given := range replies[0].Options {
			question := firstQuestion(asked.Options[i].Title + ": " + asked.Options[i].Detail)
			words := statedPart(given.Title + ". " + given.Detail)
			if namesSubject(question) && !aboutTheSession(question) && words != "" {
				p := x.note(joined(question, words), given.Line)
				p.Evidence = append(p.Evidence, x.offer.quote(asked.Options[i].Line))
				notes = append(notes, p)
			}
		}
		break
	}
	return notes
}

func firstQuestion(words string) string {
	if end := strings.IndexAny(words, "?？"); end >= 0 {
		return words[:end]
	}
	return ""
}

// statedPart is some words without the questions among them.
func statedPart(words string) string {
	var kept []string
	for _, s := range prose.Sentences(words) {
		if said := beforeQuestion(s); said != "" {
			kept = append(kept, prose.Plain(said))
		}
	}
	stated := strings.Join(kept, " ")
	if len(kept) < len(prose.Sentences(words)) && !namesSubject(stated) {
		return ""
	}
	return text.Clip(stated, 2*claimLength)
}
