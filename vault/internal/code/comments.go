package code

import "strings"

// line is a comment that runs to the end of its line.
func line(open string) rule {
	return rule{open, func(s *scanner) bool {
		start := s.pos
		s.pos = s.lineEnd()
		s.blank(start)
		return true
	}}
}

// block is a comment that runs to its closing mark. One that is never closed is code.
func block(open, closer string) rule {
	return rule{open, func(s *scanner) bool {
		start := s.pos
		s.advance(len(open))
		if s.skipPast(closer) {
			s.blank(start)
		}
		return true
	}}
}

// nested is a block comment that may hold others.
func nested(open, closer string) rule {
	return rule{open, func(s *scanner) bool {
		start := s.pos
		depth := 0
		for s.pos < len(s.src) {
			switch {
			case s.at(open):
				depth++
				s.advance(len(open))
			case s.at(closer):
				depth--
				s.advance(len(closer))
			default:
				s.pos++
			}
			if depth == 0 {
				s.blank(start)
				break
			}
		}
		return true
	}}
}

// lines is a comment from a line that begins with open to one that begins with closer.
func lines(open, closer string) rule {
	return rule{open, func(s *scanner) bool {
		start := s.pos
		if start > 0 && s.peek(-1) != '\n' || !isLetter(s.peek(1)) {
			return false
		}
		if s.skipPast("\n" + closer) {
			s.pos = s.lineEnd()
			s.blank(start)
		}
		return true
	}}
}

// when limits a rule to the places that pass a test.
func (r rule) when(test func(s *scanner) bool) rule {
	return rule{r.open, func(s *scanner) bool { return test(s) && r.read(s) }}
}

func firstOnLine(s *scanner) bool {
	_, first := s.indentStart(s.pos)
	return first
}

func afterSpace(s *scanner) bool { return isSpace(s.peek(-1)) || firstOnLine(s) }

func notAfterWord(s *scanner) bool { return !isWord(s.peek(-1)) }

func notInURL(s *scanner) bool { return s.peek(-1) != ':' || !isLetter(s.peek(-2)) }

// notContinued is false on a line that goes on from one with a backslash at its end.
func notContinued(s *scanner) bool {
	start, _ := s.indentStart(s.pos)
	return !strings.HasSuffix(s.src[:start], "\\\n") && !strings.HasSuffix(s.src[:start], "\\\r\n")
}

// notOperator tells Haskell's comment from operators such as --> and |--.
func notOperator(s *scanner) bool {
	const symbols = `!#$%&*+./<=>?@\^|~:`
	return s.peek(-1) != '-' && !oneOf(symbols, s.peek(-1)) && !oneOf(symbols, s.peek(s.span(0, is('-'))))
}

// luaComment reads a line comment, or a block such as --[==[ ]==].
func luaComment(s *scanner) bool {
	level := s.span(3, is('='))
	if s.peek(2) != '[' || s.peek(3+level) != '[' {
		return line("--").read(s)
	}
	return block("--", "]"+strings.Repeat("=", level)+"]").read(s)
}
