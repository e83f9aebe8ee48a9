package index

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2"
	bleveapi "github.com/blevesearch/bleve_index_api"

	"kedge/index/corpus"
	"kedge/vault"
	"kedge/vault/catalog"
)

// maxUnindexed bounds the conclusions, newest first, that a search scores from
// the catalog because the index does not have them yet.
const maxUnindexed = 1500

// Reader searches one generation, and the conclusions that are newer. It works
// without an index too, on conclusions alone.
type Reader struct {
	// Err says why there is no index, or how it failed. A Sync mends it.
	Err error

	ctx        context.Context
	catalog    *catalog.Catalog
	generation generation
	engine     bleve.Index
	postings   bleveapi.IndexReader
	unindexed  []unindexed
	opened     bool
}

type unindexed struct {
	conclusion *vault.Conclusion
	terms      []string
}

// NewReader returns a reader that opens the index when it is first searched.
func NewReader(ctx context.Context, cat *catalog.Catalog) *Reader {
	return &Reader{ctx: ctx, catalog: cat}
}

// Close lets go of the index.
func (r *Reader) Close() {
	if r.postings != nil {
		_ = r.postings.Close()
	}
	if r.engine != nil {
		_ = r.engine.Close()
	}
	r.postings = nil
	r.engine = nil
}

// Behind reports whether a search found the index missing or out of date.
func (r *Reader) Behind() bool { return r.Err != nil || len(r.unindexed) > 0 }

func (r *Reader) open() {
	if r.opened {
		return
	}
	r.opened = true
	// A writer may delete a generation between reading its name and opening it.
	for range 2 {
		r.Err = guarded(r.openCurrent)
		if r.Err == nil {
			break
		}
	}
	if r.Err == nil && r.generation.Listing == r.catalog.Listing {
		return
	}
	ids := r.catalog.IDs()
	for _, id := range ids[:min(len(ids), maxUnindexed)] {
		if r.postings != nil {
			if internal, _ := r.postings.InternalID(id); internal != nil {
				continue
			}
		}
		if c := r.catalog.Get(id); c != nil && r.ctx.Err() == nil {
			r.unindexed = append(r.unindexed, unindexed{c, corpus.ConclusionTerms(c)})
		}
	}
}

func (r *Reader) openCurrent() error {
	g, err := current(r.catalog.Project, false)
	if err != nil {
		return err
	}
	options := map[string]any{"read_only": true, "bolt_timeout": "100ms"}
	engine, err := bleve.OpenUsing(indexPath(r.catalog.Project, g.Name), options)
	if err != nil {
		r.engine = nil
		return err
	}
	r.engine = engine
	inner, err := engine.Advanced()
	if err != nil {
		return err
	}
	r.postings, err = inner.Reader()
	r.generation = *g
	return err
}

// each visits the documents that hold a term.
func (r *Reader) each(term string, visit func(doc uint64, posting *bleveapi.TermFieldDoc)) error {
	list, err := r.postings.TermFieldReader(r.ctx, []byte(term), termsField, true, true, false)
	if err != nil {
		return err
	}
	defer list.Close()
	reused := &bleveapi.TermFieldDoc{}
	for {
		posting, err := list.Next(reused.Reset())
		if posting == nil {
			return err
		}
		visit(binary.BigEndian.Uint64(posting.ID), posting)
	}
}

func (r *Reader) frequency(term string) (count int) {
	for _, u := range r.unindexed {
		if slices.Contains(u.terms, term) {
			count++
		}
	}
	r.consult(func() error {
		list, err := r.postings.TermFieldReader(r.ctx, []byte(term), termsField, false, false, false)
		if err != nil {
			return err
		}
		count += int(list.Count())
		return list.Close()
	})
	return count
}

// consult runs work if there is an index that has not failed.
func (r *Reader) consult(work func() error) {
	if r.Err == nil {
		r.Err = guarded(work)
	}
}

