package check

import (
	"fmt"
	"os"
	"path/filepath"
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
	// Gone is true if a file is no longer where the note says. Git may yet show another place for it.
	Gone bool `json:"m,omitempty"`
}

// notable is false if only a write to the note or to a file that it names can give it a sentence.
func (e extent) notable() bool { return e.Head != "" || e.Gone }

// changed says so if a note's files have changed a great deal. A hook goes by the
// cache alone. Anything else measures a few notes one by one, and then all at once.
func (j *Judge) changed(c *vault.Conclusion) string {
	v := &j.verification
	e, known := j.cachedExtent(c)
	if known || j.hurried() || v.measured || j.untouched(c) {
		return e.Sentence
	}
	v.measuredAlone++
	if v.measuredAlone <= fewNotes {
		extents, _ := newMeasurer(j).measureAll([]*vault.Conclusion{c})
		return extents[c.ID].Sentence
	}
	cat, err := catalog.Latest(j.ctx, j.project)
	if err != nil {
		return ""
	}
	defer cat.Close()
	j.measureExtents(cat)
	e, _ = j.cachedExtent(c)
	return e.Sentence
}

func (j *Judge) stillGood(e extent, c *vault.Conclusion) bool {
	sameHead := e.Head == "" || e.Head == j.history.Head || j.hurried()
	return sameHead && e.Stamp == j.extentStamp(c, e.Files)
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

func newMeasurer(j *Judge) *measurer { return &measurer{judge: j, places: map[string]string{}} }

// measureAll returns the notable extents of some notes, by id. It runs git twice for all their files.
func (m *measurer) measureAll(notes []*vault.Conclusion) (notable map[string]extent, err error) {
	j := m.judge
	bases := make([]baseline, len(notes))
	var objects []string
	for i, c := range notes {
		bases[i] = j.baselineOf(c)
		for _, name := range j.namedFiles(c) {
			objects = append(objects, bases[i].record.Blobs[name], bases[i].commit+":"+name)
		}
	}
	m.compared = map[[2]string]*diff.File{}
	m.old, err = j.project.Checkout.ReadAll(j.ctx, objects, verified.MaxFile)
	if err != nil {
		return nil, err
	}
	notable = map[string]extent{}
	for i, c := range notes {
		if e := m.measure(c, bases[i]); e.notable() {
			notable[c.ID] = e
		}
	}
	return notable, nil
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
		e.Gone = e.Gone || file.Name != name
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
