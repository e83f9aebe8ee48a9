// Package terms turns text into search terms. The index, the pack and the
// comparison of conclusions all use it, so that they agree on what a word is.
package terms

import (
	"strings"
	"unicode"

	"kedge/internal/words"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Longer runs are hashes and encoded data, which nobody searches for.
const maxWord = 64

// Of returns the terms of s in order: English words by their stem, identifiers
// whole and by their parts, and Chinese, Japanese and Korean as pairs.
func Of(s string) []string {
	var found []string
	for run := range words.Runs(s) {
		if words.Unspaced(run[0]) {
			found = words.AppendPairs(found, run)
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
	for run := range words.Runs(s) {
		if words.Unspaced(run[0]) {
			for _, pair := range words.AppendPairs(nil, run) {
				found = append(found, Word{Spelt: pair, Term: pair})
			}
		} else if own := appendWord(nil, run); len(own) > 0 {
			found = append(found, Word{string(run), own[0], own[1:]})
		}
	}
	return found
}

func appendWord(found []string, word []rune) []string {
	if len(word) > maxWord {
		return found
	}
	parts := words.Parts(word)
	if len(parts) > 1 {
		found = append(found, stem(strings.Join(parts, "")))
	}
	for _, part := range parts {
		if !words.IsStop(part) && (len(part) > 1 || unicode.IsDigit(rune(part[0]))) {
			found = append(found, stem(part))
		}
	}
	return found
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