// Find implements corpus.Finder.
func (r *Reader) Find(words, tag string, limit int) (*corpus.Query, []corpus.Hit) {
	r.open()
	documents := r.generation.Documents + len(r.unindexed)
	length := r.generation.TotalLength
	for _, u := range r.unindexed {
		length += len(u.terms)
	}
	query := corpus.NewQuery(words, documents, length, r.frequency)
	var hits []corpus.Hit
	// Ranking reorders, so more are fetched than are wanted.
	r.consult(func() (err error) {
		hits, err = r.search(query, tag, limit+min(limit, 40))
		return err
	})
	for _, u := range r.unindexed {
		if hit := query.Match(u.terms); hit.Score > 0 && (tag == "" || tag == corpus.Concluded) {
			hit.Conclusion = u.conclusion
			hits = append(hits, hit)
		}
	}
	query.Rank(hits)
	return query, hits[:min(len(hits), limit)]
}

// tally is one document's score so far, with a bit for each term that it matched.
type tally struct {
	score   float32
	doc     uint32
	matched uint64
}

func (r *Reader) search(query *corpus.Query, tag string, limit int) (hits []corpus.Hit, err error) {
	tallies := make([]tally, r.generation.Documents)
	for i, term := range query.Terms {
		err := r.each(term.Text, func(doc uint64, posting *bleveapi.TermFieldDoc) {
			// Deleted documents keep their numbers until a merge.
			if missing := int(doc) + 1 - len(tallies); missing > 0 {
				tallies = append(tallies, make([]tally, missing)...)
			}
			t := &tallies[doc]
			t.score += float32(query.Score(term, float64(posting.Freq), 1/(posting.Norm*posting.Norm)))
			t.doc = uint32(doc)
			t.matched |= 1 << i
		})
		if err != nil {
			return nil, err
		}
	}
	if tag != "" {
		var tagged []tally
		err = r.each(tag, func(doc uint64, _ *bleveapi.TermFieldDoc) {
			if int(doc) < len(tallies) {
				tagged = append(tagged, tallies[doc])
			}
		})
		tallies = tagged
	}
	for _, t := range best(tallies, limit) {
		if hit, found := r.load(uint64(t.doc)); found {
			hit.Score = float64(t.score)
			hit.Matched = t.matched
			hits = append(hits, hit)
		}
	}
	return hits, err
}

// best returns the highest tallies in order, without sorting them all.
func best(tallies []tally, limit int) (top []tally) {
	// No two compare as equal, so a tally goes after those with the same score.
	highestFirst := func(a, b tally) int { return cmp.Or(cmp.Compare(b.score, a.score), -1) }
	for _, t := range tallies {
		if t.score > 0 && (len(top) < limit || t.score > top[limit-1].score) {
			at, _ := slices.BinarySearchFunc(top, t, highestFirst)
			top = slices.Insert(top, at, t)
			top = top[:min(len(top), limit)]
		}
	}
	return top
}

func (r *Reader) load(doc uint64) (hit corpus.Hit, found bool) {
	id, _ := r.postings.ExternalID(binary.BigEndian.AppendUint64(nil, doc))
	if !strings.Contains(id, "/") {
		hit.Conclusion = r.catalog.Get(id)
		return hit, hit.Conclusion != nil
	}
	if stored, _ := r.postings.Document(id); stored != nil {
		stored.VisitFields(func(field bleveapi.Field) {
			if !found && field.Name() == storedField {
				err := json.Unmarshal(field.Value(), &hit.Passage)
				found = err == nil
			}
		})
	}
	return hit, found
}

// Tagged implements corpus.Finder.
func (r *Reader) Tagged(tag string, limit int) (passages []*corpus.Passage) {
	r.open()
	r.consult(func() error {
		return r.each(tag, func(doc uint64, _ *bleveapi.TermFieldDoc) {
			if len(passages) >= limit {
				return
			}
			if hit, found := r.load(doc); found && hit.Passage != nil {
				passages = append(passages, hit.Passage)
			}
		})
	})
	return passages
}
