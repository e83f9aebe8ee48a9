package index

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/search/query"
	bleveapi "github.com/blevesearch/bleve_index_api"

	"kedge/index/corpus"
	"kedge/vault"
	"kedge/vault/catalog"
)

// The most conclusions that a search scores from the catalog: of those that have changed
// since the index was written, and of all if there is no index.
const (
	maxUnindexed    = 200
	maxWithoutIndex = 1500
)

// Reader searches one generation, and the conclusions that are newer. It works
// without an index too, on conclusions alone. Searches may run side by side.
type Reader struct {
	// Err says why there is no index, or how it failed. A Sync mends it.
	Err error

	ctx        context.Context
	catalog    *catalog.Catalog
	generation generation
	engine     bleve.Index
	postings   bleveapi.IndexReader
	unindexed  []unindexed
	opening    sync.Once
	// failing guards Err while searches run.
	failing sync.Mutex
	// counts caches countIn.
	counts sync.Map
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
	var ids []string
	limit := maxUnindexed
	if r.Err != nil {
		limit = maxWithoutIndex
		ids = r.catalog.IDs()
	} else {
		for id := range r.catalog.Revisions(r.generation.Made) {
			ids = append(ids, id)
		}
		// The index may have been written from a checkout with other shared files.
		indexed := func(id string) bool {
			internal, _ := r.postings.InternalID(id)
			return internal != nil
		}
		ids = vault.Distinct(append(ids, slices.DeleteFunc(r.catalog.SharedIDs(), indexed)...))
	}
	for _, id := range ids[:min(len(ids), limit)] {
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

// frequency counts the documents that hold a term. One that has it in two fields counts twice.
func (r *Reader) frequency(term string) int {
	count := 0
	for _, u := range r.unindexed {
		if slices.Contains(u.terms, term) {
			count++
		}
	}
	return count + r.count(term, wordFields...)
}

// count is the length of a term's postings in some fields.
func (r *Reader) count(term string, fields ...string) (total int) {
	for _, field := range fields {
		total += r.countIn(term, field)
	}
	return total
}

func (r *Reader) countIn(term, field string) int {
	key := [2]string{term, field}
	if known, found := r.counts.Load(key); found {
		return known.(int)
	}
	count := 0
	r.consult(func() error {
		list, err := r.postings.TermFieldReader(r.ctx, []byte(term), field, false, false, false)
		if err != nil {
			return err
		}
		count = int(list.Count())
		return list.Close()
	})
	r.counts.Store(key, count)
	return count
}

// consult runs work if there is an index that has not failed.
func (r *Reader) consult(work func() error) {
	if r.failed() {
		return
	}
	err := guarded(work)
	r.failing.Lock()
	defer r.failing.Unlock()
	r.Err = cmp.Or(r.Err, err)
}

func (r *Reader) failed() bool {
	r.failing.Lock()
	defer r.failing.Unlock()
	return r.Err != nil
}

// Find implements corpus.Finder.
func (r *Reader) Find(words, tag string, limit int) (*corpus.Query, []corpus.Hit) {
	r.opening.Do(r.open)
	documents := r.generation.Documents + len(r.unindexed)
	length := r.generation.TotalLength
	for _, u := range r.unindexed {
		length += len(u.terms)
	}
	query := corpus.NewQuery(words, documents, length, func(term string) int {
		// Searches that run side by side begin with their own fields, and so share the counting.
		r.count(term, fieldsOfTag[tag]...)
		return r.frequency(term)
	})
	// Ranking reorders, so more are fetched than are wanted.
	hits := r.search(r.queryFor(query, words, tag), limit+min(limit, 40))
	hits = slices.DeleteFunc(hits, func(hit corpus.Hit) bool {
		isIt := func(u unindexed) bool { return u.conclusion.ID == hit.Conclusion.ID }
		return hit.Conclusion != nil && slices.ContainsFunc(r.unindexed, isIt)
	})
	for i, hit := range hits {
		hits[i] = query.Rescored(hit)
	}
	for _, u := range r.unindexed {
		if hit := query.Match(u.terms); hit.Score > 0 && (tag == "" || tag == corpus.Concluded) {
			hit.Conclusion = u.conclusion
			hits = append(hits, hit)
		}
	}
	query.Rank(hits)
	return query, hits[:min(len(hits), limit)]
}

// Tagged implements corpus.Finder.
func (r *Reader) Tagged(tag string, limit int) (passages []*corpus.Passage) {
	r.opening.Do(r.open)
	for _, hit := range r.search(phraseQuery([]string{tag}, tagsField, 1), limit) {
		if hit.Passage != nil {
			passages = append(passages, hit.Passage)
		}
	}
	return passages
}

// search returns the documents that Bleve ranks highest. A nil query finds nothing.
func (r *Reader) search(q query.Query, limit int) (hits []corpus.Hit) {
	if q == nil {
		return nil
	}
	r.consult(func() error {
		request := bleve.NewSearchRequestOptions(q, limit, 0, false)
		request.Fields = []string{storedField}
		result, err := r.engine.SearchInContext(r.ctx, request)
		if err != nil {
			return err
		}
		for _, match := range result.Hits {
			hit := corpus.Hit{Score: match.Score}
			if stored, isPassage := match.Fields[storedField].(string); isPassage {
				err = json.Unmarshal([]byte(stored), &hit.Passage)
			} else {
				hit.Conclusion = r.catalog.Get(match.ID)
			}
			if err != nil {
				return err
			}
			if hit.Conclusion != nil || hit.Passage != nil {
				hits = append(hits, hit)
			}
		}
		return nil
	})
	return hits
}
