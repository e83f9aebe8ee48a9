package deps

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

func init() {
	readers["Python"] = &reader{declared: pythonDependencies, resolve: resolvePython, sameName: sameIgnoringSeparators}
}

// pythonProject is what one manifest says, with the files that it includes.
type pythonProject struct {
	declared []Dependency
	// limits narrow every request for their package: constraints, and the
	// requirements that are installed whatever else is.
	limits []Dependency
	// overrides take the place of every request for their package.
	overrides []Dependency
	// member is the project's name, and locks are the lock files that may be in use.
	member string
	locks  []string
	// incomplete says why the manifest may declare more, and unsure why versions
	// may be other than they seem.
	incomplete, unsure error
}

func pythonProjectOf(files *source.Files, manifest string) (*pythonProject, error) {
	return source.Memo(files, "python project", manifest, func() (*pythonProject, error) {
		p := &pythonProject{}
		switch path.Base(manifest) {
		case "pyproject.toml":
			p.readPyproject(files, manifest)
		case "Pipfile":
			p.readPipfile(files, manifest)
		default:
			p.readRequirements(files, manifest)
		}
		return p, p.incomplete
	})
}

func pythonDependencies(files *source.Files, manifest string) ([]Dependency, error) {
	p, err := pythonProjectOf(files, manifest)
	return p.declared, err
}

func resolvePython(files *source.Files, d Dependency) []Dependency {
	p, _ := pythonProjectOf(files, d.Manifest)
	switch {
	case d.Indirect:
		// It is installed in an environment of its own, which no lock covers.
		return []Dependency{d}
	case p.unsure != nil:
		return []Dependency{d.unknown(p.unsure)}
	}
	var readings []lockReading
	for _, lock := range p.locks {
		readings = append(readings, func(d Dependency) []Dependency { return p.answer(files, lock, d) })
	}
	locked := fromLocks(d, readings, p.declared)
	if len(locked) > 0 {
		return locked
	}
	requests := p.requests(d)
	for i, request := range requests {
		if request.origin != "" {
			requests[i] = request.takenFrom(request.origin)
		}
	}
	return requests
}

// answer is what a lock file has for a dependency, if that satisfies the manifest.
func (p *pythonProject) answer(files *source.Files, lock string, d Dependency) (found []Dependency) {
	list, err := pythonLock(files, lock)
	if err != nil {
		return []Dependency{d.unknown(err)}
	}
	for _, request := range p.requests(d) {
		if request.origin != "" {
			continue
		}
		for _, listed := range list.versionsFor(p.member, request) {
			found = append(found, d.lockedAt(listed.Version, lock))
		}
	}
	return found
}

func pythonLock(files *source.Files, name string) (packageList, error) {
	switch {
	case path.Base(name) == "Pipfile.lock":
		return source.ParseCached(files, "Pipfile.lock", name, parsePipfileLock)
	case strings.HasSuffix(name, ".txt"):
		return compiledRequirements(files, name)
	}
	return source.ParseCached(files, "package list", name, parsePackageList)
}

// requests lists what is asked for in place of a dependency, after overrides and
// limits. kedge does not know which markers hold, so each gives one more request.
func (p *pythonProject) requests(d Dependency) []Dependency {
	same := func(other Dependency) bool { return sameIgnoringSeparators(other.Name, d.Name) }
	var requests []Dependency
	for _, override := range p.overrides {
		if same(override) {
			override.Manifest = d.Manifest
			requests = append(requests, override)
		}
	}
	overridden := len(requests) > 0
	if !slices.ContainsFunc(requests, func(r Dependency) bool { return !r.conditional }) {
		requests = append(requests, d)
	}
	for _, limit := range p.limits {
		// An override also lifts the project's own requirements, but no constraint.
		if !same(limit) || overridden && slices.Contains(p.declared, limit) {
			continue
		}
		for i, request := range requests {
			switch {
			case !limit.conditional:
				requests[i] = request.narrowedBy(limit)
			case len(requests) < maxRequests:
				requests[i].conditional = true
				requests = append(requests, requests[i].narrowedBy(limit))
			default:
				return []Dependency{d.takenFrom("too many constraints with markers")}
			}
		}
	}
	return requests
}

// maxRequests bounds the combinations of markers, which double with each.
const maxRequests = 64

// narrowedBy is the request that satisfies both. If their pins conflict, pip
// installs nothing, and so no version is in use.
func (d Dependency) narrowedBy(limit Dependency) Dependency {
	switch {
	case d.Err != nil || d.origin != "":
	case limit.origin != "":
		d.origin = limit.origin
		d.File = limit.File
	case limit.Version != "" && !d.admits(limit.Version), d.Version != "" && !limit.admits(d.Version):
		return d.unknown(fmt.Errorf("%s and %s ask for versions of %s that conflict", d.File, limit.File, d.Name))
	case d.Version != "" || limit.Version == "" && (limit.Range == "" || limit.Range == d.Range):
	case limit.Version != "":
		return d.lockedAt(limit.Version, limit.File)
	case d.Range == "":
		d.Range = limit.Range
		d.File = limit.File
	default:
		d.Range = bothRanges(d.Range, limit.Range)
	}
	return d
}

func bothRanges(a, b string) string {
	var alternatives []string
	for left := range strings.SplitSeq(a, " || ") {
		for right := range strings.SplitSeq(b, " || ") {
			alternatives = append(alternatives, left+", "+right)
		}
	}
	return strings.Join(alternatives, " || ")
}
