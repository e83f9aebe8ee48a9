package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/table"
	"kedge/vault"
)

const (
	// maxLayer bounds a layer's bytes, and so the memory and time that any one merge takes.
	maxLayer = 12 << 20
	// A layer is merged with the one beneath once that is no more than this many times its size.
	mergeRatio = 4
	// A file that no manifest names may be one that another process is about to publish, for this long.
	orphanLifetime = time.Hour
	publishTimeout = 50 * time.Millisecond
)

// manifest names the layers of a catalog, highest first. Renaming it into place publishes them.
type manifest struct {
	Summary
	Layers []layerInfo
	// Replaced counts the records that have been replaced since the catalog was built.
	Replaced int
	// SourceProblems are those of Problems that belong to no record.
	SourceProblems []string
}

// A checkout with shared files has its own catalog, since those follow its branch.
func manifestPath(p *vault.Project) string {
	if disk.Exists(p.Shelf(vault.Shared).Dir) {
		return p.Path("cache", "catalog-"+ident.Of(p.Checkout.Root))
	}
	return p.Path("cache", "catalog")
}

func layersDir(manifest string) string {
	return filepath.Join(filepath.Dir(manifest), "layers", filepath.Base(manifest))
}

// load opens a published catalog, or returns nil.
func load(p *vault.Project, path string) *Catalog {
	// A writer may merge a layer away between the reading of its name and its opening.
	for range 3 {
		c := &Catalog{Project: p, contents: &contents{path: path}}
		var m manifest
		published, err := os.ReadFile(path)
		if err != nil || json.Unmarshal(published, &m) != nil || m.Version != version {
			return nil
		}
		c.Summary = m.Summary
		c.replaced = m.Replaced
		c.sourceProblems = m.SourceProblems
		c.published = string(published)
		if c.openLayers(m.Layers) == nil {
			return c
		}
		c.Close()
	}
	return nil
}

func (c *Catalog) openLayers(infos []layerInfo) error {
	for _, info := range infos {
		file, err := os.Open(filepath.Join(layersDir(c.path), filepath.Base(info.File)))
		if err != nil {
			return err
		}
		l, err := openLayer(info, file)
		c.layers = append(c.layers, l)
		if err != nil {
			return err
		}
	}
	return nil
}

// borrow loads the latest catalog of any checkout, for one that has none yet. Private
// conclusions are the same in all, so only the shared ones are left to parse.
func borrow(p *vault.Project) *Catalog {
	var latest os.FileInfo
	for _, info := range disk.Infos(p.Path("cache")) {
		if strings.HasPrefix(info.Name(), "catalog") && (latest == nil || info.ModTime().After(latest.ModTime())) {
			latest = info
		}
	}
	if latest == nil {
		return nil
	}
	return load(p, p.Path("cache", latest.Name()))
}

// read returns a layer's value. Damage makes the next reader build the catalog again.
func (c *Catalog) read(l *layer, key string) []byte {
	value, err := l.table.Get(key)
	if errors.Is(err, table.ErrDamaged) {
		_ = os.Remove(c.path)
	}
	return value
}

// raw returns a record, which is empty if it has been removed, and nil if there never was one.
func (c *Catalog) raw(name string) []byte {
	if c == nil {
		return nil
	}
	for _, l := range c.layers {
		if value := c.read(l, name); value != nil {
			return value
		}
	}
	return nil
}

func (c *Catalog) get(name string, v any) bool {
	value := c.raw(name)
	return len(value) > 0 && json.Unmarshal(value, v) == nil
}

// lines returns a list, in order.
func (c *Catalog) lines(key string) (all []line) {
	if c == nil {
		return nil
	}
	contributors := 0
	for i := range c.layers {
		lines := c.linesIn(i, key)
		all = append(all, lines...)
		contributors += min(1, len(lines))
	}
	if contributors > 1 {
		slices.Sort(all)
	}
	if cut := cutAt[key]; cut > 0 {
		return all[:min(len(all), cut/2)]
	}
	return all
}

