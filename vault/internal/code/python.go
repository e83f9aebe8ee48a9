package code

// pythonString reads a string, which is a comment if it is a statement by itself:
// a docstring, or code that was switched off with quotes.
func pythonString(literal rule) rule {
	return rule{literal.open, func(s *scanner) bool {
		start := s.pos
		if oneOf("rRuU", s.peek(-1)) {
			s.pos--
		}
		prefix := s.pos
		statement := s.brackets == 0 && s.nesting == 1 && firstOnLine(s) && notContinued(s)
		s.pos = start
		literal.read(s)
		closed := s.pos >= start+2*len(literal.open) && s.src[s.pos-len(literal.open):s.pos] == literal.open
		if statement && closed && oneOf("#\r\n\x00", s.peek(s.span(0, isBlank))) {
			s.blank(prefix)
		}
		return true
	}}
}

// bracket keeps count of the open brackets, within which no statement begins.
func bracket(mark string, change int) rule {
	return rule{mark, func(s *scanner) bool {
		s.brackets += change
		s.pos++
		return true
	}}
}
