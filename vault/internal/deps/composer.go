package deps

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/vault/internal/source"
)

func init() {
	readers["Composer"] = &reader{
		declared: declaredInComposer,
		resolve: func(files *source.Files, d Dependency) []Dependency {
			d.Err = resolveInComposer(files, &d)
			return []Dependency{d}
		},
		sameName: strings.EqualFold,
	}
}

type composerManifest struct {
	Require, Replace, Provide composerLinks
	RequireDev                composerLinks `json:"require-dev"`
	// merges is true if a plugin adds the requirements of other files.
	merges bool
	// unlocked is true if Composer is told to ignore the lock file.
	unlocked bool
}

func parseComposerManifest(content string) (m composerManifest, err error) {
	err = json.Unmarshal([]byte(content), &m)
	m.merges = gjson.Get(content, "extra.merge-plugin").Exists()
	m.unlocked = gjson.Get(content, "config.lock").Type == gjson.False
	return m, err
}

func readComposerManifest(files *source.Files, name string) (composerManifest, error) {
	return source.Parse(files, "composer", name, parseComposerManifest)
}

func declaredInComposer(files *source.Files, manifest string) (declared []Dependency, err error) {
	m, err := readComposerManifest(files, manifest)
	if err != nil {
		return nil, err
	}
	for _, links := range []composerLinks{m.Require, m.RequireDev} {
		for _, name := range slices.Sorted(maps.Keys(links)) {
			declared = append(declared, Dependency{Name: name, Manifest: manifest, Asked: links[name]})
		}
	}
	if m.merges {
		err = fmt.Errorf("%s merges in other files, which may require more packages", manifest)
	}
	return declared, err
}

// composerRoot returns the folder whose lock file speaks for a manifest: its own,
// or one above that installs it from its path. The lock is empty if there is none.
func composerRoot(files *source.Files, manifest string) (string, composerLock, error) {
	own := path.Dir(manifest)
	for dir := range ancestors(manifest) {
		lock, err := source.ParseCached(files, "composer lock", path.Join(dir, "composer.lock"), parseComposerLock)
		if source.Missing(err) {
			continue
		}
		installs := slices.ContainsFunc(lock.Folders, func(folder string) bool { return path.Join(dir, folder) == own })
		if err != nil || dir == own || installs {
			return dir, lock, err
		}
	}
	return own, composerLock{}, nil
}

// resolveInComposer sets the locked version, or the range if there is none.
func resolveInComposer(files *source.Files, d *Dependency) error {
	dir, lock, err := composerRoot(files, d.Manifest)
	if err != nil {
		return err
	}
	root, err := readComposerManifest(files, path.Join(dir, "composer.json"))
	if err != nil {
		return err
	}
	if root.unlocked {
		lock = composerLock{}
	}
	name := strings.ToLower(d.Name)
	_, replaced := root.Replace.of(name)
	_, provided := root.Provide.of(name)
	locked, isLocked := lock.Versions[name]
	switch {
	case replaced || provided && !isLocked:
		return fmt.Errorf("%s is not installed, because the project itself stands in for it", d.Name)
	case !isLocked && lock.Substitutes[name] != "":
		return fmt.Errorf("%s is not installed, because %s stands in for it", d.Name, lock.Substitutes[name])
	}
	constraint, ok := parseComposerConstraint(d.Asked)
	if !ok {
		return fmt.Errorf("%s asks for %s at %q, which names no release", d.Manifest, d.Name, d.Asked)
	}
	if !isLocked {
		d.Range = constraint.asRange()
		return nil
	}
	d.File = path.Join(dir, "composer.lock")
	version, isRelease := composerVersion(locked)
	if !isRelease {
		return fmt.Errorf("%s has %s at the branch %s, not at a release", d.File, d.Name, locked)
	}
	// Unlike Bundler, `composer install` never chooses anew, so neither file can be believed.
	if !constraint.allows(version) || !root.allows(name, version) {
		return fmt.Errorf("%s is stale: it has %s %s, which composer.json does not allow", d.File, d.Name, locked)
	}
	d.Version = locked
	return nil
}

// allows reports whether nothing that the manifest requires rules a version out.
func (m composerManifest) allows(name string, version dotted) bool {
	for _, links := range []composerLinks{m.Require, m.RequireDev} {
		asked, found := links.of(name)
		constraint, _ := parseComposerConstraint(asked)
		if found && !constraint.allows(version) {
			return false
		}
	}
	return true
}
