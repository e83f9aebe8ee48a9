// Package deps finds the packages that a project depends on, and the version of
// each that it uses. Each row of ecosystem.All has a file here.
package deps

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/vault"
	"kedge/vault/internal/source"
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

type parser func(files *source.Files, name string) ([]requirement, error)

// reader is the code for one row of ecosystem.All.
type reader struct {
	// declared parses a manifest, and pinned a lock file.
	declared, pinned parser
	// unlocked, if set, is true for a manifest that no lock file speaks for.
	unlocked func(manifest string) bool
	// sameName is true for two spellings of one package.
	sameName func(a, b string) bool
}

// readers is filled by each ecosystem's file.
var readers = map[string]*reader{}

// Dependency is a package that the project declares.
type Dependency struct {
	Name string
	// Version is the locked one, else the lowest that the manifest allows; it
	// is empty when neither says.
	Version string
	// File is where the version was read, and Err why it could not be.
	File string
	Err  error

	// Manifest declares the package, in the range Asked.
	Manifest, Asked string
	// Indirect is true for what the project only accepts or passes on.
	Indirect bool
	// exact is true for a version that is locked or pinned.
	exact bool
}

// Filter says whether a declared package is wanted. sameName knows how its
// ecosystem spells names.
type Filter func(name string, sameName func(a, b string) bool) bool

// Named is the filter for one package.
func Named(wanted string) Filter {
	return func(name string, sameName func(a, b string) bool) bool { return sameName(name, wanted) }
}

// Find returns the packages that want accepts, among those declared at or below
// a path, and the error of each manifest that cannot be read.
func Find(files *source.Files, within string, want Filter) (found, unreadable []Dependency) {
	names, err := manifests(files, within)
	if err != nil {
		unreadable = append(unreadable, Dependency{Err: err})
	}
	for _, manifest := range names {
		reader := readers[ecosystem.OfManifest(manifest).Name]
		declared, err := requirements(files, manifest, reader.declared)
		if err != nil {
			unreadable = append(unreadable, Dependency{Manifest: manifest, Err: err})
		}
		for _, required := range declared {
			if want(required.name, reader.sameName) {
				found = append(found, resolve(files, manifest, required))
			}
		}
	}
	return found, unreadable
}

// manifests lists the manifests at or below a path, or beside it if it is a lock file.
func manifests(files *source.Files, within string) ([]string, error) {
	wanted := func(manifest string) bool {
		beside := path.Dir(within) == path.Dir(manifest) && isLockOf(path.Base(within), manifest)
		return within == "" || within == "." || vault.Covers(within, manifest) || beside
	}
	var found []string
	err := files.Walk(".", func(name string, depth int) bool {
		if ecosystem.OfManifest(name) != nil && wanted(name) {
			found = append(found, name)
		}
		base := path.Base(name)
		return depth < manifestDepth && base[0] != '.' && !slices.Contains(foreign, base) || vault.Covers(name, within)
	})
	return found, err
}

func requirements(files *source.Files, name string, parse parser) ([]requirement, error) {
	return source.Memo(files, "requirements", name, func() ([]requirement, error) { return parse(files, name) })
}

// YieldsTo reports whether other says better which version of a package is used:
// a compiled requirements file beside its input does, and so does a package's
// own dependency beside the range that it accepts from its users.
func (d Dependency) YieldsTo(other Dependency) bool {
	folder := func(d Dependency) string { return path.Clean(strings.TrimSuffix(path.Dir(d.Manifest), "requirements")) }
	switch {
	case d.Err != nil || other.Version == "" || ecosystem.OfManifest(d.Manifest) != ecosystem.OfManifest(other.Manifest):
		return false
	case d.Version == "":
		return true
	}
	return folder(d) == folder(other) && (other.exact && !d.exact || d.Manifest == other.Manifest && d.Indirect && !other.Indirect)
}
