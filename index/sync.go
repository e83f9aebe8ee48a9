package index

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/index/scorch/mergeplan"
	bleveapi "github.com/blevesearch/bleve_index_api"

	"kedge/index/corpus"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	batchSize = 500
	// Each segment slows a search down, while a merge takes time for each document.
	maxSegments = 6
	// idleTimeout bounds the wait for Bleve's background work before closing it.
	idleTimeout = 2 * time.Second
)

// source is what one conclusion, or one anchor, put into the index. A
// conclusion's key is its id; an anchor's is session/id.
type source struct {
	Stamp     string `json:"s"`
	Documents int    `json:"d"`
	Length    int    `json:"l"`
}

// Sync brings the index up to date with the files, and builds it anew if it is
// missing or damaged. It waits for another writer until ctx ends.
func Sync(ctx context.Context, p *vault.Project) error { return write(ctx, p, false) }

// Rebuild throws every cache away and builds the index from the files, so that
// nothing is left of what was removed from them.
func Rebuild(ctx context.Context, p *vault.Project) error { return write(ctx, p, true) }

func write(ctx context.Context, p *vault.Project, afresh bool) error {
	unlock, err := disk.Lock(ctx, LockPath(p))
	if err != nil {
		return err
	}
	defer unlock()
	if afresh {
		if err := os.RemoveAll(p.Path("cache")); err != nil {
			return err
		}
	}
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return err
	}
	defer cat.Close()
	base, _ := current(p, true)
	err = guarded(func() error { return update(ctx, cat, base) })
	if err != nil && base != nil && ctx.Err() == nil {
		err = guarded(func() error { return update(ctx, cat, nil) })
	}
	if err != nil {
		return fmt.Errorf("indexing %s: %w", p.ID, err)
	}
	return nil
}

// stamps returns what should be in the index: each source's key, and a stamp that changes with it.
func stamps(cat *catalog.Catalog) map[string]string {
	p := cat.Project
	all := map[string]string{}
	for _, id := range cat.IDs() {
		all[id] = cat.Revision(id)
	}
	for _, session := range p.Sessions() {
		for _, id := range p.AnchorIDs(session) {
			all[session+"/"+id] = disk.Stamp(p.AnchorPath(session, id))
		}
	}
	return all
}

// update publishes a generation that differs from base by what has changed.
func update(ctx context.Context, cat *catalog.Catalog, base *generation) (err error) {
	p := cat.Project
	wanted := stamps(cat)
	sources := map[string]source{}
	if base != nil {
		disk.ReadJSON(indexPath(p, base.Name, sourcesFile), &sources)
		if maps.EqualFunc(sources, wanted, func(s source, stamp string) bool { return s.Stamp == stamp }) {
			if base.Listing == cat.Listing {
				return nil
			}
			base.Listing = cat.Listing
			return base.publish(p)
		}
	}
	next := &generation{Version: version, Name: ident.New(), Listing: cat.Listing}
	dir := indexPath(p, next.Name)
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir)
		}
	}()
	engine, err := openForWriting(p, base, dir)
	if err != nil {
		return err
	}
	w := &writer{engine: engine, batch: engine.NewBatch(), catalog: cat, sources: sources}
	applyErr := w.apply(ctx, wanted)
	closeErr := closeWhenIdle(engine)
	if err := errors.Join(applyErr, closeErr); err != nil {
		return err
	}
	// Bleve deletes a segment that was still in use at the close only when it next opens.
	engine, err = bleve.Open(dir)
	if err != nil {
		return err
	}
	if err := closeWhenIdle(engine); err != nil {
		return err
	}
	for _, s := range sources {
		next.Documents += s.Documents
		next.TotalLength += s.Length
	}
	if err := disk.WriteJSON(filepath.Join(dir, sourcesFile), sources); err != nil {
		return err
	}
	return next.publish(p)
}

// closeWhenIdle lets Bleve save a merge and remove what that replaced. It does both
// in the background, and neither if it is closed first.
func closeWhenIdle(engine bleve.Index) error {
	deadline := time.Now().Add(idleTimeout)
	for time.Now().Before(deadline) && !idle(engine) {
		time.Sleep(time.Millisecond)
	}
	return engine.Close()
}

