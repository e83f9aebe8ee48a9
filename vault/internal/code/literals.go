package code

import (
	"strings"
	"unicode/utf8"
)

// quote describes a string literal.
type quote struct {
	// closer is the same as open if it is empty.
	open, closer string
	escape       byte
	// multiline is true if it may go on past the end of a line.
	multiline bool
	// hole opens code within it, and ends in a bracket: "${".
	hole string
}

func (q quote) rule() rule {
	if q.closer == "" {
		q.closer = q.open
	}
	return rule{q.open, q.read}
}

func (q quote) read(s *scanner) bool {
	s.advance(len(q.open))
	for s.pos < len(s.src) {
		c := s.src[s.pos]
		switch {
		case c == q.closer[0] && s.at(q.closer):
			s.advance(len(q.closer))
			if len(q.closer) >= 3 {
				// The text of a triple-quoted string may itself end in a quote.
				s.advance(s.span(0, is(c)))
			}
			return true
		case q.hole != "" && c == q.hole[0] && s.at(q.hole):
			s.advance(len(q.hole))
			bracket := q.hole[len(q.hole)-1]
			s.code(bracket, closerOf(bracket))
		case c == q.escape && c != 0:
			s.skipEscape()
		case c == '\n' && !q.multiline:
			return true
		default:
			s.pos++
		}
	}
	return true
}

func (s *scanner) skipEscape() {
	if s.peek(1) == '\r' && s.peek(2) == '\n' {
		s.pos++
	}
	s.advance(2)
}

// short is a string on one line, long one on any number, and raw one without escapes.
func short(open string) rule { return quote{open: open, escape: '\\'}.rule() }
func long(open string) rule  { return quote{open: open, escape: '\\', multiline: true}.rule() }
func raw(open, closer string) rule {
	return quote{open: open, closer: closer, multiline: true}.rule()
}

// template is a long string with code in it.
func template(open, hole string) rule {
	return quote{open: open, escape: '\\', multiline: true, hole: hole}.rule()
}

// skip steps over marks that would otherwise be taken for the start of something.
func skip(marks string) rule {
	return rule{marks, func(s *scanner) bool {
		s.advance(len(marks))
		return true
	}}
}

