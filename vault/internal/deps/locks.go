package deps

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/vault/internal/source"
)

// resolve prefers the nearest lock file, beside the manifest or above it.
func resolve(files *source.Files, manifest string, required requirement) Dependency {
	e := ecosystem.OfManifest(manifest)
	reader := readers[e.Name]
	d := Dependency{
		Name: required.name, Version: lowest(required.version), File: manifest, Manifest: manifest,
		Asked: required.version, Indirect: required.indirect, exact: strings.Contains(required.version, "=="),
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
			pinned, err := requirements(files, lock, reader.pinned)
			version := pick(reader, pinned, required, workspace)
			// A lock file further up that is behind the manifest is another project's.
			if err != nil || version != "" && (workspace == "." || !older(version, d.Version)) {
				d.Version = version
				d.File = lock
				d.exact = true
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
	unlocked := readers[e.Name].unlocked
	return slices.Contains(e.Locks, name) && (unlocked == nil || !unlocked(manifest))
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
