// Package words splits text into words. It has no stemmer, so the capture hook may link it.
package words

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Runs yields each word, and each stretch of a script that does not mark word ends.
func Runs(s string) iter.Seq[[]rune] {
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

// AppendPairs adds the terms of a run of an unspaced script: its pairs, and each Chinese character.
func AppendPairs(found []string, run []rune) []string {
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

// Parts splits parseHTTPConfig and max_retry_count into lower-case words.
func Parts(word []rune) []string {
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

// IsStop is true for an English word, in lower case, that says nothing of a subject.
func IsStop(word string) bool { return stopWords()[word] }

var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about after again all also am an and any are aren as at be because been before being
		both but by can could couldn did didn do does doesn doing don during each for from had has have having he her here him
		his how if in into is isn it its itself just let ll me might more most much must my no nor not now of on or other our
		ours please re shall she should shouldn so some such than that the their them then there these they this those
		through to too us ve very was wasn we were weren what when where whether which while who whom why will with won would
		wouldn you your`) {
		set[word] = true
	}
	return set
})

// Roots returns a rough stem of each word of a text, once. It is good enough to find texts that may be alike.
func Roots(s string) []string {
	var roots []string
	for run := range Runs(s) {
		if Unspaced(run[0]) {
			roots = AppendPairs(roots, run)
			continue
		}
		for _, part := range Parts(run) {
			if len(part) > 1 && !IsStop(part) {
				roots = append(roots, root(part))
			}
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func root(word string) string {
	const shortest, longest = 3, 6
	for _, suffix := range []string{"s", "ing", "ed", "e", "i", "y"} {
		if len(word) >= shortest+len(suffix) {
			word = strings.TrimSuffix(word, suffix)
		}
	}
	// A doubled letter comes and goes with the suffix, as in "pin" and "pinned".
	letters := slices.Compact([]rune(word))
	return string(letters[:min(len(letters), longest)])
}
