package code

// jsx reads an element, in whose text quotes and slashes mean nothing. Type
// parameters look alike, so it stops at the first thing that JSX does not allow.
func jsx(s *scanner) bool {
	if !isLetter(s.peek(1)) && s.peek(1) != '>' || !s.expectsValue() {
		return false
	}
	depth := 0
	for s.at("<") {
		change, valid := s.jsxTag()
		depth += change
		if !valid || depth <= 0 {
			break
		}
		s.jsxText()
	}
	return true
}

// jsxTag reads a tag, and says how it changes the number of open elements.
func (s *scanner) jsxTag() (change int, valid bool) {
	change = 1
	s.pos++
	if s.at("/") {
		change = -1
		s.pos++
	}
	for s.pos < len(s.src) {
		c := s.src[s.pos]
		switch {
		case s.at("/>"):
			s.advance(2)
			return 0, true
		case c == '>':
			s.pos++
			return change, true
		case c == '{' || c == '<':
			s.pos++
			s.code(c, closerOf(c))
		case c == '"' || c == '\'':
			s.pos++
			s.skipPast(string(c))
		case s.at("//") || s.at("/*"):
			if !s.apply() {
				return 0, false
			}
		case isWord(c) || isSpace(c) || oneOf("=.:-$", c):
			s.pos++
		default:
			return 0, false
		}
	}
	return 0, false
}

func (s *scanner) jsxText() {
	for s.pos < len(s.src) && !oneOf("<>}", s.src[s.pos]) {
		s.pos++
		if s.peek(-1) == '{' {
			s.code('{', '}')
		}
	}
}
