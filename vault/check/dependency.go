package check

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"kedge/internal/text"
	"kedge/vault"
)

// Packages of a monorepo are looked for down to this many folders.
const manifestDepth = 5

// The manifests in these folders are not the project's, unless a check names them.
var foreign = []string{"vendor", "third_party", "testdata", "fixtures", "__fixtures__", "example", "examples", "target", "dist", "site-packages"}

// requirement is a package as a manifest asks for it or a lock file pins it.
type requirement struct {
	name string
	// version is exact in a lock file and a range in a manifest.
	version string
	// asked, in a lock file that can hold several versions, is the range or the
	// workspace folder that this one answers.
	asked string
	// indirect is true for what the project only accepts or passes on.
	indirect bool
}

// Dependency is a package that the project declares.
type Dependency struct {
	Name string
	// Version is the locked one, else the lowest that the manifest allows; it
	// is empty when neither says.
	Version string
	// File is where the version was read.
	File string

	manifest string
	required requirement
	// exact is true for a version that is locked or pinned.
	exact bool
	err   error
}

// manifests lists the manifests at or below a path.
func (r *reader) manifests(within string) ([]string, error) {
	var found []string
	err := r.walk(".", func(name string, depth int) bool {
		if ecosystemOf(name) != nil && (within == "" || within == "." || vault.Covers(within, name) || r.locks(within, name)) {
			found = append(found, name)
		}
		base := path.Base(name)
		return depth < manifestDepth && base[0] != '.' && !slices.Contains(foreign, base) || vault.Covers(name, within)
	})
	return found, err
}

// locks reports whether file is the lock file beside a manifest.
func (r *reader) locks(file, manifest string) bool {
	_, isLock := ecosystemOf(manifest).locks[path.Base(file)]
	return isLock && path.Dir(file) == path.Dir(manifest)
}

func (r *reader) requirements(name string, parse parser) ([]requirement, error) {
	r.touch(name)
	return remember(r.packages, name, func(name string) ([]requirement, error) { return parse(r, name) })
}

// dependencies returns the declared packages that want accepts, and the error
// of each manifest that cannot be read.
func (r *reader) dependencies(within string, want func(e *ecosystem, name string) bool) (found, unreadable []Dependency) {
	manifests, err := r.manifests(within)
	if err != nil {
		unreadable = append(unreadable, Dependency{err: err})
	}
	for _, manifest := range manifests {
		e := ecosystemOf(manifest)
		declared, err := r.requirements(manifest, e.parse)
		if err != nil {
			unreadable = append(unreadable, Dependency{manifest: manifest, err: err})
		}
		for _, required := range declared {
			if want(e, required.name) {
				found = append(found, r.resolve(e, manifest, required))
			}
		}
	}
	return found, unreadable
}

// yieldsTo reports whether other says better which version of a package is used:
// a compiled requirements file beside its input does, and so does a package's
// own dependency beside the range that it accepts from its users.
func (d Dependency) yieldsTo(other Dependency) bool {
	folder := func(d Dependency) string { return path.Clean(strings.TrimSuffix(path.Dir(d.manifest), "requirements")) }
	switch {
	case d.err != nil || other.Version == "" || ecosystemOf(d.manifest).language != ecosystemOf(other.manifest).language:
		return false
	case d.Version == "":
		return true
	}
	return folder(d) == folder(other) && (other.exact && !d.exact || d.manifest == other.manifest && d.required.indirect && !other.required.indirect)
}

// resolve prefers the nearest lock file, beside the manifest or above it.
func (r *reader) resolve(e *ecosystem, manifest string, required requirement) Dependency {
	d := Dependency{Name: required.name, Version: lowest(required.version), File: manifest, manifest: manifest, required: required}
	d.exact = strings.Contains(required.version, "==")
	for dir := path.Dir(manifest); ; dir = path.Dir(dir) {
		entries, _ := remember(r.listings, dir, r.tree.list)
		for _, entry := range entries {
			parse := e.locks[entry]
			if parse == nil {
				continue
			}
			lock := path.Join(dir, entry)
			pinned, err := r.requirements(lock, parse)
			workspace := cmp.Or(strings.TrimPrefix(strings.TrimPrefix(path.Dir(manifest), dir), "/"), ".")
			if dir == "." {
				workspace = path.Dir(manifest)
			}
			// A lock file further up that is behind the manifest is another project's.
			if version := pick(e, pinned, required, workspace); err != nil || version != "" && (workspace == "." || !older(version, d.Version)) {
				d.Version, d.File, d.exact, d.err = version, lock, true, err
				return d
			}
		}
		if dir == "." {
			return d
		}
	}
}

// pick chooses among the versions of one package in a lock file.
func pick(e *ecosystem, pinned []requirement, required requirement, workspace string) (version string) {
	best := 0
	for _, pin := range pinned {
		if !e.sameName(pin.name, required.name) {
			continue
		}
		fit := 1
		switch {
		case pin.asked == workspace || pin.asked == required.version:
			fit = 4
		case pin.asked == ".":
			fit = 3
		case strings.HasPrefix(pin.version+".", series(lowest(required.version))):
			fit = 2
		}
		if fit > best {
			version, best = lowest(pin.version), fit
		}
	}
	return version
}

