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
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = endOfString(s, i)
		case '{', '[':
			if depth++; depth > MaxDepth {
				return "", "", ErrDeep
			}
		case '}', ']':
			if depth--; depth <= 0 {
				return s[:i+1], s[i+1:], nil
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

func endOfString(s string, open int) int {
	for i := open + 1; ; i++ {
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