// idle reports whether Bleve has saved its latest state and is waiting for more work.
func idle(engine bleve.Index) bool {
	stats, _ := engine.StatsMap()["index"].(map[string]any)
	saved, _ := stats["LastPersistedEpoch"].(uint64)
	latest, _ := stats["CurRootEpoch"].(uint64)
	return saved >= latest && stats["TotPersistLoopWait"] != stats["TotPersistLoopEnd"]
}

func openForWriting(p *vault.Project, base *generation, dir string) (bleve.Index, error) {
	if base != nil {
		if err := base.copyTo(p, dir); err != nil {
			return nil, err
		}
		return bleve.Open(dir)
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	return bleve.New(dir, bleve.NewIndexMapping())
}

type writer struct {
	engine  bleve.Index
	batch   *bleve.Batch
	catalog *catalog.Catalog
	sources map[string]source
	added   int
}

func (w *writer) apply(ctx context.Context, wanted map[string]string) error {
	for key, old := range w.sources {
		if wanted[key] == old.Stamp {
			continue
		}
		delete(w.sources, key)
		w.batch.Delete(key)
		for n := range old.Documents {
			w.batch.Delete(fmt.Sprintf("%s/%d", key, n))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if _, indexed := w.sources[key]; indexed {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.add(key, wanted[key]); err != nil {
			return err
		}
		if w.batch.Size() >= batchSize {
			if err := w.engine.Batch(w.batch); err != nil {
				return err
			}
			w.batch.Reset()
		}
	}
	if err := w.engine.Batch(w.batch); err != nil {
		return err
	}
	return w.compact(ctx)
}

func (w *writer) add(key, stamp string) error {
	added := source{Stamp: stamp}
	defer func() { w.sources[key] = added }()
	put := func(id string, fields corpus.Fields, stored []byte) error {
		const withPositions = bleveapi.IndexField | bleveapi.IncludeTermVectors
		doc := document.NewDocument(id)
		doc.AddField(document.NewTextFieldCustom(titleField, nil, nil, withPositions, analyzed(fields.Title)))
		doc.AddField(document.NewTextFieldCustom(textField, nil, nil, withPositions, analyzed(fields.Text)))
		doc.AddField(document.NewTextFieldCustom(tagsField, nil, nil, bleveapi.IndexField, analyzed(fields.Tags)))
		if stored != nil {
			doc.AddField(document.NewTextFieldCustom(storedField, nil, stored, bleveapi.StoreField, analyzed(nil)))
		}
		added.Documents++
		added.Length += len(fields.Weighted())
		w.added++
		return w.batch.IndexAdvanced(doc)
	}
	session, id, isAnchor := strings.Cut(key, "/")
	if !isAnchor {
		if c := w.catalog.Get(key); c != nil {
			return put(key, corpus.Hit{Conclusion: c}.Fields(), nil)
		}
		return nil
	}
	// An anchor that cannot be read is reported by the distiller, and indexed once it is mended.
	anchor, _ := w.catalog.Project.Anchor(session, id)
	if anchor == nil {
		return nil
	}
	for _, passage := range corpus.Passages(anchor) {
		stored, err := json.Marshal(passage)
		if err != nil {
			return err
		}
		if err := put(passage.ID, corpus.Hit{Passage: passage}.Fields(), stored); err != nil {
			return err
		}
	}
	return nil
}

// compact merges segments. Bleve would do so in the background, but it is never open for long enough.
func (w *writer) compact(ctx context.Context) error {
	inner, err := w.engine.Advanced()
	if err != nil {
		return err
	}
	store, ok := inner.(*scorch.Scorch)
	if !ok {
		return errors.New("the index is not of the scorch type")
	}
	plan := mergeplan.DefaultMergePlanOptions
	plan.MaxSegmentsPerTier = 2
	plan.SegmentsPerMergeTask = maxSegments
	plan.FloorSegmentSize = batchSize
	if w.added >= batchSize {
		plan = mergeplan.SingleSegmentMergePlanOptions
	}
	return store.ForceMerge(ctx, &plan)
}

// analyzed is a Bleve analyzer for a field whose terms are already known.
type analyzed []string

func (words analyzed) Analyze([]byte) analysis.TokenStream {
	stream := make(analysis.TokenStream, len(words))
	for i, word := range words {
		stream[i] = &analysis.Token{Term: []byte(word), Position: i + 1}
	}
	return stream
}