func older(version, than string) bool {
	a, errA := semver.NewVersion(version)
	b, errB := semver.NewVersion(than)
	return errA == nil && errB == nil && a.LessThan(b)
}

// series is the part of a version that compatible releases share.
func series(version string) string {
	parts := strings.Split(version, ".")
	if parts[0] == "0" && len(parts) > 1 {
		return "0." + parts[1] + "."
	}
	return parts[0] + "."
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s,(@])(?:[=~^]|>=?|[=~]=|===)?\s*v?(\d+(?:\.\d+){0,2})`)
})

// lowest is the release number that a range starts from. Pre-release and build
// marks are left out, so that ecosystems that spell them differently compare.
func lowest(spec string) string {
	spec = strings.NewReplacer("< ", "<", "<= ", "<=", "!= ", "!=").Replace(spec)
	if match := versionPattern().FindStringSubmatch(spec); match != nil {
		return match[1]
	}
	return ""
}

// parseRange also reads Python's spellings.
func parseRange(value vault.Loose) (*semver.Constraints, error) {
	spec := strings.ReplaceAll(string(value), "==", "=")
	if compatible, ok := strings.CutPrefix(spec, "~="); ok {
		spec = "~" + compatible
		if strings.Count(compatible, ".") < 2 {
			spec = "^" + compatible
		}
	}
	constraints, err := semver.NewConstraint(cmp.Or(strings.TrimSpace(spec), "*"))
	if err != nil {
		return nil, fmt.Errorf("%q is not a version range such as \"<5\" or \">=1.2 <2\"", value)
	}
	return constraints, nil
}

func (r *reader) dependency(check vault.Check) result {
	within, err := parseRange(check.Value)
	if err != nil {
		return unsure(err)
	}
	found, unreadable := r.dependencies(check.File, func(e *ecosystem, name string) bool { return e.sameName(name, check.Key) })
	if successor := r.successorOf(check, found); successor != nil && len(unreadable) == 0 {
		if len(found) > 0 {
			return broken("%s has %s only indirectly now; it uses %s", successor.File, check.Key, successor.Name)
		}
		return broken("%s no longer has %s; it has %s", successor.File, check.Key, successor.Name)
	}
	for _, d := range unreadable {
		// A template that never parses must not hide what another manifest says.
		if content, failed := r.text(d.manifest); len(found) == 0 || failed != nil || strings.Contains(text.Letters(content), text.Letters(check.Key)) {
			err = d.err
		}
	}
	outcome := broken("the project no longer depends on %s", check.Key)
	outcome.gone = check.File != ""
	for _, d := range found {
		version, unknown := semver.NewVersion(d.Version)
		switch {
		case slices.ContainsFunc(found, d.yieldsTo):
		case check.Value == "" || d.err == nil && unknown == nil && within.Check(version):
			return holds("%s has %s %s", d.File, d.Name, d.Version)
		case d.err == nil && unknown != nil && tokenize(d.required.version) == tokenize(string(check.Value)):
			return holds("%s has %s %s", d.File, d.Name, check.Value)
		case d.err != nil || unknown != nil:
			err = cmp.Or(d.err, fmt.Errorf("%s gives no version of %s", d.File, d.Name))
		default:
			outcome = broken("%s now has %s %s, outside %s", d.File, d.Name, d.Version, check.Value)
		}
	}
	if err != nil {
		return unsure(err)
	}
	return outcome
}

// successorOf finds the major version of a Go module that took the place of one
// that is gone, or that is left only because another module needs it.
func (r *reader) successorOf(check vault.Check, found []Dependency) *Dependency {
	if slices.ContainsFunc(found, func(d Dependency) bool { return !d.required.indirect }) {
		return nil
	}
	others, _ := r.dependencies(check.File, func(_ *ecosystem, name string) bool { return withoutMajor(name) == withoutMajor(check.Key) })
	if at := slices.IndexFunc(others, func(d Dependency) bool { return !d.required.indirect }); at >= 0 {
		return &others[at]
	}
	return nil
}

func withoutMajor(name string) string {
	if at := max(strings.LastIndex(name, "/v"), strings.LastIndex(name, ".v")); at > 0 && name[at+2:] != "" && strings.Trim(name[at+2:], "0123456789") == "" {
		return name[:at]
	}
	return name
}

// ShortName is what people call a package: "pgx" for github.com/jackc/pgx/v4.
func ShortName(name string) string {
	if strings.HasPrefix(name, "@") {
		return name
	}
	return path.Base(withoutMajor(name))
}

// Range is the locked version and the later ones that are compatible with it.
func (d Dependency) Range() string {
	if d.Version == "" {
		return ""
	}
	return "^" + d.Version
}
