package code

import "slices"

// valueKeywords are followed by a value, so a slash after one is no division.
var valueKeywords = []string{
	"return", "typeof", "case", "in", "of", "yield", "await", "else", "default", "when", "if", "unless", "and", "or", "not", "split",
}

// expectsValue guesses whether a value begins here, and not an operator.
func (s *scanner) expectsValue() bool {
	last := s.previous()
	if last < 0 {
		return true
	}
	c := s.out[last]
	before := byte(0)
	if last > 0 {
		before = s.out[last-1]
	}
	// An argument without brackets has a space before it and none after.
	argument := isSpace(s.peek(-1)) && !isSpace(s.peek(1)) && s.peek(1) != '='
	switch {
	case isWord(c):
		start := last
		for start > 0 && isWord(s.out[start-1]) {
			start--
		}
		return argument || slices.Contains(valueKeywords, s.src[start:last+1])
	case c == '+' || c == '-':
		return before != c
	case c == '!':
		// TypeScript's x! ends a value, and Ruby's x! may take one.
		return argument || !isWord(before) && !oneOf(")]", before)
	case c == '<':
		// Without the space it is an end tag.
		return isSpace(s.peek(-1))
	}
	return oneOf("(,=:[&|?{;*%>~^", c) || firstOnLine(s) && !isSpace(s.peek(1))
}

// regex reads a regular expression between slashes, on one line.
func regex(s *scanner) bool {
	if !s.expectsValue() {
		return false
	}
	s.pos++
	inClass := false
	for s.pos < len(s.src) && s.src[s.pos] != '\n' {
		c := s.src[s.pos]
		s.pos++
		switch {
		case c == '\\':
			s.advance(1)
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return true
		}
	}
	return true
}
