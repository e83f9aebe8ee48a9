// Package terms turns text into search terms. The index, the pack and the
// comparison of conclusions all use it, so that they agree on what a word is.
package terms

import (
	"iter"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Longer runs are hashes and encoded data, which nobody searches for.
const maxWord = 64

// Of returns the terms of s in order: English words by their stem, identifiers
// whole and by their parts, and Chinese, Japanese and Korean as pairs.
func Of(s string) []string {
	var found []string
	for run := range runs(s) {
		if Unspaced(run[0]) {
			found = appendPairs(found, run)
		} else {
			found = appendWord(found, run)
		}
	}
	return found
}

// Word is one word of a text, however many terms it has.
type Word struct {
	// Spelt is the word as it stands in the text.
	Spelt string
	Term  string
	// Parts are the terms of an identifier's parts.
	Parts []string
}

// Words is Of, with the terms of each word together.
func Words(s string) (found []Word) {
	for run := range runs(s) {
		if Unspaced(run[0]) {
			for _, pair := range appendPairs(nil, run) {
				found = append(found, Word{Spelt: pair, Term: pair})
			}
		} else if own := appendWord(nil, run); len(own) > 0 {
			found = append(found, Word{string(run), own[0], own[1:]})
		}
	}
	return found
}

// runs yields each word, and each stretch of a script that does not mark word ends.
func runs(s string) iter.Seq[[]rune] {
	return func(yield func([]rune) bool) {
		runes := []rune(s)
		for start := 0; start < len(runes); {
			end := endOfRun(runes, start)
			if end > start && !yield(runes[start:end]) {
				return
			}
			start = max(end, start+1)
		}
	}
}

func endOfRun(runes []rune, start int) int {
	belongs := inWord
	if Unspaced(runes[start]) {
		belongs = Unspaced
	}
	end := start
	for end < len(runes) && belongs(runes[end]) {
		end++
	}
	// C++, C# and F# are not the letters C and F.
	isLetter := end-start == 1 && inWord(runes[start])
	for isLetter && end < len(runes) && end-start < 3 && (runes[end] == '+' || runes[end] == '#') {
		end++
	}
	return end
}

// Unspaced reports whether r belongs to a script that does not mark word ends.
func Unspaced(r rune) bool {
	return r >= 0x1100 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func inWord(r rune) bool {
	return r == '_' || (unicode.IsLetter(r) || unicode.IsDigit(r) || r > 0x7F && unicode.IsMark(r)) && !Unspaced(r)
}

func appendPairs(found []string, run []rune) []string {
	for i, r := range run {
		if len(run) == 1 || unicode.Is(unicode.Han, r) {
			found = append(found, string(r))
		}
		if i > 0 {
			found = append(found, string(run[i-1:i+1]))
		}
	}
	return found
}

func appendWord(found []string, word []rune) []string {
	if len(word) > maxWord {
		return found
	}
	parts := identifierParts(word)
	if len(parts) > 1 {
		found = append(found, stem(strings.Join(parts, "")))
	}
	for _, part := range parts {
		if !stopWords[part] && (len(part) > 1 || unicode.IsDigit(rune(part[0]))) {
			found = append(found, stem(part))
		}
	}
	return found
}

// identifierParts splits parseHTTPConfig and max_retry_count into lower-case words.
func identifierParts(word []rune) []string {
	var parts []string
	start := 0
	cut := func(end, next int) {
		if end > start {
			parts = append(parts, strings.ToLower(string(word[start:end])))
		}
		start = next
	}
	for i, r := range word {
		switch {
		case r == '_':
			cut(i, i+1)
		case i > 0 && unicode.IsUpper(r):
			// The s of "URLs" is a plural and no new word.
			startsWord := i+2 < len(word) && unicode.IsLower(word[i+1])
			if !unicode.IsUpper(word[i-1]) || startsWord {
				cut(i, i)
			}
		}
	}
	cut(len(word), 0)
	return parts
}

func stem(word string) string {
	// 408s and 30s are found by 408 and 30.
	if number := strings.TrimSuffix(word, "s"); strings.Trim(number, "0123456789") == "" {
		return number
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// Set is the distinct terms of a text.
type Set map[string]bool

// SetOf returns the distinct terms of the texts.
func SetOf(texts ...string) Set {
	set := Set{}
	for _, s := range texts {
		for _, term := range Of(s) {
			set[term] = true
		}
	}
	return set
}

// Shared counts the terms that are in both sets.
func (s Set) Shared(other Set) (count int) {
	for term := range s {
		if other[term] {
			count++
		}
	}
	return count
}

// Within is the share of the terms of s that other has too.
func (s Set) Within(other Set) float64 {
	return float64(s.Shared(other)) / float64(max(1, len(s)))
}

// Likeness is the Jaccard index of two sets: 1 when they are the same.
func (s Set) Likeness(other Set) float64 {
	shared := s.Shared(other)
	return float64(shared) / float64(max(1, len(s)+len(other)-shared))
}

var stopWords = func() Set {
	set := Set{}
	for word := range strings.FieldsSeq(`a about after again all also am an and any are aren as at be because been before being
		both but by can could couldn did didn do does doesn doing don during each for from had has have having he her here him
		his how if in into is isn it its itself just let ll me might more most much must my no nor not now of on or other our
		ours please re shall she should shouldn so some such than that the their them then there these they this those
		through to too us ve very was wasn we were weren what when where whether which while who whom why will with won would
		wouldn you your`) {
		set[word] = true
	}
	return set
}()
