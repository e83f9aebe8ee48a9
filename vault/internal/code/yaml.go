package code

import "strings"

// startsScalar is true where a YAML value can begin. Elsewhere a quote is text.
func startsScalar(s *scanner) bool {
	start, first := s.indentStart(s.pos)
	if first || oneOf("[{,", s.src[start-1]) {
		return true
	}
	if start == s.pos {
		// As in JSON: {"a":"b"}.
		return s.peek(-1) == ':' && s.peek(-2) == '"'
	}
	word := s.src[strings.LastIndexAny(s.src[:start], " \t\n")+1 : start]
	return word == "-" || word == "?" || strings.HasSuffix(word, ":") || oneOf("&!", word[0])
}

// yamlSingle reads a single-quoted string, in which two quotes stand for one.
func yamlSingle(s *scanner) bool {
	s.pos++
	for s.skipPast("'") && s.at("'") {
		s.pos++
	}
	return true
}

// blockScalar reads the indented text after a | or a >.
func blockScalar(s *scanner) bool {
	size := 1 + s.span(1, func(c byte) bool { return isDigit(c) || c == '+' || c == '-' })
	size += s.span(size, isBlank)
	if !oneOf("#\r\n", s.peek(size)) || !startsScalar(s) {
		return false
	}
	header := s.src[strings.LastIndexByte(s.src[:s.pos], '\n')+1 : s.pos]
	// The text is indented more than its key, or than the dash of a list that has no key.
	key := strings.TrimLeft(header, " -")
	parent := len(header) - len(key)
	if !strings.Contains(key, ":") {
		parent = strings.LastIndexByte(header[:parent], '-')
	}
	s.advance(size)
	line("#").read(s)
	indent := -1
	for s.pos < len(s.src) {
		width := s.span(1, is(' '))
		if !oneOf("\r\n", s.peek(1+width)) {
			if width <= parent || width < indent {
				break
			}
			if indent < 0 {
				indent = width
			}
		}
		s.pos++
		s.pos = s.lineEnd()
	}
	return true
}
