package corpus

import (
	"math"

	"kedge/index/internal/everyday"
)

// Strength says how far a set of matched terms is from chance, on one scale for
// any vault and any length of query: a long text has more words to match by
// accident. One telling word is never enough, and a small number is none.
//
// Deprecated: a pack weighs a hit by its text, and not by its terms alone.
func (q *Query) Strength(matched uint64) float64 {
	sum, telling := 0.0, 0
	for i, term := range q.Terms {
		if matched&(1<<i) != 0 {
			if sum += term.Weight; !everyday.Asks(term.Text) && (len(term.Text) > 2 || term.Text[0] > '9') {
				telling++
			}
		}
	}
	if telling < 2 {
		return 0
	}
	return sum / math.Sqrt(max(q.mass, 2))
}
