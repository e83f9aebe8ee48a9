package check

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kedge/internal/diff"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/internal/source"
	"kedge/vault/internal/verified"
)

const (
	// A file has changed a great deal once this share of its lines has, and this many.
	greatPercent = 50
	greatLines   = 10
	// Following a file that is missing costs runs of git, so only this many are followed.
	maxFollowed = 5
	fewNotes    = 10
)

// extent is how far a note's files have changed. It is good while Stamp is.
type extent struct {
	Files []string `json:"f"`
	Stamp string   `json:"s"`
	// Head is set if another commit could give another answer for the same files.
	Head string `json:"h,omitempty"`
	// Sentence is empty unless they have changed a great deal.
	Sentence string `json:"c,omitempty"`
}

// extentsPath names the cache. Hooks have their own, with only the great changes.
func (j *Judge) extentsPath(forHooks bool) string {
	return j.cachePath("extents", fmt.Sprint(forHooks))
}

// changed says so if a note's files have changed a great deal. A hook goes by the
// cache alone. Anything else measures a few notes one by one, and then all at once.
func (j *Judge) changed(c *vault.Conclusion) string {
	v := &j.verification
	if !v.measured && j.comparable(c) && !j.knowsExtent(c) {
		if j.hurried() || j.history.Head == "" || j.untouched(c) {
			return ""
		}
		v.measuredAlone++
		if v.measuredAlone <= fewNotes {
			extents, _, _ := j.extentsOf(slices.Values([]*vault.Conclusion{c}))
			return extents[c.ID].Sentence
		}
		cat, err := catalog.Latest(j.ctx, j.project)
		if err != nil {
			return ""
		}
		defer cat.Close()
		j.measureExtents(cat)
	}
	return v.extents[c.ID].Sentence
}

func (j *Judge) cachedExtents() map[string]extent {
	v := &j.verification
	if v.extents == nil && (!disk.ReadJSON(j.extentsPath(j.hurried()), &v.extents) || v.extents == nil) {
		v.extents = map[string]extent{}
	}
	return v.extents
}

func (j *Judge) knowsExtent(c *vault.Conclusion) bool {
	e, cached := j.cachedExtents()[c.ID]
	sameHead := e.Head == "" || e.Head == j.history.Head || j.hurried()
	return cached && sameHead && e.Stamp == j.extentStamp(c, e.Files)
}

func (j *Judge) extentStamp(c *vault.Conclusion, files []string) string {
	stamps := []string{disk.Stamp(c.Path), disk.Stamp(verified.RecordPath(j.project, c.ID))}
	for _, name := range files {
		stamps = append(stamps, disk.Stamp(filepath.Join(j.project.Checkout.Root, name)))
	}
	return ident.Of(stamps...)
}

// untouched is true if nothing has been committed, and none of a note's files
// written, since the note was. Git need not be asked about it.
func (j *Judge) untouched(c *vault.Conclusion) bool {
	note, err := os.Stat(c.Path)
	if err != nil || c.Commit != j.history.Head {
		return false
	}
	// Created is in whole seconds, and the note's file may have been written again since.
	latest := c.Created.Add(time.Second)
	for _, name := range j.namedFiles(c) {
		info, err := os.Stat(filepath.Join(j.project.Checkout.Root, name))
		if err != nil || !info.ModTime().Before(note.ModTime()) || info.ModTime().After(latest) {
			return false
		}
	}
	return true
}

// measureExtents brings the cache up to date, with two runs of git for all the
// files that it has to read. It does nothing in a hook.
func (j *Judge) measureExtents(cat *catalog.Catalog) {
	if j.hurried() || j.verification.measured || j.history.Head == "" {
		return
	}
	last := j.cachedExtents()
	next, measured, err := j.extentsOf(cat.Each())
	j.verification.extents = next
	j.verification.measured = true
	if err != nil || j.ctx.Err() != nil || measured == 0 && len(next) == len(last) {
		return
	}
	great := maps.Clone(next)
	maps.DeleteFunc(great, func(_ string, e extent) bool { return e.Sentence == "" })
	j.writeCache(j.extentsPath(true), great)
	j.writeCache(j.extentsPath(false), next)
}

// extentsOf returns the extents of those of some notes that have any, and how many of them were not cached.
func (j *Judge) extentsOf(notes iter.Seq[*vault.Conclusion]) (next map[string]extent, measured int, err error) {
	last := j.cachedExtents()
	next = map[string]extent{}
	bases := map[string]baseline{}
	var stale []*vault.Conclusion
	var objects []string
	for c := range notes {
		switch {
		case !j.comparable(c):
		case j.knowsExtent(c):
			next[c.ID] = last[c.ID]
		case !j.untouched(c):
			stale = append(stale, c)
			base := j.baselineOf(c)
			bases[c.ID] = base
			for _, name := range j.namedFiles(c) {
				objects = append(objects, base.record.Blobs[name], base.commit+":"+name)
			}
		}
	}
	old, err := j.project.Checkout.ReadAll(j.ctx, objects, verified.MaxFile)
	if err != nil {
		return next, 0, err
	}
	m := &measurer{judge: j, old: old, places: map[string]string{}, compared: map[[2]string]*diff.File{}}
	for _, c := range stale {
		next[c.ID] = m.measure(c, bases[c.ID])
	}
	return next, len(stale), nil
}

// measurer compares the files of many notes, each version only once.
type measurer struct {
	judge *Judge
	// old has the files' old versions, by the names that git was given.
	old map[string][]byte
	// places says where each missing file went.
	places map[string]string
	// compared is by a file's name and a hash of its old version.
	compared map[[2]string]*diff.File
}

func (m *measurer) measure(c *vault.Conclusion, base baseline) extent {
	j := m.judge
	e := extent{Files: j.namedFiles(c)}
	most := 0
	for _, name := range j.namedFiles(c) {
		file := m.compare(name, base)
		if file == nil {
			continue
		}
		e.Files = vault.Distinct(append(e.Files, file.Name))
		changed, total := file.Accept(base.accepted).Extent()
		if changed < greatLines || 100*changed < greatPercent*total || changed <= most {
			continue
		}
		most = changed
		e.Sentence = fmt.Sprintf("%s has changed a great deal since (%d%% of its lines)", file.Name, 100*changed/total)
		if file.Name == "" {
			e.Sentence = name + " has been deleted since"
		}
	}
	if e.Sentence != "" {
		e.Head = j.history.Head
		if !j.hasWorkOf(base.branch, base.commit) {
			e.Sentence = ""
		}
	}
	e.Stamp = j.extentStamp(c, e.Files)
	return e
}

// compare is nil for a file that there is nothing to compare with.
func (m *measurer) compare(name string, base baseline) *diff.File {
	old, known := m.old[base.record.Blobs[name]]
	if !known {
		old = m.old[base.commit+":"+name]
	}
	if old == nil {
		return nil
	}
	place := m.placeOf(name)
	if place == "" {
		return nil
	}
	key := [2]string{name, ident.Of(string(old))}
	file, known := m.compared[key]
	if !known {
		file = m.judge.compare(name, place, old)
		m.compared[key] = file
	}
	return file
}

// placeOf is where a file is now, or empty if too many have been followed already.
func (m *measurer) placeOf(name string) string {
	if !source.Missing(m.judge.files.Stat(name)) {
		return name
	}
	if m.places[name] == "" && len(m.places) < maxFollowed {
		m.places[name] = m.judge.Whereabouts(name)
	}
	return m.places[name]
}