// linesIn returns the lines of a list that one layer has and no higher one has replaced.
func (c *Catalog) linesIn(at int, key string) []line {
	lines := splitLines(c.read(c.layers[at], key))
	isCut := len(lines) > 0 && len(lines) == cutAt[key]
	for _, above := range c.layers[:at] {
		if len(lines) > 0 && len(c.replacedBy(above)) > 0 {
			lines = slices.DeleteFunc(lines, func(l line) bool { return above.replaced[l.name()] })
		}
	}
	if isCut && len(lines) < cutAt[key]/2 {
		return c.linesIn(at, wholePrefix+key)
	}
	return lines
}

func (c *Catalog) replacedBy(l *layer) map[string]bool {
	l.once.Do(func() {
		l.replaced = map[string]bool{}
		for name := range strings.FieldsSeq(string(c.read(l, keyReplaces))) {
			l.replaced[name] = true
		}
	})
	return l.replaced
}

// list returns the ids of the records in a list.
func (c *Catalog) list(key string) (ids []string) {
	for _, l := range c.lines(key) {
		ids = append(ids, l.id())
	}
	return ids
}

// push puts a draft on top, merged with the layers beneath for as long as they are about its size.
// So a record is written a few times in all, and there are few small layers.
func (c *Catalog) push(d *draft, save bool) error {
	for size := int64(d.size); len(c.layers) > 0; {
		beneath := c.layers[0]
		if beneath.Size > mergeRatio*size+(16<<10) || beneath.Size+size > maxLayer {
			break
		}
		if err := d.addBeneath(beneath); err != nil {
			_ = os.Remove(c.path)
			return err
		}
		size += beneath.Size
		c.layers = c.layers[1:]
		c.retire(beneath)
	}
	l, err := d.encode()
	if err != nil {
		return err
	}
	c.layers = append([]*layer{l}, c.layers...)
	if save {
		// Reading goes on without a cache when the disk is full or read-only.
		_ = c.save(l)
	}
	return nil
}

// retire lets go of a layer that has been merged. Its file goes once no manifest names it.
func (c *Catalog) retire(l *layer) {
	l.close()
	if l.File != "" {
		c.unused = append(c.unused, l.File)
	}
}

// save gives a layer a file among this checkout's, and reads it from there.
func (c *Catalog) save(l *layer) error {
	data, err := io.ReadAll(l.reader())
	if err != nil {
		return err
	}
	name := ident.New()
	path := filepath.Join(layersDir(c.path), name)
	if err := disk.WriteCache(path, data); err != nil {
		return err
	}
	c.written = append(c.written, name)
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	l.close()
	l.source = file
	l.File = name
	l.table, err = table.Open(file, l.Size)
	return err
}

// publish makes the catalog the one that others load, unless another process has published
// since this one was loaded. The next reader then catches up with what that one lacks.
func (c *Catalog) publish(ctx context.Context) {
	unused := c.written
	if c.tryPublish(ctx) == nil {
		unused = c.unused
		for _, info := range disk.Infos(layersDir(c.path)) {
			if time.Since(info.ModTime()) > orphanLifetime {
				unused = append(unused, info.Name())
			}
		}
		unused = slices.DeleteFunc(unused, func(file string) bool {
			return slices.ContainsFunc(c.layers, func(l *layer) bool { return l.File == file })
		})
	}
	for _, file := range unused {
		// Windows keeps a file that is open. It goes later, as an orphan.
		_ = os.Remove(filepath.Join(layersDir(c.path), file))
	}
	c.written = nil
	c.unused = nil
}

var errOvertaken = errors.New("another process has published a catalog")

func (c *Catalog) tryPublish(ctx context.Context) error {
	m := manifest{Summary: c.Summary, Replaced: c.replaced, SourceProblems: c.sourceProblems}
	for _, l := range c.layers {
		if l.File == "" {
			if err := c.save(l); err != nil {
				return err
			}
		}
		m.Layers = append(m.Layers, l.layerInfo)
	}
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	unlock, err := disk.Lock(ctx, c.Project.Path("state", "catalog.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	// A manifest that has been removed counts too: its layers may hold words that were forgotten.
	if current, _ := os.ReadFile(c.path); !bytes.Equal(current, []byte(c.published)) {
		return errOvertaken
	}
	c.published = string(data)
	return disk.WriteCache(c.path, data)
}
