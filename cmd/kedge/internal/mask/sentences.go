package mask

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kedge/internal/lazy"
	"kedge/internal/text"
	"kedge/vault"
)

// A shorter sentence, such as "Run the tests.", is said too often to be taken for a copy.
const (
	minLetters = 16
	minWords   = 3
)

var sentenceEnd = lazy.Regexp(`[.!?]\s|[\n。！？]`)

// sentences holds the letters of each sentence, under the first minLetters bytes of them.
type sentences map[string][]string

// Sentences masks each whole sentence of some texts, whatever its case, wrapping and punctuation.
func Sentences(texts []string) *Mask {
	all := sentences{}
	for _, whole := range texts {
		for _, sentence := range append(sentenceEnd().Split(whole, -1), whole) {
			all.add(sentence)
		}
	}
	return &Mask{inText: all.find, inName: all.find, mark: vault.ForgottenWords}
}

func (all sentences) add(sentence string) {
	letters := text.Letters(sentence)
	short := len(strings.Fields(sentence)) < minWords && !strings.ContainsFunc(sentence, unspaced)
	if short || len(letters) < minLetters {
		return
	}
	key := letters[:minLetters]
	if !slices.Contains(all[key], letters) {
		all[key] = append(all[key], letters)
	}
}

func (all sentences) find(s string) (found []span) {
	if len(all) == 0 {
		return nil
	}
	var letters []byte
	var previous rune
	for start, r := range s {
		begins := isLetter(r) && !joined(previous, r)
		previous = r
		if !begins {
			continue
		}
		letters, _ = readLetters(letters[:0], s[start:], minLetters)
		if len(letters) < minLetters {
			break
		}
		for _, sentence := range all[string(letters[:minLetters])] {
			read, size := readLetters(nil, s[start:], len(sentence))
			last, _ := utf8.DecodeLastRune(read)
			next, _ := utf8.DecodeRuneInString(s[start+size:])
			if string(read) == sentence && !joined(last, next) {
				found = append(found, span{start, start + size})
			}
		}
	}
	return found
}

// readLetters appends the letters at the start of s, in lower case, until there are
// count bytes of them. size is how much of s that took.
func readLetters(letters []byte, s string, count int) (read []byte, size int) {
	for at, r := range s {
		if len(letters) >= count {
			return letters, at
		}
		if isLetter(r) {
			letters = utf8.AppendRune(letters, unicode.ToLower(r))
		}
	}
	return letters, len(s)
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// unspaced is true for a letter of a script that puts no spaces between words.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// joined reports whether two neighbouring characters are of one word.
func joined(a, b rune) bool { return isLetter(a) && isLetter(b) && !unspaced(a) && !unspaced(b) }
