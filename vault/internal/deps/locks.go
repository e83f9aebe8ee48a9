package deps

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/vault/internal/source"
)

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
	return folder(d) == folder(other) && (other.exact() && !d.exact() || d.Manifest == other.Manifest && d.Indirect && !other.Indirect)
}

func (d Dependency) exact() bool { return d.File != d.Manifest || strings.Contains(d.Asked, "==") }

func readerOf(declared, pinned parser, sameName func(a, b string) bool) *reader {
	return &reader{
		declared: func(files *source.Files, manifest string) (found []Dependency, err error) {
			all, err := declared(files, manifest)
			for _, r := range all {
				found = append(found, Dependency{Name: r.name, Asked: r.version, Indirect: r.indirect})
			}
			return found, err
		},
		resolve: func(files *source.Files, d Dependency) []Dependency {
			return []Dependency{resolve(files, d.Manifest, requirement{name: d.Name, version: d.Asked, indirect: d.Indirect}, pinned)}
		},
		sameName: sameName,
	}
}

// resolve prefers the nearest lock file, beside the manifest or above it.
func resolve(files *source.Files, manifest string, required requirement, parse parser) Dependency {
	e := ecosystem.OfManifest(manifest)
	reader := readers[e.Name]
	d := Dependency{
		Name: required.name, Version: lowest(required.version), File: manifest, Manifest: manifest,
		Asked: required.version, Indirect: required.indirect,
	}
	for dir := path.Dir(manifest); ; dir = path.Dir(dir) {
		workspace := path.Dir(manifest)
		if dir != "." {
			workspace = path.Clean("./" + strings.TrimPrefix(workspace, dir))
		}
		entries, _ := files.List(dir)
		for _, entry := range entries {
			if !isLockOf(entry, manifest) {
				continue
			}
			lock := path.Join(dir, entry)
			pinned, err := requirements(files, lock, parse)
			version := pick(reader, pinned, required, workspace)
			// A lock file further up that is behind the manifest is another project's.
			if err != nil || version != "" && (workspace == "." || !older(version, d.Version)) {
				d.Version = version
				d.File = lock
				d.Err = err
				return d
			}
		}
		if dir == "." {
			return d
		}
	}
}

// isLockOf reports whether a file's name is that of a lock for a manifest.
func isLockOf(name, manifest string) bool {
	e := ecosystem.OfManifest(manifest)
	return slices.Contains(e.Locks, name) && (e.Name != "Python" || !isRequirementsFile(manifest))
}

// pick chooses among the versions of one package in a lock file.
func pick(r *reader, pinned []requirement, required requirement, workspace string) (version string) {
	best := 0
	for _, pin := range pinned {
		if !r.sameName(pin.name, required.name) {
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
			version = lowest(pin.version)
			best = fit
		}
	}
	return version
}
