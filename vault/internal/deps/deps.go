// Package deps finds the packages that a project depends on, and the version of
// each that it uses. Each row of ecosystem.All that is read has a file here.
package deps

import (
	"cmp"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/vault"
	"kedge/vault/internal/source"
)

// Dependency is a package that the project declares.
type Dependency struct {
	Name, Manifest string
	// Asked is the version or the range as the manifest spells it.
	Asked string
	// Indirect is true for what the project only accepts or passes on.
	Indirect bool
	// Version is the exact version in use, as the ecosystem spells it. It is empty if not known.
	Version string
	// Range, without a Version, is the versions allowed, in the syntax of
	// Masterminds/semver. It is empty if not known.
	Range string
	// File is where Version or Range was read. Find sets it to Manifest if it is empty.
	File string
	// Err says why the version cannot be told.
	Err error

	// key is the name that the manifest lists the package under, if that can be another.
	key string
	// origin is the repository, address or folder of a package that comes from no registry.
	origin string
	// conditional is true for one of several requests, each for some platforms or interpreters.
	conditional bool
}

// Certain is false for a package that the project may not depend on at all.
func (d Dependency) Certain() bool {
	return !errors.Is(d.Err, errConditional) && !errors.Is(d.Err, errOnlyManaged)
}

// reader is the code for one row of ecosystem.All.
type reader struct {
	// declared returns what it could read, and an error if the manifest may declare more.
	declared func(files *source.Files, manifest string) ([]Dependency, error)
	// resolve, if set, applies locks, overrides and shared versions. It returns
	// several if nothing chooses between them.
	resolve func(files *source.Files, d Dependency) []Dependency
	// sameName is true for two spellings of one package.
	sameName func(a, b string) bool
}

// readers is filled by each ecosystem's file.
var readers = map[string]*reader{}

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
	if e := ecosystem.OfVersionFile(within); e != nil {
		return findThrough(files, within, e, want)
	}
	names, err := files.Find(within, ecosystem.Manifests())
	found, unreadable = readManifests(files, names, want)
	if err != nil {
		unreadable = append(unreadable, Dependency{Err: err})
	}
	return found, unreadable
}

// findThrough finds what a lock file, or a file of shared versions, speaks for:
// the manifests beside it, and those that take a version from it.
func findThrough(files *source.Files, file string, e *ecosystem.Ecosystem, want Filter) (found, unreadable []Dependency) {
	names, err := files.Find("", e.Manifests)
	found, unreadable = readManifests(files, names, want)
	found = slices.DeleteFunc(found, func(d Dependency) bool {
		return !vault.Covers(file, d.File) && path.Dir(d.Manifest) != path.Dir(file)
	})
	if err != nil {
		unreadable = append(unreadable, Dependency{Err: err})
	}
	return found, unreadable
}

func readManifests(files *source.Files, names []string, want Filter) (found, unreadable []Dependency) {
	for _, manifest := range names {
		if files.Late() {
			return found, append(unreadable, Dependency{Err: source.ErrNoTime})
		}
		reader := readers[ecosystem.OfManifest(manifest).Name]
		if reader == nil {
			unreadable = append(unreadable, notRead(manifest))
			continue
		}
		declared, err := declaredIn(files, manifest, reader)
		if err != nil {
			unreadable = append(unreadable, Dependency{Manifest: manifest, Err: err})
		}
		for _, d := range declared {
			if !want(d.Name, reader.sameName) {
				continue
			}
			d.Manifest = cmp.Or(d.Manifest, manifest)
			d.File = cmp.Or(d.File, d.Manifest)
			if reader.resolve == nil {
				found = append(found, d)
				continue
			}
			found = append(found, reader.resolve(files, d)...)
		}
	}
	return found, unreadable
}

func declaredIn(files *source.Files, manifest string, r *reader) ([]Dependency, error) {
	return source.Memo(files, "declared", manifest, func() ([]Dependency, error) { return r.declared(files, manifest) })
}

// ancestors yields a file's folder and then each folder above it, ending with ".".
func ancestors(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		dir := path.Dir(file)
		for yield(dir) && dir != path.Dir(dir) {
			dir = path.Dir(dir)
		}
	}
}

// relativeTo is a folder's path from one of its ancestors.
func relativeTo(ancestor, dir string) string {
	if ancestor == "." {
		return dir
	}
	return path.Clean("./" + strings.TrimPrefix(dir, ancestor))
}

// ShortName is what people call a package: "pgx" for github.com/jackc/pgx/v4, and
// "guava" for com.google.guava:guava.
func ShortName(name string) string {
	if strings.HasPrefix(name, "@") {
		return name
	}
	if _, artifact, grouped := strings.Cut(name, ":"); grouped {
		return artifact
	}
	return path.Base(WithoutMajor(name))
}
