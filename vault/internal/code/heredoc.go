package code

import "strings"

// heredoc notes the end mark of a here document, whose text heredocText reads.
// Where << is also an operator, strict asks for a mark that is quoted, in capitals
// or after a - or ~, with no space before it.
func heredoc(open string, strict bool) rule {
	return rule{open, func(s *scanner) bool {
		offset := len(open)
		if oneOf("-~", s.peek(offset)) {
			offset++
		}
		if !strict {
			offset += s.span(offset, isBlank)
		}
		quoted := oneOf("'\"`", s.peek(offset))
		if quoted || s.peek(offset) == '\\' {
			offset++
		}
		size := s.span(offset, isWord)
		first := s.peek(offset)
		if size == 0 || isDigit(first) || strict && offset == len(open) && !isUpper(first) {
			return false
		}
		s.heredocs = append(s.heredocs, s.src[s.pos+offset:s.pos+offset+size])
		s.advance(offset + size)
		if quoted {
			s.advance(s.span(0, func(c byte) bool { return !oneOf("'\"`\n", c) }))
			if !s.at("\n") {
				s.advance(1)
			}
		}
		return true
	}}
}

// heredocText reads, at the end of a line, the here documents that it opened.
func heredocText(s *scanner) bool {
	if len(s.heredocs) == 0 {
		return false
	}
	for _, mark := range s.heredocs {
		for s.skipPast("\n") {
			s.advance(s.span(0, isBlank))
			rest, found := strings.CutPrefix(s.src[s.pos:], mark)
			if found && (rest == "" || !isWord(rest[0])) {
				break
			}
		}
	}
	s.heredocs = nil
	return true
}
