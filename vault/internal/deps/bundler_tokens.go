package deps

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"kedge/internal/lazy"
)

type rubyKind int

const (
	rubyPunctuation rubyKind = iota
	rubyName
	// rubyText is a string or a symbol whose value is its text.
	rubyText
	// rubyOpaque is any other literal: an interpolated string, a heredoc, a pattern.
	rubyOpaque
	// rubyLabel is the key of a keyword argument, without its colon.
	rubyLabel
)

type rubyToken struct {
	kind rubyKind
	text string
}

func (t rubyToken) is(words ...string) bool {
	return (t.kind == rubyPunctuation || t.kind == rubyName) && slices.Contains(words, t.text)
}

var errRubyLiteral = errors.New("a string is not closed")

var (
	rubyWordPattern    = lazy.Regexp(`^(?::?[\pL\d_@$]*[\pL\d_][?!]?|\$\S)`)
	rubyHeredocPattern = lazy.Regexp(`^<<(?:[-~]?['"]([^'"\n]+)['"]|[-~](\w+)|([A-Z_]+))`)
	rubyPercentPattern = lazy.Regexp(`^%[qQwWiIrx]?[(\[{<|!/'"]`)
)

// rubyScanner splits Ruby code that has no comments into tokens.
type rubyScanner struct {
	rest   string
	tokens []rubyToken
	// heredocs are the end markers of the heredocs that start on this line.
	heredocs []string
	err      error
}

func rubyTokens(content string) ([]rubyToken, error) {
	content, _, _ = strings.Cut(content, "\n__END__\n")
	s := &rubyScanner{rest: content + "\n"}
	for s.rest != "" && s.err == nil {
		s.next()
	}
	return s.tokens, s.err
}

func (s *rubyScanner) emit(kind rubyKind, text string, length int) {
	s.tokens = append(s.tokens, rubyToken{kind, text})
	s.rest = s.rest[length:]
}

func (s *rubyScanner) next() {
	first := s.rest[0]
	word := rubyWordPattern().FindString(s.rest)
	switch {
	case first == ' ' || first == '\t':
		s.rest = s.rest[1:]
	case strings.HasPrefix(s.rest, "\\\n"):
		s.rest = s.rest[2:]
	case first == '\n':
		s.emit(rubyPunctuation, "\n", 1)
		s.skipHeredocs()
	case word != "":
		s.word(word)
	case first == '"' || first == '\'' || first == '`' || first == '/' && s.expectsValue():
		s.quoted(0)
	case first == '%' && rubyPercentPattern().MatchString(s.rest):
		s.quoted(len(rubyPercentPattern().FindString(s.rest)) - 1)
	case first == '<' && rubyHeredocPattern().MatchString(s.rest):
		match := rubyHeredocPattern().FindStringSubmatch(s.rest)
		s.heredocs = append(s.heredocs, cmp.Or(match[1:]...))
		s.emit(rubyOpaque, "", len(match[0]))
	case first == '#':
		s.err = errors.New("a comment cannot be told from code")
	case len(s.rest) > 1 && slices.Contains([]string{"=>", "==", "!=", "=~", "<=", ">=", "::", "&&", "||"}, s.rest[:2]):
		s.emit(rubyPunctuation, s.rest[:2], 2)
	default:
		s.emit(rubyPunctuation, s.rest[:1], 1)
	}
}

func (s *rubyScanner) word(word string) {
	after := s.rest[len(word):]
	switch {
	case word[0] == ':':
		s.emit(rubyText, word[1:], len(word))
	case strings.HasPrefix(after, ":") && !strings.HasPrefix(after, "::"):
		s.emit(rubyLabel, word, len(word)+1)
	default:
		s.emit(rubyName, word, len(word))
	}
}

// expectsValue tells a slash that starts a pattern from one that divides.
func (s *rubyScanner) expectsValue() bool {
	if len(s.tokens) == 0 {
		return true
	}
	last := s.tokens[len(s.tokens)-1]
	return last.kind == rubyPunctuation && !last.is(")", "]", "}") || last.kind == rubyName && s.rest[1] != ' '
}

// quoted reads the literal whose opening delimiter is at start.
func (s *rubyScanner) quoted(start int) {
	prefix := s.rest[:start]
	opening := s.rest[start]
	plain := prefix == "" && opening == '\'' || prefix == "%q" || prefix == "%w"
	end := rubyLiteralEnd(s.rest, start, !plain)
	if end < 0 {
		s.err = errRubyLiteral
		return
	}
	text := s.rest[start+1 : end]
	isString := prefix == "" && opening != '`' && opening != '/' || slices.Contains([]string{"%", "%q", "%Q"}, prefix)
	kind := rubyOpaque
	if isString && !strings.ContainsAny(text, `\#`) {
		kind = rubyText
	}
	s.emit(kind, text, end+1)
	s.rest = strings.TrimPrefix(s.rest, ".freeze")
}

// rubyLiteralEnd finds the delimiter that closes the one at start, or returns -1.
func rubyLiteralEnd(content string, start int, interpolates bool) int {
	opening := content[start]
	closing := opening
	if at := strings.IndexByte("([{<", opening); at >= 0 {
		closing = ")]}>"[at]
	}
	depth := 0
	braces := 0
	for i := start + 1; i < len(content); i++ {
		switch c := content[i]; {
		case c == '\\':
			i++
		case c == '{' && (braces > 0 || interpolates && content[i-1] == '#'):
			braces++
		case c == '}' && braces > 0:
			braces--
		case braces > 0:
		case c == closing && depth == 0:
			return i
		case c == closing:
			depth--
		case c == opening:
			depth++
		}
	}
	return -1
}

func (s *rubyScanner) skipHeredocs() {
	for len(s.heredocs) > 0 {
		line, rest, found := strings.Cut(s.rest, "\n")
		if !found {
			s.err = errRubyLiteral
			return
		}
		s.rest = rest
		if strings.TrimSpace(line) == s.heredocs[0] {
			s.heredocs = s.heredocs[1:]
		}
	}
}
