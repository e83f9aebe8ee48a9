package code

import (
	"slices"
	"strings"
)

// maxNesting bounds the recursion into templates and elements.
const maxNesting = 200

// A rule reads one comment or literal. read is called with the scanner at open.
// It either moves on and returns true, or stays and returns false.
type rule struct {
	open string
	read func(s *scanner) bool
}

// language has its rules in the order in which they are tried.
type language struct {
	rules []rule
	// opens is true for each byte that a rule begins with.
	opens [256]bool
	// begin, if set, reads what comes before the code.
	begin func(s *scanner)
}

func newLanguage(rules ...rule) *language {
	lang := &language{rules: slices.Clone(rules)}
	for _, r := range rules {
		lang.opens[r.open[0]] = true
	}
	return lang
}

// scanner reads src once, and blanks the comments in out.
type scanner struct {
	lang *language
	src  string
	out  []byte
	pos  int

	nesting int
	// brackets counts the open brackets, in a language that needs to know.
	brackets int
	// heredocs are the end marks of the here documents that begin on the next line.
	heredocs []string
}

// code reads up to and past the closer that no opener matches. With a closer of
// 0 it reads to the end.
func (s *scanner) code(opener, closer byte) {
	if !s.enter() {
		return
	}
	defer s.leave()
	depth := 0
	for s.pos < len(s.src) {
		c := s.src[s.pos]
		if s.lang.opens[c] && s.apply() {
			continue
		}
		s.pos++
		switch {
		case closer == 0:
		case c == opener:
			depth++
		case c == closer && depth == 0:
			return
		case c == closer:
			depth--
		}
	}
}

func (s *scanner) apply() bool {
	for _, r := range s.lang.rules {
		if s.at(r.open) && r.read(s) {
			return true
		}
	}
	return false
}

// enter gives up on a file that is nested too deeply: the rest of it is code.
func (s *scanner) enter() bool {
	if s.nesting >= maxNesting {
		s.pos = len(s.src)
		return false
	}
	s.nesting++
	return true
}

func (s *scanner) leave() { s.nesting-- }

func (s *scanner) at(prefix string) bool { return strings.HasPrefix(s.src[s.pos:], prefix) }

// peek returns the byte at an offset from here, or 0 outside the file.
func (s *scanner) peek(offset int) byte {
	i := s.pos + offset
	if i < 0 || i >= len(s.src) {
		return 0
	}
	return s.src[i]
}

func (s *scanner) advance(n int) { s.pos = min(s.pos+n, len(s.src)) }

// skipPast moves past the next mark, or to the end if there is none.
func (s *scanner) skipPast(mark string) bool {
	i := strings.Index(s.src[s.pos:], mark)
	if i < 0 {
		s.pos = len(s.src)
		return false
	}
	s.pos += i + len(mark)
	return true
}

// span counts the bytes from an offset on that pass a test.
func (s *scanner) span(offset int, test func(byte) bool) int {
	n := 0
	for s.pos+offset+n < len(s.src) && test(s.src[s.pos+offset+n]) {
		n++
	}
	return n
}

func (s *scanner) lineEnd() int {
	i := strings.IndexByte(s.src[s.pos:], '\n')
	if i < 0 {
		return len(s.src)
	}
	return s.pos + i
}

// indentStart returns where the blanks before an offset begin, and whether that
// is the start of a line.
func (s *scanner) indentStart(offset int) (int, bool) {
	for offset > 0 && isBlank(s.src[offset-1]) {
		offset--
	}
	return offset, offset == 0 || s.src[offset-1] == '\n' || s.src[:offset] == "\ufeff"
}

// previous returns the offset of the last byte of code before here, or -1.
func (s *scanner) previous() int {
	i := s.pos - 1
	for i >= 0 && isSpace(s.out[i]) {
		i--
	}
	return i
}

// blank marks what was read since start as a comment.
func (s *scanner) blank(start int) {
	for i := start; i < s.pos; i++ {
		if s.out[i] != '\n' && s.out[i] != '\r' {
			s.out[i] = ' '
		}
	}
}

func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isSpace(c byte) bool  { return isBlank(c) || c == '\n' || c == '\r' }
func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLetter(c byte) bool { return isUpper(c) || c >= 'a' && c <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' || c >= 0x80 }

func oneOf(set string, c byte) bool { return strings.IndexByte(set, c) >= 0 }

func is(want byte) func(byte) bool { return func(c byte) bool { return c == want } }
