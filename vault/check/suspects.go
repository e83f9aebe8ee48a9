package check

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"kedge/internal/disk"
	"kedge/internal/graph"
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
	failing := map[string]bool{}
	dependents := func(id string) (ids []string) {
		if !failing[id] {
			return nil
		}
		for _, edge := range cat.Into(id) {
			if edge.Rel == catalog.RestsOn {
				ids = append(ids, edge.From)
			}
		}
		return ids
	}
	for step := range graph.Walk(dependents, ids...) {
		if len(found) >= limit || j.ctx.Err() != nil {
			break
		}
		c := j.Get(step.Node)
		if c != nil && c.Status.Live() && (c.Verdict == vault.Broken || c.Reopened()) {
			failing[step.Node] = true
			found = append(found, c)
		}
	}
	return found
}

// suspects lists the conclusions with a check that fails before moves and
// branches are allowed for.
func (j *Judge) suspects(cat *catalog.Catalog) (ids []string) {
	path := j.project.Path("cache", "surveys-"+ident.Of(j.project.Checkout.Root))
	var last map[string]survey
	disk.ReadJSON(path, &last)
	surveys := map[string]survey{}
	changed := false
	for _, group := range cat.Groups() {
		s, known := last[group.Name]
		if !known || s.Revision != group.Revision || !j.unchanged(s.Stamps) {
			s, known = j.survey(cat, group)
			changed = changed || known
		}
		ids = append(ids, s.Failing...)
		if known {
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
		if disk.Stamp(filepath.Join(j.project.Checkout.Root, name)) != stamp {
			return false
		}
	}
	return true
}

// survey runs a group's checks, and reports whether the outcome can be cached.
func (j *Judge) survey(cat *catalog.Catalog, group catalog.Group) (s survey, lasting bool) {
	s = survey{Revision: group.Revision, Stamps: map[string]string{}}
	touched := j.files.Track(func() {
		for _, watched := range cat.Checks(group.Name) {
			if j.suspect(watched.Check) {
				s.Failing = append(s.Failing, watched.IDs...)
			}
		}
	})
	// Dates and conclusions touch no file, and are looked at every time.
	lasting = len(touched) > 0 && j.ctx.Err() == nil
	for _, name := range touched {
		s.Stamps[name] = ""
		if info, err := os.Stat(filepath.Join(j.project.Checkout.Root, name)); err == nil {
			s.Stamps[name] = disk.StampOf(info)
			lasting = lasting && j.began.Sub(info.ModTime()) > racyWindow
		}
	}
	return s, lasting
}

func (j *Judge) suspect(check vault.Check) bool {
	switch check.Kind {
	case vault.CheckConclusion:
		// One that rests on a broken conclusion is reached by Spread.
		target := j.get(string(check.Value))
		return target != nil && !target.Status.Live()
	case vault.CheckLacks:
		// Its file may have moved, and have what is forbidden there.
		if names, _ := j.files.Match(check.File); len(names) == 0 {
			return true
		}
	}
	return run(j.files, check).verdict == vault.Broken
}
