package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/table"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/internal/verified"
)

// The cache of extents is a table, so that a reader decodes only those of the notes that it shows.
// It has the stamp of each file that a note names, and the extents that are notable. Any other
// note's files had changed little, which stays true until one of them or the note is written.
const (
	keyMeasuring = "measuring"
	keyFile      = "file/"
	keyExtent    = "extent/"
)

const (
	// measuredAtOnce bounds the notes, and so the old versions of files, that are in memory.
	measuredAtOnce = 500
	// After fewLookups it is quicker to read the whole cache.
	fewLookups = 200
	// clockTick is how far a file's time may lag the clock.
	clockTick = 10 * time.Millisecond
)

// measuring says when the cache was last brought up to date.
type measuring struct {
	Head string
	// Made is the catalog's.
	Made int64
	Time time.Time
}

type extentsCache struct {
	path string
	// table is nil until the whole file is wanted. Until then each lookup opens the file.
	table   *table.Table
	lookups int
}

// whole reads the file. One that is missing, or is no table, counts as empty.
func (cache *extentsCache) whole() *table.Table {
	if cache.table == nil {
		data, _ := os.ReadFile(cache.path)
		if cache.use(data) != nil {
			cache.clear()
		}
	}
	return cache.table
}

func (cache *extentsCache) use(data []byte) (err error) {
	cache.table, err = table.Open(bytes.NewReader(data), int64(len(data)))
	return err
}

func (cache *extentsCache) clear() { _ = cache.use(table.Build(nil)) }

// get takes a damaged value for a missing one. The next measuring finds the damage.
func (cache *extentsCache) get(key string) (value []byte) {
	cache.lookups++
	if cache.table == nil && cache.lookups <= fewLookups {
		value, _ = table.GetFrom(cache.path, key)
	} else {
		value, _ = cache.whole().Get(key)
	}
	return value
}

func (cache *extentsCache) measuring() (m measuring) {
	_ = json.Unmarshal(cache.get(keyMeasuring), &m)
	return m
}

// extents returns them all, by id.
func (cache *extentsCache) extents() (map[string]extent, error) {
	all := map[string]extent{}
	err := cache.whole().All(func(key string, value []byte) {
		var e extent
		if id, isExtent := strings.CutPrefix(key, keyExtent); isExtent && json.Unmarshal(value, &e) == nil {
			all[id] = e
		}
	})
	return all, err
}

func (j *Judge) cachedExtents() *extentsCache {
	if j.verification.extents == nil {
		j.verification.extents = &extentsCache{path: j.cachePath("extents", "")}
	}
	return j.verification.extents
}

// cachedExtent returns a note's extent if the cache has it, or shows that it is not notable.
func (j *Judge) cachedExtent(c *vault.Conclusion) (e extent, known bool) {
	cache := j.cachedExtents()
	if json.Unmarshal(cache.get(keyExtent+c.ID), &e) == nil {
		if !j.stillGood(e, c) {
			return extent{}, false
		}
		return e, true
	}
	if j.hurried() || j.verification.measured {
		// Nothing more would be measured, so the files need no look.
		return e, true
	}
	measured := cache.measuring().Time
	writtenSince := func(path string) bool { return disk.Modified(path).After(measured) }
	differs := func(name string) bool { return !bytes.Equal(cache.get(keyFile+name), j.fileStamp(name)) }
	return e, !writtenSince(c.Path) && !writtenSince(verified.RecordPath(j.project, c.ID)) &&
		!slices.ContainsFunc(j.namedFiles(c), differs)
}

// fileStamp is not empty even for a missing file, so that it differs from a stamp that was never taken.
func (j *Judge) fileStamp(name string) []byte {
	return []byte("@" + disk.Stamp(filepath.Join(j.project.Checkout.Root, name)))
}

// measureExtents brings the cache up to date, at the cost of what has changed. It does nothing in a hook.
func (j *Judge) measureExtents(cat *catalog.Catalog) {
	if j.hurried() || j.verification.measured || j.history.Head == "" {
		return
	}
	j.verification.measured = true
	cache := j.cachedExtents()
	extents, err := cache.extents()
	if err != nil {
		cache.clear()
	}
	last := cache.measuring()
	// Times and stamps come first: a write meanwhile must leave its notes due.
	now := measuring{Head: j.history.Head, Made: cat.Made(), Time: time.Now().Add(-clockTick)}
	values := map[string][]byte{}
	due := cat.OnPaths(func(name string) bool {
		values[keyFile+name] = j.fileStamp(name)
		return !bytes.Equal(values[keyFile+name], cache.get(keyFile+name))
	})
	for id := range cat.Revisions(last.Made) {
		due = append(due, id)
	}
	due = vault.Distinct(slices.Concat(due, verified.RecordedSince(j.project, last.Time), j.carryOver(extents, last.Head)))
	if len(due) == 0 && now.Head == last.Head {
		return
	}
	if j.remeasure(cat, due, extents) != nil {
		return
	}
	// Neither can fail to encode.
	values[keyMeasuring], _ = json.Marshal(now)
	for id, e := range extents {
		values[keyExtent+id], _ = json.Marshal(e)
	}
	data := table.Build(values)
	if cache.use(data) == nil {
		j.writeCacheData(cache.path, data)
	}
}

// carryOver takes extents from an earlier commit to this one, and lists those that need a look.
func (j *Judge) carryOver(extents map[string]extent, from string) (due []string) {
	head := j.history.Head
	// A checkout that has only gained commits still has the work that it had.
	advanced := from != "" && from != head && j.history.MergeBase(from) == from
	for id, e := range extents {
		if advanced && e.Sentence != "" && !e.Gone {
			e.Head = head
			extents[id] = e
		}
		if e.Gone || e.Head != head {
			due = append(due, id)
		}
	}
	return due
}

// remeasure brings the extents of some notes up to date, and keeps the notable ones.
func (j *Judge) remeasure(cat *catalog.Catalog, ids []string, extents map[string]extent) error {
	m := newMeasurer(j)
	for batch := range slices.Chunk(ids, measuredAtOnce) {
		var stale []*vault.Conclusion
		for _, id := range batch {
			c := cat.Get(id)
			switch e, had := extents[id]; {
			case c == nil || !j.comparable(c) || j.untouched(c):
				delete(extents, id)
			case !had || !j.stillGood(e, c):
				delete(extents, id)
				stale = append(stale, c)
			}
		}
		notable, err := m.measureAll(stale)
		if err = cmp.Or(err, j.ctx.Err()); err != nil {
			return err
		}
		maps.Copy(extents, notable)
	}
	return nil
}
