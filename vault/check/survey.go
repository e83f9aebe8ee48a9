package check

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/internal/source"
)

const (
	// A file written this recently could change again without changing its stamp.
	racyWindow = 2 * time.Second
	// A survey is costly once it reads more paths or more bytes than this.
	cheapPaths = 4
	cheapBytes = 64 << 10
	// Raise surveyVersion when a check can give another result on the same files.
	surveyVersion = "2"
)

// survey is the outcome of one group of checks, good while its files keep their stamps.
type survey struct {
	Revision string            `json:"r"`
	Stamps   map[string]string `json:"s"`
	// Failing lists the conclusions with a check that fails, before moves and
	// branches are allowed for.
	Failing []string `json:"f,omitempty"`
	// Results are kept in a costly survey, so that a hook need not run its checks again.
	Results map[string]storedResult `json:"c,omitempty"`
}

type storedResult struct {
	Verdict vault.Verdict `json:"v"`
	Found   string        `json:"f"`
	Gone    bool          `json:"g,omitempty"`
}

func (s *survey) result(check vault.Check) (result, bool) {
	if s == nil {
		return result{}, false
	}
	stored, known := s.Results[ident.Of(fieldsOf(check))]
	return result{verdict: stored.Verdict, found: stored.Found, gone: stored.Gone}, known
}

// cachePath names a file of this checkout in the cache.
func (j *Judge) cachePath(kind, name string) string {
	return j.project.Path("cache", kind+"-"+ident.Of(surveyVersion, j.project.Checkout.Root, name))
}

func (j *Judge) writeCache(path string, value any) {
	if data, err := json.Marshal(value); err == nil {
		j.writeCacheData(path, data)
	}
}

// writeCacheData does nothing for a project that is not in the vault. Checking goes
// on without a cache when the disk is full or read-only.
func (j *Judge) writeCacheData(path string, data []byte) {
	if disk.Exists(j.project.Path()) {
		_ = disk.WriteCache(path, data)
	}
}

// surveys has a checkout's cheap surveys, which share a file. A costly one has
// its own, so that it is read only when there is time.
type surveys struct {
	judge      *Judge
	last, next map[string]*survey
	changed    bool
}

func (j *Judge) loadSurveys() *surveys {
	s := &surveys{judge: j, next: map[string]*survey{}}
	disk.ReadJSON(j.cachePath("surveys", ""), &s.last)
	return s
}

func (s *surveys) save() {
	if s.changed {
		s.judge.writeCache(s.judge.cachePath("surveys", ""), s.next)
	}
}

// unchanged returns the failing conclusions of the cheap surveys that still
// hold, and the other groups, with those that name one file first.
func (s *surveys) unchanged(groups []catalog.Group) (failing []string, others []catalog.Group) {
	var wide []catalog.Group
	for _, group := range groups {
		last := s.last[group.Name]
		switch {
		case last != nil && last.Revision == group.Revision && s.judge.sameStamps(last.Stamps):
			s.next[group.Name] = last
			failing = append(failing, last.Failing...)
		case vault.IsGlob(group.Name) || strings.HasPrefix(group.Name, ":"):
			wide = append(wide, group)
		default:
			others = append(others, group)
		}
	}
	return failing, append(others, wide...)
}

// take returns an up-to-date survey of a group, or nil if time ran out.
func (s *surveys) take(cat *catalog.Catalog, group catalog.Group) *survey {
	j := s.judge
	if last := j.costlySurvey(group.Name); last != nil && last.Revision == group.Revision {
		return last
	}
	next := &survey{Revision: group.Revision, Results: map[string]storedResult{}}
	late := false
	touched := j.files.Track(func() {
		for _, watched := range cat.Checks(group.Name) {
			r, suspect := j.suspect(watched.Check)
			if r.late {
				late = true
				return
			}
			next.Results[ident.Of(fieldsOf(watched.Check))] = storedResult{r.verdict, r.found, r.gone}
			if suspect {
				next.Failing = append(next.Failing, watched.IDs...)
			}
		}
	})
	if late {
		return nil
	}
	stamps, size, lasting := j.stamp(touched)
	next.Stamps = stamps
	switch {
	case !lasting:
	case len(stamps) > cheapPaths || size > cheapBytes:
		j.writeCache(j.cachePath("survey", group.Name), next)
	default:
		next.Results = nil
		s.next[group.Name] = next
		s.changed = true
	}
	return next
}

// suspect runs a check, and reports whether it may be broken.
func (j *Judge) suspect(check vault.Check) (result, bool) {
	if check.Kind == vault.CheckConclusion {
		// One that rests on a broken conclusion is reached by Spread.
		target := j.get(string(check.Value))
		return result{}, target != nil && !target.Status.Live()
	}
	r := run(j.files, check)
	// A missing file may have moved, and have what is forbidden there.
	return r, r.verdict == vault.Broken || r.gone
}

// stamp returns the stamps of some paths, the size of the files among them, and
// whether an outcome that rests on them can be cached. One that rests on no path
// is about dates or conclusions, and cannot.
func (j *Judge) stamp(paths []string) (stamps map[string]string, size int64, lasting bool) {
	stamps = map[string]string{}
	lasting = len(paths) > 0 && j.ctx.Err() == nil
	for _, name := range paths {
		stamps[name] = ""
		if name == source.Unwatched {
			stamps[name] = j.history.Head
		} else if info, err := os.Stat(filepath.Join(j.project.Checkout.Root, name)); err == nil {
			stamps[name] = disk.StampOf(info)
			size += info.Size()
			lasting = lasting && j.began.Sub(info.ModTime()) > racyWindow
		}
	}
	return stamps, size, lasting
}

func (j *Judge) sameStamps(stamps map[string]string) bool {
	for name, stamp := range stamps {
		if !j.sameStamp(name, stamp) {
			return false
		}
	}
	return true
}

func (j *Judge) sameStamp(name, stamp string) bool {
	if name == source.Unwatched {
		// A hook trusts those folders until the next commit, and the watcher looks in them.
		return j.hurried() && stamp == j.history.Head
	}
	return disk.Stamp(filepath.Join(j.project.Checkout.Root, name)) == stamp
}

// costlySurvey returns a group's costly survey if its files are unchanged. It is
// nil if there is none, or no time to tell.
func (j *Judge) costlySurvey(group string) *survey {
	s, loaded := j.costly[group]
	if !loaded && !disk.ReadJSON(j.cachePath("survey", group), &s) {
		s = nil
	}
	j.costly[group] = s
	if s == nil {
		return nil
	}
	// A stamp that has been compared is dropped, so that a second try goes further.
	for name, stamp := range s.Stamps {
		if j.files.Late() {
			return nil
		}
		if !j.sameStamp(name, stamp) {
			j.costly[group] = nil
			return nil
		}
		delete(s.Stamps, name)
	}
	return s
}
