package deps

import (
	"fmt"
	"path"
	"slices"

	"kedge/vault/internal/source"
)

func init() {
	readers["Bundler"] = &reader{
		declared: declaredGems,
		resolve:  resolveGem,
		sameName: func(a, b string) bool { return a == b },
	}
}

func declaredGems(files *source.Files, manifest string) (declared []Dependency, err error) {
	read, err := readGemfile(files, manifest)
	for _, gem := range read.gems {
		d := Dependency{Name: gem.name(), Manifest: manifest, Asked: gem.asked(), File: gem.file, conditional: gem.conditional}
		if !slices.Contains(declared, d) {
			declared = append(declared, d)
		}
	}
	return declared, err
}

func resolveGem(files *source.Files, d Dependency) (resolved []Dependency) {
	root, err := gemfileOf(files, d.Manifest)
	if err != nil {
		d.Err = err
		return []Dependency{d}
	}
	own, _ := readGemfile(files, d.Manifest)
	bundle, _ := readGemfile(files, root)
	for _, gem := range own.gems {
		if gem.name() == d.Name && gem.asked() == d.Asked && gem.file == d.File && gem.conditional == d.conditional {
			resolved = append(resolved, resolveDeclarations(files, d, root, bundle.binding(gem))...)
		}
	}
	return resolved
}

// gemfileOf returns the Gemfile whose bundle a manifest is part of, or else the manifest.
func gemfileOf(files *source.Files, manifest string) (string, error) {
	if path.Ext(manifest) != ".gemspec" {
		return manifest, nil
	}
	for dir := range ancestors(manifest) {
		for _, base := range []string{"gems.rb", "Gemfile"} {
			name := path.Join(dir, base)
			err := files.Stat(name)
			if source.Missing(err) {
				continue
			}
			if err != nil {
				return "", err
			}
			bundle, _ := readGemfile(files, name)
			if bundle.uses(manifest) {
				return name, nil
			}
		}
	}
	return manifest, nil
}

// uses reports whether a gemspec is included, or is that of a gem with a path.
func (g *gemfile) uses(gemspec string) bool {
	return slices.Contains(g.included, gemspec) || slices.ContainsFunc(g.gems, func(gem gemDeclaration) bool {
		from := gem.gemSource()
		if from.Kind != "PATH" || gem.name()+".gemspec" != path.Base(gemspec) {
			return false
		}
		dir := path.Join(path.Dir(gem.file), from.Remote)
		return slices.Contains(slices.Collect(ancestors(gemspec)), dir)
	})
}

// binding lists the declarations that the version of a gem must meet together with
// this one. A conditional one counts only if it is in another file, and is computed
// or names a source: the lock file cannot be trusted without it.
func (g *gemfile) binding(gem gemDeclaration) []gemDeclaration {
	all := []gemDeclaration{gem}
	for _, other := range g.gems {
		isAlternative := other.file == gem.file && (other.conditional || other.asked() == gem.asked())
		if other.name() != gem.name() || isAlternative {
			continue
		}
		if !other.conditional || other.computed || other.gemSource().Kind != "GEM" {
			all = append(all, other)
		}
	}
	// A `gem` line takes the place of a gemspec's development dependency.
	if slices.ContainsFunc(all, func(other gemDeclaration) bool { return other.method == "gem" && !other.conditional }) {
		all = slices.DeleteFunc(all, func(other gemDeclaration) bool { return other.method == "add_development_dependency" })
	}
	return all
}

// resolveDeclarations gives the locked versions that meet the declarations. If there
// are none the lock is stale, and Bundler will choose anew within their range.
func resolveDeclarations(files *source.Files, d Dependency, root string, declarations []gemDeclaration) []Dependency {
	var wanted []comparison
	from := gemSource{Kind: "GEM"}
	for _, gem := range declarations {
		comparisons, err := gemComparisons(gem.values[1:])
		if gem.computed {
			err = fmt.Errorf("the version of %s is computed by Ruby code", d.Name)
		}
		if err != nil {
			d.Err = fmt.Errorf("%s: %w", gem.file, err)
			return []Dependency{d}
		}
		wanted = append(wanted, comparisons...)
		if from.Kind == "GEM" {
			from = gem.gemSource()
		}
	}
	lock := path.Join(path.Dir(root), "Gemfile.lock")
	if path.Base(root) == "gems.rb" {
		lock = path.Join(path.Dir(root), "gems.locked")
	}
	var entries map[string][]lockedGem
	var err error
	if path.Ext(root) != ".gemspec" {
		entries, err = source.ParseCached(files, "gem lock", lock, parseGemLock)
	}
	if err != nil && !source.Missing(err) {
		d.Err = err
		return []Dependency{d}
	}
	var locked []Dependency
	for _, entry := range entries[d.Name] {
		if from.isLockedAs(entry.Source) && dotted(entry.Version).satisfies(wanted) {
			candidate := d
			candidate.Version = entry.Version
			candidate.File = lock
			locked = append(locked, candidate)
		}
	}
	if locked != nil {
		return locked
	}
	d.Range = comparisonRange(wanted)
	at := slices.IndexFunc(wanted, func(c comparison) bool { return c.operator == "=" })
	if at >= 0 {
		d.Range = ""
		d.Version = string(wanted[at].version)
	}
	return []Dependency{d}
}
