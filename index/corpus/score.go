package corpus

import (
	"cmp"
	"math"
	"slices"

	"kedge/index/internal/everyday"
	"kedge/internal/terms"
	"kedge/vault"
)

// BM25's parameters, for ranking the candidates that Bleve finds. Its own scores
// favour very short texts; docs/measurements.md compares them.
const (
	saturation   = 1.2
	lengthEffect = 0.5

	neighbourShare = 0.5

	// maxTerms is how many of a query's terms are looked up, the rarest first.
	maxTerms = 64

	// Rarity is judged as if the vault had this many more documents, so that a
	// word is not common merely because the vault has only one note.
	imagined = 50
)

// Hit is a conclusion or a passage that matches a query.
type Hit struct {
	// Exactly one of Conclusion and Passage is set.
	Conclusion *vault.Conclusion
	Passage    *Passage
	Score      float64
	// Matched has a bit for each of the query's terms that it holds.
	Matched uint64

	// fields are kept once the hit is scored, since the gate needs them again and stemming is slow.
	fields *Fields
}

// Term is one word of a query.
type Term struct {
	Text string
	// Weight runs from 0 for a word that is everywhere to 1 for one seen once.
	Weight float64
}

// Query is a text's terms, weighed against the vault.
type Query struct {
	Terms []Term
	// mass is the weight of all its words, those that the vault lacks too.
	mass float64
	// averageLength is that of a document, in terms.
	averageLength float64
	// shares has, by term, the share of the documents that hold it.
	shares map[string]float64
}

// NewQuery weighs a text's terms. frequency counts the documents that hold one.
func NewQuery(words string, documents, totalLength int, frequency func(term string) int) *Query {
	q := &Query{averageLength: max(1, float64(totalLength)/float64(max(1, documents)))}
	q.shares = map[string]float64{}
	rarity := func(n int) float64 { return math.Log(1 + (float64(documents+imagined-n)+0.5)/(float64(n)+0.5)) }
	all := vault.Distinct(terms.Of(words))
	for _, term := range all[:min(len(all), 8*maxTerms)] {
		n := frequency(term)
		q.shares[term] = float64(min(n, documents)) / float64(documents+imagined)
		weight := rarity(max(1, min(n, documents))) / rarity(1) * everyday.Rarity(term) / everyday.Rarest
		if q.mass += weight; n > 0 {
			q.Terms = append(q.Terms, Term{term, weight})
		}
	}
	slices.SortStableFunc(q.Terms, func(a, b Term) int { return cmp.Compare(b.Weight, a.Weight) })
	q.Terms = q.Terms[:min(len(q.Terms), maxTerms)]
	return q
}

// Share is the share of the vault's documents that hold one of the query's terms.
func (q *Query) Share(term string) float64 { return q.shares[term] }

// Score is what a term adds to a document of some length that holds it count times.
func (q *Query) Score(term Term, count, length float64) float64 {
	return term.Weight * count * (saturation + 1) / (count + saturation*(1-lengthEffect+lengthEffect*length/q.averageLength))
}

// Match scores a document that is not in the index.
func (q *Query) Match(document []string) (hit Hit) {
	counts := map[string]float64{}
	for _, term := range document {
		counts[term]++
	}
	for i, term := range q.Terms {
		if count := counts[term.Text]; count > 0 {
			hit.Score += q.Score(term, count, float64(len(document)))
			hit.Matched |= 1 << i
		}
	}
	return hit
}

// prior is how much a hit is worth apart from its words: a conclusion, or a
// passage that argues something, is likelier to be the answer than narration.
func (h Hit) prior() float64 {
	if h.Passage == nil {
		return 1.3
	}
	prior := 0.8 + 0.12*min(h.Passage.Weight, 4)
	if h.Passage.Source != "" || Trust(h.Passage.Parts[0].Role) < 1 {
		prior *= 0.6
	}
	return prior
}

func (h Hit) anchor() string {
	if h.Passage != nil {
		return h.Passage.Anchor
	} else if len(h.Conclusion.Evidence) > 0 {
		return h.Conclusion.Evidence[0].Anchor
	}
	return ""
}

// Rank orders hits, best first. A hit gets part of the credit for words that
// only its neighbours in the same turn match: a question and its answer rarely
// share their words.
func (q *Query) Rank(hits []Hit) {
	inTurn := map[string]uint64{}
	for _, hit := range hits {
		inTurn[hit.anchor()] |= hit.Matched
	}
	for i, hit := range hits {
		for n, term := range q.Terms {
			if hit.anchor() != "" && inTurn[hit.anchor()]&^hit.Matched&(1<<n) != 0 {
				hit.Score += neighbourShare * term.Weight
			}
		}
		hits[i].Score = hit.Score * hit.prior()
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
}

// Finder searches a project.
type Finder interface {
	// Find returns the best hits, best first; with a tag, only those that carry it.
	Find(words, tag string, limit int) (*Query, []Hit)
	// Tagged returns the passages that carry a tag.
	Tagged(tag string, limit int) []*Passage
}

// Rescored is a hit with the query's own score in place of the engine's.
func (q *Query) Rescored(hit Hit) Hit {
	fields := hit.Fields()
	matched := q.Match(fields.Weighted())
	hit.Score = matched.Score
	hit.Matched = matched.Matched
	hit.fields = &fields
	return hit
}
