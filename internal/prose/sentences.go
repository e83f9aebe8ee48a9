// Package prose reads argument out of text by rules alone: where the sentences
// are, which give a decision or a reason, and whether two disagree.
package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"kedge/internal/lazy"
	"kedge/internal/text"
)

// Sentence is a verbatim part of a text.
type Sentence struct {
	Text string
	// Heading is the last heading or label above it.
	Heading string
	// Paragraph numbers the block that it is in; each list item is one.
	Paragraph int
	Item      bool
	Cues      Cue
	Words     int
}

// Sentences splits Markdown, leaving out code, tables and headings.
func Sentences(markdown string) []Sentence {
	var found []Sentence
	var heading string
	paragraph, fenced := 0, false
	for _, line := range unwrapped(markdown) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
			continue
		}
		if fenced || line == "" || text.HasAnyPrefix(line, "|", "---", "<", "$ ") {
			continue
		}
		line, item := withoutBullet(strings.TrimLeft(line, "> "))
		if isHeading(line) {
			heading = strings.Trim(line, "#*: ")
			continue
		}
		paragraph++
		for _, s := range split(line) {
			found = append(found, Sentence{s, heading, paragraph, item, CuesIn(s), countWords(s)})
		}
	}
	return found
}

// unwrapped returns the lines, with a sentence that was broken by hand joined again.
func unwrapped(markdown string) (lines []string) {
	for line := range strings.SplitSeq(markdown, "\n") {
		first, _ := utf8.DecodeRuneInString(line)
		if n := len(lines) - 1; n >= 0 && unicode.IsLower(first) && len(lines[n]) > 50 && len(lines[n]) < 1000 &&
			!strings.ContainsAny(lines[n][len(lines[n])-1:], ".!?:;{}`|") && lines[n][0] != '#' {
			lines[n] += "\n" + line
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

func withoutBullet(line string) (string, bool) {
	if text.HasAnyPrefix(line, "- ", "* ", "+ ", "• ") {
		_, rest, _ := strings.Cut(line, " ")
		return strings.TrimSpace(rest), true
	}
	if rest := strings.TrimLeft(line, "0123456789"); rest != line && text.HasAnyPrefix(rest, ". ", ") ") {
		return strings.TrimSpace(rest[2:]), true
	}
	return line, false
}

func isHeading(line string) bool {
	bold := strings.HasPrefix(line, "**") && strings.Count(line, "**") == 2 && strings.HasSuffix(strings.TrimSuffix(line, ":"), "**")
	return strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ") || bold && countWords(line) <= 7
}

func split(line string) (sentences []string) {
	start, inCode := 0, false
	for i, r := range line {
		end := i + utf8.RuneLen(r)
		switch {
		case r == '`':
			inCode = !inCode
			continue
		case inCode || i < start:
			continue
		case r == '.' || r == '!' || r == '?':
			end = len(line) - len(strings.TrimLeft(line[end:], `*_)"'”`))
			if end < len(line) && line[end] != ' ' && line[end] != '\n' || abbreviated(line[start:i]) {
				continue
			}
		case r != '。' && r != '！' && r != '？':
			continue
		}
		sentences, start = append(sentences, strings.TrimSpace(line[start:end])), end
	}
	if rest := strings.TrimSpace(line[start:]); rest != "" {
		sentences = append(sentences, rest)
	}
	return sentences
}

func abbreviated(before string) bool {
	word := strings.ToLower(before[strings.LastIndexAny(before, " (")+1:])
	return word == "e.g" || word == "i.e" || word == "vs" || word == "cf" || word == "approx" || strings.HasSuffix(word, ".")
}

// countWords takes two characters of an unspaced script as a word.
func countWords(s string) int {
	wide := 0
	for _, r := range s {
		if r >= 0x3040 && r < 0xA000 {
			wide++
		}
	}
	return len(strings.Fields(s)) + wide/2
}

// Plain is a sentence on one line, without Markdown's emphasis.
func Plain(s string) string {
	return text.Line(strings.NewReplacer("**", "", "✅", "", "❌", "", "⚠️", "").Replace(s))
}

var namePattern = lazy.Regexp("`|" + `\w[_./]\w|^\pL+-\pL+ |\p{Ll} \p{Lu}\pL|\p{Ll}\p{Lu}`)

// Names reports whether a sentence holds code or a proper name.
func Names(sentence string) bool { return namePattern().MatchString(sentence) }
