package cite

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/text"
	"kedge/vault/internal/code"
	"kedge/vault/internal/keyfile"
)

// maxText is how much of a passage is read.
const maxText = 8000

// mention is a word of a text that may name something.
type mention struct {
	text string
	// quoted is true for a word that is set as code.
	quoted bool
	// called is true for one that a bracket follows, as in name().
	called bool
	// rejected is true if the text turns it down, or says that it is absent.
	rejected bool
	// example is true if it only illustrates a rule, which outlives it.
	example bool
	// start and end are its place in the text.
	start, end int
	// previous is the word before it, and next are those after it in its clause.
	previous string
	next     []string
	// sentence holds it, and may give its value.
	sentence string
}

var (
	address  = lazy.Regexp(`[a-z]+://[^\s)\x60>]+|<!--.*?-->`)
	codeSpan = lazy.Regexp("`[^`\n]+`")
	// A word ends where the script changes, since some languages put no space there.
	word = lazy.Regexp(`[\p{Latin}\d_@$~./:*+{<-][\p{Latin}\d_@$~./:*+{}<>\[\]\\-]*`)
	// clauseEnd is found in the text between two words.
	clauseEnd   = lazy.Regexp(`[,;:!?.()|\n—–，。；：！？（）、]|&&| - `)
	sentenceEnd = lazy.Regexp(`[.!?]\s|[。！？\n]`)
)

func mentionsIn(words string, fenced bool) (all []mention) {
	words = address().ReplaceAllStringFunc(text.Head(words, maxText), func(s string) string { return strings.Repeat(" ", len(s)) })
	spans := codeSpan().FindAllStringIndex(words, -1)
	for _, at := range word().FindAllStringIndex(words, -1) {
		m := trimmed(words, at[0], at[1])
		if m.text == "" {
			continue
		}
		m.quoted = fenced || slices.ContainsFunc(spans, func(span []int) bool { return span[0] < m.start && m.end < span[1] })
		m.called = strings.HasPrefix(words[m.end:], "(")
		m.example = isExample(words[:m.start])
		all = append(all, m)
	}
	sentences := sentenceEnd().FindAllStringIndex(words, -1)
	for i := range all {
		m := &all[i]
		m.sentence = sentenceAt(words, sentences, m.start)
		if i > 0 {
			m.previous = strings.ToLower(all[i-1].text)
		}
		for j := i + 1; j < len(all) && j <= i+5 && !clauseEnd().MatchString(words[all[j-1].end:all[j].start]); j++ {
			m.next = append(m.next, all[j].text)
		}
	}
	markRejected(words, all)
	return all
}

// trimmed takes punctuation and Markdown's emphasis off a word.
func trimmed(words string, start, end int) mention {
	w := strings.TrimRight(words[start:end], `.:\`)
	for _, mark := range []string{"**", "*"} {
		if inner, marked := strings.CutPrefix(w, mark); marked && !text.HasAnyPrefix(inner, ".", "/") {
			w = inner
			start += len(mark)
		}
	}
	if !strings.HasSuffix(w, "/**") {
		w = strings.TrimRight(strings.TrimSuffix(w, "**"), ".:")
	}
	if !strings.Contains(w, "[") {
		w, _, _ = strings.Cut(w, "]")
	}
	if text.Letters(w) == "" {
		return mention{}
	}
	return mention{text: w, start: start, end: start + len(w)}
}

func sentenceAt(words string, ends [][]int, at int) string {
	start := 0
	for _, end := range ends {
		if end[0] >= at {
			return words[start:end[0]]
		}
		start = end[1]
	}
	return words[start:]
}

var (
	placeholder = lazy.Regexp(`[*{<]|/:|\$\{|\.\.\.`)
	member      = lazy.Regexp(`::|->|[.:]`)
)

// parts returns what else may be looked up when a mention as a whole is nothing:
// the folder before a wildcard, each name in pkg.Type.method, or in A/B.
func (m mention) parts() (parts []mention) {
	add := func(words ...string) {
		for _, w := range words {
			if w != m.text && text.Letters(w) != "" {
				part := m
				part.text = w
				parts = append(parts, part)
			}
		}
	}
	base := path.Base(m.text)
	switch at := placeholder().FindStringIndex(m.text); {
	case m.text[0] == '$' || m.text[0] == '@':
		add(strings.Trim(m.text, "$@{}"))
	case at != nil:
		add(m.text[:strings.LastIndexByte(m.text[:at[0]+1], '/')+1])
	case strings.Contains(m.text, ":"):
		// A file may be followed by a line's number or a name in it.
		add(slices.DeleteFunc(strings.Split(m.text, ":"), isPlain)...)
	case isFileName(base):
	case strings.Contains(m.text, "/"):
		add(slices.DeleteFunc(strings.Split(m.text, "/"), func(part string) bool { return !isSymbol(part) })...)
	default:
		add(slices.DeleteFunc(member().Split(m.text, -1), func(part string) bool { return !isCompound(part) })...)
	}
	return parts
}

var (
	identifier = lazy.Regexp(`^[\pL_$][\pL\d_]*$`)
	compound   = lazy.Regexp(`\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}|[\pL\d]_+[\pL\d]|^_+\pL`)
)

func isIdentifier(w string) bool { return identifier().MatchString(w) }

// isCompound is true for a name of several words, which prose does not have.
func isCompound(w string) bool { return isIdentifier(w) && compound().MatchString(w) }

func isPlain(w string) bool { return isIdentifier(w) && !isCompound(w) }

// isSymbol is true for a compound that is unlikely to be a folder's name.
func isSymbol(w string) bool {
	last := w[strings.LastIndexByte(w, '.')+1:]
	return isCompound(last) && strings.ToLower(last) != last
}

// isFileName is true for a name that ends as those of source, settings and documents do.
func isFileName(name string) bool {
	return strings.Contains(name, ".") && (code.Known(name) || keyfile.Reads(name) || classOf(name) == notCode)
}
