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
	// A search pays for each segment, and a merge for each document.
	maxSegments  = 6
	restPatience = 2 * time.Second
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

func stamps(cat *catalog.Catalog) map[string]string {
	p, all := cat.Project, map[string]string{}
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
	p, wanted, sources := cat.Project, stamps(cat), map[string]source{}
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
	if err := errors.Join(w.apply(ctx, wanted), closeAtRest(engine)); err != nil {
		return err
	}
	// A segment that was still in use at that moment goes when Bleve next opens.
	if engine, err = bleve.Open(dir); err != nil {
		return err
	}
	for _, s := range sources {
		next.Documents, next.TotalLength = next.Documents+s.Documents, next.TotalLength+s.Length
	}
	if err := errors.Join(closeAtRest(engine), disk.WriteJSON(filepath.Join(dir, sourcesFile), sources)); err != nil {
		return err
	}
	return next.publish(p)
}

// closeAtRest lets Bleve save a merge and remove what that replaced. It does both
// in the background, and neither if it is closed first.
func closeAtRest(engine bleve.Index) error {
	for deadline := time.Now().Add(restPatience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		stats, _ := engine.StatsMap()["index"].(map[string]any)
		saved, _ := stats["LastPersistedEpoch"].(uint64)
		if latest, _ := stats["CurRootEpoch"].(uint64); saved >= latest && stats["TotPersistLoopWait"] != stats["TotPersistLoopEnd"] {
			break
		}
	}
	return engine.Close()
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
		if err := errors.Join(ctx.Err(), w.add(key, wanted[key])); err != nil {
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
	put := func(id string, words []string, stored []byte) error {
		doc := document.NewDocument(id)
		doc.AddField(document.NewTextFieldCustom(termsField, nil, nil, bleveapi.IndexField, analyzed(words)))
		if stored != nil {
			doc.AddField(document.NewTextFieldCustom(storedField, nil, stored, bleveapi.StoreField, analyzed(nil)))
		}
		added.Documents, added.Length, w.added = added.Documents+1, added.Length+len(words), w.added+1
		return w.batch.IndexAdvanced(doc)
	}
	session, id, isAnchor := strings.Cut(key, "/")
	if !isAnchor {
		if c := w.catalog.Get(key); c != nil {
			return put(key, corpus.ConclusionTerms(c), nil)
		}
		return nil
	}
	// An anchor that cannot be read is reported by the distiller, and indexed once it is mended.
	if anchor, _ := w.catalog.Project.Anchor(session, id); anchor != nil {
		for _, passage := range corpus.Passages(anchor) {
			stored, err := json.Marshal(passage)
			if err == nil {
				err = put(passage.ID, append(passage.Terms(), passage.Tags()...), stored)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// compact merges segments. Bleve does so only while it stays open, and it never does here.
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
	plan.MaxSegmentsPerTier, plan.SegmentsPerMergeTask, plan.FloorSegmentSize = 2, maxSegments, batchSize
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
