// Package gate tells whether a prompt is about a note or a passage.
//
// Each word of the prompt has a weight, from nearly 0 for one that every programmer uses daily to 1
// for a name. A text's strength is the weight of the words that it has, over the root of the weight of
// them all: a long prompt has more words to match by accident. It does not depend on the other
// hits, so the best of a poor lot stays out.
package gate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"kedge/index/corpus"
	"kedge/index/internal/everyday"
	"kedge/internal/terms"
	"kedge/internal/words"
)

// What a word's weight is multiplied by, for how a text has it.
const (
	inTitle   = 1
	repeated  = 0.9
	inPassing = 0.75
	// byParts is for an identifier whose parts a text has, though not as one name.
	byParts = 0.5
	// exact is for an identifier, and for the words of a cue or an option that is named whole.
	exact = 1.25
	// inPhrase is added for a word that follows the same word in both, as in a path or an error's text.
	inPhrase = 0.5
)

const (
	// scale puts strengths on the scale of the floors of package pack.
	scale = 1.25
	// A prompt counts as weighing at least this, so that a few light words are not a strong match.
	leastMass = 1.5
	// A passage with more distinct terms than this has more chances to match, and one with fewer has fewer.
	usualPassage = 100
	// tellingRarity is the least of a word that can say what a text is about, and nameRarity
	// of one that can do so alone.
	tellingRarity = 8
	nameRarity    = 15
)

// Verdict is how far a prompt is about a text.
type Verdict struct {
	Strength float64
	// Matched are the prompt's words that count.
	Matched []string
	// fault says why matched words have no strength.
	fault string
}

// Explain gives the reason why a text passes a floor or does not.
func (v Verdict) Explain(floor float64) string {
	words := strings.Join(v.Matched[:min(len(v.Matched), 8)], ", ")
	switch {
	case len(v.Matched) == 0:
		return "it has only everyday words of those asked"
	case v.fault != "":
		return "it has " + words + ", " + v.fault
	case v.Strength < floor:
		return fmt.Sprintf("it has %s: strength %.2f, under the floor of %.2f", words, v.Strength, floor)
	}
	return fmt.Sprintf("it has %s: strength %.2f, over the floor of %.2f", words, v.Strength, floor)
}

// Text is what the gate knows of a note, a concept or a passage.
type Text struct {
	// credit is by term.
	credit map[string]float64
	pairs  map[[2]string]bool
	// names are cues, rejected options and the like, which count for more when they are named whole.
	names []terms.Set
	// proper are terms that count as rare, whatever the table says.
	proper terms.Set
	// length scales the strength of a passage.
	length float64
}

// TextOf reads a hit's document.
func TextOf(hit corpus.Hit) Text {
	if hit.Passage != nil {
		t := newText(hit.Fields())
		t.length = math.Pow(usualPassage/float64(max(len(t.credit), usualPassage/2)), 0.3)
		return t
	}
	names := slices.Clone(hit.Conclusion.Cues)
	for _, rejected := range hit.Conclusion.Rejected {
		names = append(names, rejected.Option)
	}
	return newText(hit.Fields(), names...)
}

// Concept reads a concept. In its project its name is a name, even if it is an everyday word.
func Concept(name, definition string) Text {
	t := newText(corpus.Fields{Title: terms.Of(name), Text: terms.Of(definition)})
	t.proper = terms.SetOf(name)
	return t
}

// newText reads a document's terms, and the names that it goes by.
func newText(fields corpus.Fields, names ...string) Text {
	t := Text{credit: map[string]float64{}, pairs: map[[2]string]bool{}, length: 1}
	for _, term := range fields.Text {
		if t.credit[term] > 0 {
			t.credit[term] = repeated
		} else {
			t.credit[term] = inPassing
		}
	}
	for _, term := range fields.Title {
		t.credit[term] = inTitle
	}
	for _, field := range [][]string{fields.Title, fields.Text} {
		for i := 1; i < len(field); i++ {
			t.pairs[[2]string{field[i-1], field[i]}] = true
		}
	}
	for _, name := range names {
		t.names = append(t.names, terms.SetOf(name))
	}
	return t
}

