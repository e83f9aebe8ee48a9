package index

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	batchSize = 500
	// Each segment slows a search down, while a merge takes time for each document.
	maxSegments = 6
	// A merge has all that it reads in memory, so a segment of this many documents bounds the watcher's.
	maxSegmentSize = 24_000
	// idleTimeout bounds the wait for Bleve's background work before closing it.
	idleTimeout = 2 * time.Second
)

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
	// Bleve stores these settings, and follows them whenever it opens the index.
	settings := map[string]any{"scorchMergePlanOptions": map[string]any{"MaxSegmentSize": maxSegmentSize}}
	return bleve.NewUsing(dir, bleve.NewIndexMapping(), scorch.Name, scorch.Name, settings)
}

type writer struct {
	engine  bleve.Index
	batch   *bleve.Batch
	catalog *catalog.Catalog
	ledger  *ledger
	// next is the generation that is being written, whose counts follow the documents.
	next  *generation
	added int
}

// change is a source to be indexed again. One with an empty stamp is only removed.
type change struct{ key, stamp string }

// group puts conclusions before anchors, so that a segment mostly holds one kind and a search passes over
// the others. Within a kind it goes by the ledger's shards, so that only one need be in memory.
func (c change) group() int { return strings.Count(c.key, "/")*shards + shardNumber(c.key) }

func inOrder(changed map[string]string) []change {
	changes := make([]change, 0, len(changed))
	for key, stamp := range changed {
		changes = append(changes, change{key, stamp})
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(a.group()-b.group(), strings.Compare(a.key, b.key)) })
	return changes
}

// apply indexes changes that are in order.
func (w *writer) apply(ctx context.Context, changes []change) error {
	unsaved := 0
	for i, c := range changes {
		if err := ctx.Err(); err != nil {
			return err
		}
		if unsaved >= batchSize && c.group() != changes[i-1].group() {
			unsaved = 0
			if err := w.ledger.save(indexPath(w.catalog.Project, w.next.Name)); err != nil {
				return err
			}
		}
		unsaved++
		w.remove(c.key)
		if c.stamp != "" {
			if err := w.add(c.key, c.stamp); err != nil {
				return err
			}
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

func (w *writer) remove(key string) {
	old, indexed := w.ledger.shardOf(key)[key]
	if !indexed {
		return
	}
	w.ledger.set(key, source{})
	w.next.Documents -= old.Documents
	w.next.TotalLength -= old.Length
	w.batch.Delete(key)
	for n := range old.Documents {
		w.batch.Delete(fmt.Sprintf("%s/%d", key, n))
	}
}

func (w *writer) add(key, stamp string) error {
	added := source{Stamp: stamp}
	defer func() {
		w.ledger.set(key, added)
		w.next.Documents += added.Documents
		w.next.TotalLength += added.Length
	}()
	put := func(id, field string, fields corpus.Fields, stored []byte) error {
		const withPositions = bleveapi.IndexField | bleveapi.IncludeTermVectors
		doc := document.NewDocument(id)
		doc.AddField(document.NewTextFieldCustom(titleField, nil, nil, withPositions, analyzed(fields.Title)))
		doc.AddField(document.NewTextFieldCustom(field, nil, nil, withPositions, analyzed(fields.Text)))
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
			return put(key, textField, corpus.Hit{Conclusion: c}.Fields(), nil)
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
		field := saidField
		if passage.Source != "" {
			field = asideField
		}
		if err := put(passage.ID, field, corpus.Hit{Passage: passage}.Fields(), stored); err != nil {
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
	// Merging all takes time for every document, which only a large change is worth.
	if w.added >= batchSize && 4*w.added >= w.next.Documents {
		plan = mergeplan.SingleSegmentMergePlanOptions
	}
	plan.MaxSegmentSize = maxSegmentSize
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
