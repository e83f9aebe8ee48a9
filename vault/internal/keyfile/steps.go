package keyfile

import (
	"strconv"
	"strings"
)

// step is one way to take a name off the front of a key.
type step struct{ name, rest string }

var enclosures = [][2]string{{`["`, `"]`}, {`['`, `']`}, {`"`, `"`}, {`'`, `'`}, {"[", "]"}}

// stepsOf lists the names that a key may start with. A name may itself hold dots
// and brackets, so the longest comes first; a name in quotes or brackets comes last.
func stepsOf(key string) (steps []step) {
	for end := len(key); end > 0; end = strings.LastIndexAny(key[:end], ".[") {
		steps = append(steps, step{key[:end], strings.TrimPrefix(key[end:], ".")})
	}
	for _, marks := range enclosures {
		inside, opened := strings.CutPrefix(key, marks[0])
		name, rest, closed := strings.Cut(inside, marks[1])
		if opened && closed {
			return append(steps, step{name, strings.TrimPrefix(rest, ".")})
		}
	}
	return steps
}

// position reads a name as a place in a list.
func position(name string) (index int, ok bool) {
	index, err := strconv.Atoi(name)
	return index, err == nil && index >= 0
}
