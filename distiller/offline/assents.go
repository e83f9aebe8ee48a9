package offline

import (
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/vault"
)

// A yes answers one of this many sentences at the end of a message.
const lastSentences = 8

// agreed resolves a yes against the proposal that it answers. A yes to work for
// which no reason was given settles nothing that the diff does not show.
func (x *exchange) agreed() []vault.Proposal {
	if !assents(x.reply.Text) {
		return nil
	}
	question := x.question()
	sentences := prose.Sentences(x.offer.Text)
	asked := proposed(question)
	if isChore(asked) || strings.Contains(asked, ", or ") {
		return nil
	}
	said, claim := question, asked
	if advice := lastAdvice(sentences); !standsAlone(claim) || advice < 0 && reasonFor(sentences, claim) == "" {
		if advice < 0 {
			advice = x.singledOut(sentences)
		}
		if advice < 0 {
			return nil
		}
		said = sentences[advice].Text
		claim = recommends().ReplaceAllString(withoutOpener(prose.Plain(said)), "")
	}
	p := x.note(sentence(claim), x.reply.Text)
	p.Evidence = append(p.Evidence, x.offer.quote(said))
	if p.Why = reasonIn(claim); p.Why == "" {
		if reason := reasonFor(sentences, claim); reason != "" && reason != said {
			p.Why = prose.Plain(reason)
			p.Evidence = append(p.Evidence, x.offer.quote(reason))
		}
	}
	addConditions(&p, claim)
	addPremise(&p, p.Why)
	return []vault.Proposal{p}
}

// singledOut finds the sentence, near the end of a message, whose name in code a yes repeats.
func (x *exchange) singledOut(sentences []prose.Sentence) int {
	if len(x.edited()) == 0 {
		return -1
	}
	first, _, _ := strings.Cut(strings.ToLower(withoutOpener(x.reply.Text)), ",")
	repeated := func(span string) bool {
		return slices.Contains(strings.Fields(first), strings.ToLower(strings.Trim(span, "`")))
	}
	for i := len(sentences) - 1; i >= max(0, len(sentences)-lastSentences); i-- {
		s := sentences[i]
		if slices.ContainsFunc(codeSpan().FindAllString(s.Text, -1), repeated) && !s.Cues.Has(prose.Asks) && standsAlone(prose.Plain(s.Text)) {
			return i
		}
	}
	return -1
}

// reasonFor is the last sentence that argues about a claim's subject, or "".
func reasonFor(sentences []prose.Sentence, claim string) string {
	subject := prose.Subject(claim)
	for _, s := range slices.Backward(sentences) {
		argues := s.Cues.Has(prose.Explains|prose.Rejects|prose.Diagnoses) && !s.Cues.Has(prose.Asks)
		if argues && standsAlone(prose.Plain(s.Text)) && !strings.HasSuffix(s.Text, ":") && prose.Subject(s.Text).Shared(subject) >= 2 {
			return s.Text
		}
	}
	return ""
}

// opensProposal is true for the first sentence under a heading such as "Fix".
func opensProposal(sentences []prose.Sentence, i int) bool {
	heading := sentences[i].Heading
	return proposing().MatchString(heading) && (i == 0 || sentences[i-1].Heading != heading)
}

// lastAdvice finds, near the end of a message, a sentence that speaks for a way and stands alone.
func lastAdvice(sentences []prose.Sentence) int {
	for i := len(sentences) - 1; i >= max(0, len(sentences)-lastSentences); i-- {
		s := sentences[i]
		words := withoutOpener(prose.Plain(s.Text))
		advises := s.Cues.Has(prose.Decides|prose.Settles) || prose.RulesOut(words) || recommends().MatchString(words)
		headed := opensProposal(sentences, i)
		if (headed || advises && !strings.HasSuffix(words, ":")) && !s.Cues.Has(prose.Asks) && standsAlone(words) && !isChore(words) {
			return i
		}
	}
	return -1
}
