package check

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
)

// A file written this recently could change again without changing its stamp.
const racyWindow = 2 * time.Second

// survey is the outcome of one group of checks, good while its files keep their stamps.
type survey struct {
	Revision string            `json:"r"`
	Stamps   map[string]string `json:"s"`
	Failing  []string          `json:"f,omitempty"`
}

// Findings returns the live conclusions that are broken or have a reopened
// option, judged, at most limit of them. It reads only the files that changed
// since it last looked, which is what lets a hook cover a large vault.
func (j *Judge) Findings(cat *catalog.Catalog, limit int) []*vault.Conclusion {
	return j.Spread(cat, j.suspects(cat), limit)
}

// Spread judges the conclusions with the given ids and whatever rests on a
// broken one, and returns those that are broken or have a reopened option.
func (j *Judge) Spread(cat *catalog.Catalog, ids []string, limit int) (found []*vault.Conclusion) {
	seen := map[string]bool{}
	for ; len(ids) > 0 && len(found) < limit && j.ctx.Err() == nil; ids = ids[1:] {
		if seen[ids[0]] {
			continue
		}
		seen[ids[0]] = true
		c := j.Get(ids[0])
		if c == nil || !c.Status.Live() || c.Verdict != vault.Broken && !c.Reopened() {
			continue
		}
		found = append(found, c)
		for _, edge := range cat.Into(c.ID) {
			if edge.Rel == catalog.RestsOn {
				ids = append(slices.Clip(ids), edge.From)
			}
		}
	}
	return found
}

// suspects lists the conclusions with a check that fails before moves and
// branches are allowed for.
func (j *Judge) suspects(cat *catalog.Catalog) (ids []string) {
	path := j.project.Path("cache", "surveys-"+ident.Of(j.checkout.Root))
	var last map[string]survey
	disk.ReadJSON(path, &last)
	surveys, changed := map[string]survey{}, false
	for _, group := range cat.Groups() {
		s, known := last[group.Name]
		if !known || s.Revision != group.Revision || !j.unchanged(s.Stamps) {
			s, known = j.survey(cat, group)
			changed = changed || known
		}
		if ids = append(ids, s.Failing...); known {
			surveys[group.Name] = s
		}
	}
	if changed {
		data, _ := json.Marshal(surveys)
		_ = disk.WriteCache(path, data)
	}
	return ids
}

func (j *Judge) unchanged(stamps map[string]string) bool {
	for name, stamp := range stamps {
		if disk.Stamp(filepath.Join(j.checkout.Root, name)) != stamp {
			return false
		}
	}
	return true
}

// survey runs a group's checks, and reports whether the outcome can be cached.
func (j *Judge) survey(cat *catalog.Catalog, group catalog.Group) (s survey, lasting bool) {
	s = survey{Revision: group.Revision, Stamps: map[string]string{}}
	j.files.touched = map[string]bool{}
	defer func() { j.files.touched = nil }()
	for _, watched := range cat.Checks(group.Name) {
		var failing bool
		switch check := watched.Check; check.Kind {
		case vault.CheckConclusion:
			// One that rests on a broken conclusion is reached by Spread.
			target := j.get(string(check.Value))
			failing = target != nil && !target.Status.Live()
		case vault.CheckLacks:
			// Its file may have moved, and have what is forbidden there.
			files, _ := j.files.match(check.File)
			failing = len(files) == 0 || j.files.evaluate(check).verdict == vault.Broken
		default:
			failing = j.files.evaluate(check).verdict == vault.Broken
		}
		if failing {
			s.Failing = append(s.Failing, watched.IDs...)
		}
	}
	// Dates and conclusions touch no file, and are looked at every time.
	lasting = len(j.files.touched) > 0 && j.ctx.Err() == nil
	for name := range j.files.touched {
		s.Stamps[name] = ""
		if info, err := os.Stat(filepath.Join(j.checkout.Root, name)); err == nil {
			s.Stamps[name] = disk.StampOf(info)
			lasting = lasting && j.began.Sub(info.ModTime()) > racyWindow
		}
	}
	return s, lasting
}
