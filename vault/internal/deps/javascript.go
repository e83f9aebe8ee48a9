package deps

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

func init() {
	readers["JavaScript"] = &reader{declared: packageJSON, resolve: resolveJavaScript, sameName: strings.EqualFold}
}

var npmGroups = []string{"dependencies", "devDependencies", "optionalDependencies"}

func packageJSON(files *source.Files, manifest string) (found []Dependency, err error) {
	root, err := keyfile.Root(files, manifest)
	listed := map[string]bool{}
	for _, group := range append(slices.Clone(npmGroups), "peerDependencies") {
		peer := group == "peerDependencies"
		eachEntry(root, []string{group}, func(key string, value any) {
			if peer && listed[key] {
				return
			}
			listed[key] = true
			asked, _ := value.(string)
			d := Dependency{Name: key, Manifest: manifest, File: manifest, Asked: asked, Indirect: peer, key: key}
			found = append(found, d)
			// An alias puts a package in use under its own name too.
			d.Name, _ = npmTarget(key, asked)
			if d.Name != key {
				found = append(found, d)
			}
		})
	}
	return found, err
}

func resolveJavaScript(files *source.Files, d Dependency) []Dependency {
	workspace, err := npmWorkspaceOf(files, d.Manifest)
	if err != nil {
		return []Dependency{d.unknown(err)}
	}
	var readings []lockReading
	var unlocked []Dependency
	for _, lock := range workspace.locks {
		readings = append(readings, func(d Dependency) []Dependency { return lock.answer(files, workspace, d) })
		unlocked = append(unlocked, workspace.requests(d, lock.format.manager)...)
	}
	if len(workspace.locks) == 0 {
		return workspace.requests(d, workspace.manager)
	}
	declared, _ := declaredIn(files, d.Manifest, readers["JavaScript"])
	locked := fromLocks(d, readings, declared)
	if len(locked) == 0 {
		return unlocked
	}
	return locked
}

// answer is what a lock file has for a dependency, if that satisfies the manifest.
func (l npmLockFile) answer(files *source.Files, workspace npmWorkspace, d Dependency) []Dependency {
	requests := workspace.requests(d, l.format.manager)
	if l.format.parse == nil {
		// It cannot be read, and so only keeps another lock from being taken for the one in use.
		return requests
	}
	if d.Indirect && l.format.manager == "yarn" {
		// Yarn installs no peers, so an entry for the same range is another package's.
		return nil
	}
	installed, err := source.ParseCached(files, l.format.file, l.name, l.format.parse)
	if err != nil {
		return []Dependency{d.unknown(err)}
	}
	for _, request := range requests {
		asker := npmAsker{folder: relativeTo(path.Dir(l.name), path.Dir(d.Manifest)), name: workspace.member}
		for _, place := range l.format.places(asker, d.key, request.Asked) {
			entry, ok := installed[place]
			if !ok {
				continue
			}
			name, version := splitAt(entry)
			satisfies := func(r Dependency) bool { return r.Err == nil && r.admits(version) }
			// Yarn's entries have no name, since their place holds the whole request.
			if cmp.Or(name, d.Name) == d.Name && slices.ContainsFunc(requests, satisfies) {
				// A peer that was installed is in use like any other package.
				d.Indirect = false
				return []Dependency{d.lockedAt(version, l.name)}
			}
			break
		}
	}
	return nil
}

// npmRequest is a dependency as one specifier, read in a file, asks for it.
func npmRequest(d Dependency, specifier, file string) Dependency {
	if patched, ok := strings.CutPrefix(specifier, "patch:"); ok {
		// Yarn wraps the request for the package that it patches.
		patched, _, _ = strings.Cut(patched, "#")
		patched, _ = url.PathUnescape(patched)
		_, inner := splitAt(patched)
		specifier = cmp.Or(inner, specifier)
	}
	d.Asked = specifier
	d.File = file
	name, allowed := npmTarget(d.key, specifier)
	allowed = strings.ReplaceAll(strings.TrimSpace(allowed), "~>", "~")
	exact := strings.TrimLeft(allowed, "= ")
	_, isVersion := splitVersion(exact)
	_, notRange := NewRange(allowed)
	switch {
	case name != d.Name:
		return d.takenFrom(name)
	case strings.ContainsAny(allowed, ":/") || strings.HasPrefix(allowed, "."):
		return d.takenFrom(allowed)
	case isVersion && strings.Count(exact, ".") >= 2:
		d.Version = exact
	case notRange == nil && allowed != "*":
		d.Range = allowed
	}
	// What is left is a tag such as latest, which allows any version.
	return d
}

// npmTarget is the package that a specifier stands for, and the range that it gives.
func npmTarget(key, specifier string) (name, allowed string) {
	target, prefixed := strings.CutPrefix(specifier, "npm:")
	if !prefixed {
		return key, specifier
	}
	if _, err := NewRange(target); err == nil {
		return key, target
	}
	return splitAt(target)
}

// splitAt cuts name@rest, in which the name may start with @ or be empty.
func splitAt(s string) (name, rest string) {
	scoped := strings.HasPrefix(s, "@") && strings.Contains(s, "/")
	if !scoped {
		name, rest, _ = strings.Cut(s, "@")
		return name, rest
	}
	name, rest, _ = strings.Cut(s[1:], "@")
	return "@" + name, rest
}
