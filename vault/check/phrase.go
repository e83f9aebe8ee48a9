package check

import (
	"slices"
	"strings"
	"unicode"

	"kedge/vault/internal/code"
	"kedge/vault/internal/source"
)

// view is one reading of a file: all of its text, or only its code.
type view struct {
	files   *source.Files
	file    string
	name    string
	content string
}

// derive computes another spelling of the view, once.
func (v view) derive(name string, compute func(content string) string) view {
	v.name += " " + name
	v.content, _ = source.Memo(v.files, v.name, v.file, func() (string, error) { return compute(v.content), nil })
	return v
}

func (v view) code() view {
	return v.derive("code", func(content string) string { return code.Strip(v.file, content) })
}

func (v view) tokens() string { return v.derive("tokens", tokenize).content }

// prose reads the view as text that may have been re-wrapped: a * or > at the
// start of a line may be an operator or a leader.
func (v view) prose() string {
	return v.derive("prose", func(content string) string { return tokenize(withoutLeaders(content)) }).content
}

func hasComments(v view) bool { return v.code().content != v.content }

// phrase is the value of a contains or lacks check.
type phrase struct {
	text, tokens string
	// words are the tokens that every spelling of it has.
	words []string
}

func newPhrase(value string) phrase {
	p := phrase{text: strings.TrimRight(value, ", \n")}
	p.tokens = tokenize(p.text)
	p.words = slices.DeleteFunc(strings.Fields(p.tokens), func(token string) bool {
		return !strings.ContainsFunc(token, unicode.IsLetter) && !strings.ContainsFunc(token, unicode.IsDigit)
	})
	return p
}

// mayBeIn rules out most files without tokenizing them.
func (p phrase) mayBeIn(content string) bool {
	return !slices.ContainsFunc(p.words, func(word string) bool { return !strings.Contains(content, word) })
}

// in reports whether a view has the phrase, however it is wrapped.
func (p phrase) in(v view) bool {
	if p.verbatimIn(v) {
		return true
	}
	// Code that the value shows as commented out must not match it switched on.
	if strings.ContainsAny(p.text, "={") {
		return strings.Contains(v.prose(), p.tokens)
	}
	return strings.Contains(v.prose(), tokenize(withoutLeaders(p.text)))
}

// verbatimIn reports whether a view has the phrase's very tokens.
func (p phrase) verbatimIn(v view) bool {
	// Mostly the value stands as it was written, and only its own lines need a look.
	before, after, found := strings.Cut(v.content, p.text)
	if found {
		rest, _, _ := strings.Cut(after, "\n")
		lines := before[strings.LastIndexByte(before, '\n')+1:] + p.text + rest
		if len(lines) < 1000 && strings.Contains(tokenize(lines), p.tokens) {
			return true
		}
	}
	return strings.Contains(v.tokens(), p.tokens)
}

// inCode reports whether a file's code has the phrase. If the phrase has comments
// of its own, the code must have the rest, and the file must have those comments.
func (p phrase) inCode(text view) bool {
	if p.verbatimIn(text.code()) {
		return true
	}
	stripped := code.Strip(text.file, p.text)
	commented := commentedLines(p.text, stripped)
	if len(commented) == 0 || strings.TrimSpace(stripped) == "" || !newPhrase(stripped).verbatimIn(text.code()) {
		return false
	}
	return p.in(text) || !slices.ContainsFunc(commented, func(line string) bool { return !newPhrase(line).in(text) })
}

// commentedLines lists the lines of a value that have a comment. A value may be a
// piece of a string, such as a URL, so it has none unless each follows a space.
func commentedLines(value, stripped string) (lines []string) {
	offset := 0
	for line := range strings.Lines(value) {
		same := 0
		for same < len(line) && line[same] == stripped[offset+same] {
			same++
		}
		offset += len(line)
		if same == len(line) {
			continue
		}
		if same > 0 && !unicode.IsSpace(rune(line[same-1])) {
			return nil
		}
		lines = append(lines, line)
	}
	return lines
}
