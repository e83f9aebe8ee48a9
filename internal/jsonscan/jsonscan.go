// Package jsonscan bounds JSON before a recursive parser sees it.
package jsonscan

import (
	"errors"
	"fmt"
	"strings"
)

// MaxDepth is the deepest nesting that kedge reads, in any format.
const MaxDepth = 200

var (
	// ErrDeep means that a value nests past MaxDepth.
	ErrDeep = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	errCut  = errors.New("the JSON is cut short")
)

// First splits s after its first object or array. It matches brackets and
// quotes only; the result may still be invalid.
func First(s string) (value, rest string, err error) {
	var scanner Scanner
	return scanner.First(s)
}

// Scanner is First for input that arrives in pieces.
type Scanner struct {
	at       int
	depth    int
	inString bool
}

// First takes all the input so far, and goes on from where the last call stopped.
func (sc *Scanner) First(s string) (value, rest string, err error) {
	for ; sc.at < len(s); sc.at++ {
		if sc.inString {
			sc.at = endOfString(s, sc.at)
			if sc.at == len(s) {
				break
			}
			sc.inString = false
			continue
		}
		switch s[sc.at] {
		case '"':
			sc.inString = true
		case '{', '[':
			sc.depth++
			if sc.depth > MaxDepth {
				return "", "", ErrDeep
			}
		case '}', ']':
			sc.depth--
			if sc.depth <= 0 {
				return s[:sc.at+1], s[sc.at+1:], nil
			}
		}
	}
	return "", "", errCut
}

// TooDeep reports whether the first value in s nests past MaxDepth.
func TooDeep(s string) bool {
	_, _, err := First(s)
	return errors.Is(err, ErrDeep)
}

// endOfString finds the closing quote from a place inside a string, or returns len(s).
func endOfString(s string, from int) int {
	for i := from; ; i++ {
		next := strings.IndexByte(s[i:], '"')
		if next < 0 {
			return len(s)
		}
		i += next
		slashes := 0
		for s[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}
