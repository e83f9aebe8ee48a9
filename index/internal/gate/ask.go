package gate

import (
	"slices"
	"strings"

	"kedge/internal/failure"
	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// A prompt of more bytes than this is mostly something pasted.
	longPrompt = 800
	// Of a very long one, only this many bytes at each end are read.
	readAtEachEnd = 32 << 10
	// ofEachKind is how many opening sentences, closing ones, questions and errors stand for a long prompt.
	ofEachKind = 2
	partLength = 300
)

// Ask is what a prompt asks.
type Ask struct {
	// Words are those to search for: the prompt, less what is only pasted.
	Words string
	// Direct is true for a short question about a reason or a past choice.
	Direct bool
	parts  [][]askedWord
}

// askedWord has its rarity at hand, since it is weighed against every hit.
type askedWord struct {
	terms.Word
	rarity float64
}

var looksBack = lazy.Regexp(`(?i)^\W*(?:\w+\W+)?(?:why|how come|(?:what|which|where|when|how)(?: \w+){0,2} (?:did|was|were|have we)|did(?:n.t)? we|have we)\b`)

// Read takes a prompt apart.
func Read(prompt string) Ask {
	const directWords = 14
	a := Several(partsOf(prompt)...)
	a.Direct = len(prompt) <= partLength && len(strings.Fields(prompt)) <= directWords && looksBack().MatchString(prompt)
	return a
}

// Several is an ask that is about any one of some texts.
func Several(texts ...string) Ask {
	a := Ask{Words: strings.Join(texts, "\n")}
	for _, part := range texts {
		var words []askedWord
		for clause := range strings.FieldsFuncSeq(part, func(r rune) bool { return strings.ContainsRune(",;!?\n", r) }) {
			for _, word := range terms.Words(clause) {
				words = append(words, askedWord{word, rarityOf(word)})
			}
			// A word without a term ends a phrase.
			words = append(words, askedWord{})
		}
		a.parts = append(a.parts, words)
	}
	return a
}

// location matches a link's host and owner, and the folders that lead to a checkout. They are
// many words, which say whose machine or account it is and nothing of the matter.
var location = lazy.Regexp(`https?://(?:[^\s/]+/){0,3}|(?:/Users|/home|[A-Z]:\\Users)[/\\][^\s/\\]+`)

// logged matches a line of a log or of a stack trace.
var logged = lazy.Regexp(`^\W*(?:\d+[-:/]\d|(?:INFO|DEBUG|WARN|WARNING|TRACE)\b|at \S+(?:$| ?\()|File ")`)

// partsOf returns the texts by which a prompt is judged. Being about any one of them is enough.
func partsOf(prompt string) []string {
	if len(prompt) > 2*readAtEachEnd {
		prompt = prompt[:readAtEachEnd] + "\n" + prompt[len(prompt)-readAtEachEnd:]
	}
	prompt = location().ReplaceAllString(prompt, "")
	var said, questions []string
	for _, s := range prose.Sentences(prompt) {
		if logged().MatchString(s.Text) {
			continue
		}
		if s.Cues.Has(prose.Asks) {
			questions = append(questions, s.Text)
		}
		said = append(said, s.Text)
	}
	parts := slices.Concat(first(failure.Errors(prompt)), last(questions))
	if len(prompt) <= longPrompt {
		return vault.Distinct(slices.Concat([]string{prompt}, said[:min(len(said), 1)], parts))
	}
	// People say what they want before what they paste, or after it. A plan says it in its title.
	_, title, _ := strings.Cut("\n"+prompt, "\n# ")
	title, _, _ = strings.Cut(title, "\n")
	parts = append(parts, title+"\n"+strings.Join(first(said), "\n"), strings.Join(last(said), "\n"))
	for i := range parts {
		parts[i] = text.Clip(parts[i], partLength)
	}
	return parts
}

func first(all []string) []string { return all[:min(len(all), ofEachKind)] }

func last(all []string) []string { return all[max(0, len(all)-ofEachKind):] }