// Weigh judges a text by the part of the prompt that is most about it. share gives the share
// of the vault's documents that hold a term.
func (a Ask) Weigh(t Text, share func(term string) float64) (best Verdict) {
	for _, part := range a.parts {
		v := weigh(part, t, share)
		if v.Strength > best.Strength || len(best.Matched) == 0 {
			best = v
		}
	}
	return best
}

func weigh(part []askedWord, t Text, share func(string) float64) (v Verdict) {
	named := namedWhole(part, t)
	var mass, matched, before float64
	var previous string
	var standsAlone bool
	seen := terms.Set{}
	for _, word := range part {
		follows := t.pairs[[2]string{previous, word.Term}]
		previous = lastTerm(word)
		if seen[word.Term] || word.Term == "" {
			continue
		}
		seen[word.Term] = true
		rarity := word.rarity
		if t.proper[word.Term] {
			rarity = everyday.Rarest
		}
		weight := weightOf(rarity) * math.Pow(1-share(word.Term), 2)
		mass += weight
		credit := weight * t.creditFor(word, named[word.Term])
		matched += credit
		if follows {
			matched += inPhrase * min(credit, before)
		}
		before = credit
		if credit > 0 && rarity >= tellingRarity {
			v.Matched = append(v.Matched, word.Spelt)
			standsAlone = rarity >= nameRarity && t.credit[word.Term] == inTitle
		}
	}
	if len(v.Matched) < 2 && (!standsAlone || matched < mass/2) {
		v.fault = "and one word is enough only if it is a name and most of what is asked"
		return v
	}
	v.Strength = scale * t.length * matched / math.Sqrt(max(mass, leastMass))
	return v
}

// namedWhole returns the terms of those of a text's names that some words have all of.
func namedWhole(words []askedWord, t Text) terms.Set {
	asked := terms.Set{}
	for _, word := range words {
		asked[word.Term] = true
	}
	named := terms.Set{}
	for _, name := range t.names {
		if name.Within(asked) == 1 {
			maps.Copy(named, name)
		}
	}
	return named
}

func (t Text) creditFor(word askedWord, named bool) float64 {
	credit := t.credit[word.Term]
	lacks := func(part string) bool { return t.credit[part] == 0 }
	switch {
	case credit > 0 && (named || len(word.Parts) > 0):
		return credit * exact
	case credit == 0 && len(word.Parts) > 1 && !slices.ContainsFunc(word.Parts, lacks):
		return byParts
	}
	return credit
}

func lastTerm(word askedWord) string {
	if len(word.Parts) > 0 {
		return word.Parts[len(word.Parts)-1]
	}
	return word.Term
}

// rarityOf corrects the table, which knows English alone. In any language the shortest words are the commonest.
func rarityOf(word terms.Word) float64 {
	const short = 11
	letters := []rune(word.Spelt)
	rarity := everyday.Rarity(word.Term)
	switch {
	case len(letters) < 3 && unicode.IsDigit(letters[0]), len(letters) == 1:
		return min(rarity, tellingRarity-1)
	case len(letters) <= 3 && unicode.IsLower(letters[0]), words.Unspaced(letters[0]):
		return min(rarity, short)
	}
	return rarity
}

func weightOf(rarity float64) float64 {
	const commonest = 6
	return (rarity - commonest) / (everyday.Rarest - commonest)
}

// Telling returns the terms of some words that are rare enough to tie two statements together.
func Telling(words string) terms.Set {
	const least = 11
	set := terms.Set{}
	for _, word := range terms.Words(words) {
		if rarityOf(word) >= least {
			set[word.Term] = true
		}
	}
	return set
}