// escaped steps over a mark and the character that it quotes: \" in a shell, $% in Erlang.
func escaped(mark string) rule {
	return rule{mark, func(s *scanner) bool {
		if mark != `\` && s.peek(1) == '\\' {
			s.pos++
		}
		s.skipEscape()
		return true
	}}
}

// character reads 'x' and '\n', but not a lifetime, a prime or a digit separator.
func character(s *scanner) bool {
	if s.peek(1) == '\\' {
		return quote{open: "'", closer: "'", escape: '\\'}.read(s)
	}
	_, size := utf8.DecodeRuneInString(s.src[s.pos+1:])
	if s.peek(1+size) != '\'' {
		return false
	}
	s.advance(size + 2)
	return true
}

// questionCharacter reads ?# and ?" in Ruby and Elixir.
func questionCharacter(s *scanner) bool {
	if isWord(s.peek(-1)) || !oneOf("#\"'`/\\", s.peek(1)) || isWord(s.peek(2)) {
		return false
	}
	return escaped("?").read(s)
}

// hashed reads Rust's r#"..."# and Swift's #"..."#, given what precedes the hashes.
func hashed(prefix string) func(s *scanner) bool {
	return func(s *scanner) bool {
		hashes := s.span(len(prefix), is('#'))
		s.advance(len(prefix) + hashes)
		if s.at(`"`) {
			s.pos++
			s.skipPast(`"` + strings.Repeat("#", hashes))
		}
		return true
	}
}

// tagged reads R"tag(...)tag" in C++ and r"-(...)-" in R.
func tagged(s *scanner) bool {
	size := s.span(2, func(c byte) bool { return !isSpace(c) && !oneOf(`()"\`, c) })
	if s.peek(2+size) != '(' {
		return false
	}
	tag := s.src[s.pos+2 : s.pos+2+size]
	s.advance(size + 3)
	s.skipPast(")" + tag + `"`)
	return true
}

// verbatim reads what follows the @ of a C# string, in which "" is a quote.
func verbatim(s *scanner) bool {
	s.skipPast(`"`)
	for s.skipPast(`"`) && s.at(`"`) {
		s.pos++
	}
	return true
}

// manyQuotes reads a C# string that ends with as many quotes as it began with.
func manyQuotes(s *scanner) bool {
	quotes := s.src[s.pos : s.pos+s.span(0, is('"'))]
	s.advance(len(quotes))
	s.skipPast(quotes)
	return true
}

// dollarQuoted reads $tag$...$tag$ in SQL.
func dollarQuoted(s *scanner) bool {
	size := s.span(1, isWord)
	if isWord(s.peek(-1)) || isDigit(s.peek(1)) || s.peek(1+size) != '$' {
		return false
	}
	tag := s.src[s.pos : s.pos+size+2]
	s.advance(len(tag))
	s.skipPast(tag)
	return true
}

// luaString reads [==[...]==].
func luaString(s *scanner) bool {
	level := s.span(1, is('='))
	if s.peek(1+level) != '[' {
		return false
	}
	s.skipPast("]" + strings.Repeat("=", level) + "]")
	return true
}

// restOfLine reads a line of one of Zig's multi-line strings.
func restOfLine(s *scanner) bool {
	s.pos = s.lineEnd()
	return true
}

// restOfFile reads the data at the end of a Ruby or Perl script.
func restOfFile(s *scanner) bool {
	s.pos = len(s.src)
	return true
}

func closerOf(opener byte) byte {
	i := strings.IndexByte("([{<", opener)
	if i < 0 {
		return opener
	}
	return ")]}>"[i]
}

// delimited reads a literal from the delimiter that the scanner is at. Brackets nest.
func (s *scanner) delimited() {
	opener := s.peek(0)
	closer := closerOf(opener)
	s.advance(1)
	for depth := 1; depth > 0 && s.pos < len(s.src); s.advance(1) {
		switch s.src[s.pos] {
		case '\\':
			s.pos++
		case closer:
			depth--
		case opener:
			depth++
		}
	}
}

// percentLiteral reads %w[...] and its kin in Ruby.
func percentLiteral(s *scanner) bool {
	size := 1
	if oneOf("qQwWiIrxs", s.peek(1)) {
		size++
	}
	if !oneOf("([{<|!/\"'", s.peek(size)) || !s.expectsValue() {
		return false
	}
	s.advance(size)
	s.delimited()
	return true
}

// sigil reads ~r/.../ and its kin in Elixir.
func sigil(s *scanner) bool {
	size := 1 + s.span(1, isLetter)
	if size == 1 || !oneOf("([{<|/\"'", s.peek(size)) {
		return false
	}
	s.advance(size)
	if s.at(`"""`) || s.at("'''") {
		return raw(s.src[s.pos:s.pos+3], "").read(s)
	}
	s.delimited()
	return true
}

// perlQuote reads an operator such as qw(...) or s/.../.../, which has parts parts.
func perlQuote(operator string, parts int) rule {
	return rule{operator, func(s *scanner) bool {
		delimiter := s.peek(len(operator))
		if isWord(s.peek(-1)) || oneOf("$@%&*>-:\\", s.peek(-1)) || !oneOf("([{<|!/#\"'", delimiter) {
			return false
		}
		s.advance(len(operator))
		s.delimited()
		switch {
		case parts == 1 || s.pos == len(s.src):
			return true
		case closerOf(delimiter) == delimiter:
			// The end of the first part is the start of the second.
			s.pos--
		default:
			s.advance(s.span(0, isSpace))
		}
		s.delimited()
		return true
	}}
}

// nixString reads an indented string. Its two quotes are an escape before a $, a ' or a \.
func nixString(s *scanner) bool {
	s.advance(2)
	for s.skipPast("''") && oneOf(`$'\`, s.peek(0)) {
		s.pos++
	}
	return true
}

// interpolated reads C#'s $"...{code}...", in which {{ is a brace.
func interpolated(s *scanner) bool {
	if s.at(`$"""`) {
		return false
	}
	s.advance(2)
	for s.pos < len(s.src) && !s.at("\n") {
		switch {
		case s.at(`"`):
			s.pos++
			return true
		case s.at(`\`) || s.at("{{"):
			s.advance(2)
		case s.at("{"):
			s.pos++
			s.code('{', '}')
		default:
			s.pos++
		}
	}
	return true
}
