package code

import "strings"

// tag reads a start tag, whose attributes may hold anything.
func tag(s *scanner) bool {
	if !isLetter(s.peek(1)) {
		return false
	}
	s.pos++
	for s.pos < len(s.src) && !oneOf("<>", s.src[s.pos]) {
		c := s.src[s.pos]
		s.pos++
		if (c == '"' || c == '\'') && s.peek(-2) == '=' {
			s.skipPast(string(c))
		}
	}
	return true
}

// element reads a script or style element, whose content is in another language.
func element(name string, lang *language) rule {
	return rule{"<" + name, func(s *scanner) bool {
		next := s.peek(1 + len(name))
		if next != '>' && !isSpace(next) {
			return false
		}
		start := s.pos
		tag(s)
		attributes := s.src[start:s.pos]
		if strings.HasSuffix(attributes, "/") {
			return true
		}
		s.advance(1)
		start = s.pos
		closer := "</" + name
		// A template or a shader is in a language of its own.
		foreign := strings.Contains(attributes, "template") || strings.Contains(attributes, "x-")
		if s.skipPast(closer) && !foreign {
			end := s.pos - len(closer)
			inner := &scanner{lang: lang, src: s.src[start:end], out: s.out[start:end]}
			inner.code(0, 0)
		}
		return true
	}}
}

// phpText reads the page around PHP's code.
func phpText(s *scanner) { s.skipPast("<?") }

func phpEnd(s *scanner) bool {
	phpText(s)
	return true
}

// phpLine is a line comment, which also ends where the code does.
func phpLine(open string) rule {
	return rule{open, func(s *scanner) bool {
		start := s.pos
		for s.pos < len(s.src) && s.src[s.pos] != '\n' && !s.at("?>") {
			s.pos++
		}
		s.blank(start)
		return true
	}}
}
