package deps

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	gosemver "golang.org/x/mod/semver"

	"kedge/vault/internal/source"
)

func init() {
	readers["Go"] = &reader{declared: goRequirements, resolve: resolveGo, sameName: strings.EqualFold}
}

// goBuild is the modules that are built together: those of a go.work, or one alone.
type goBuild struct {
	workFile string
	// replace is the workspace's, which wins over that of any module.
	replace []*modfile.Replace
	// manifests are the go.mod files, and modules what they say.
	manifests []string
	modules   []*modfile.File
}

func goMod(files *source.Files, name string) (*modfile.File, error) {
	return source.Parse(files, "go.mod", name, func(content string) (*modfile.File, error) {
		return modfile.Parse(name, []byte(content), nil)
	})
}

func goRequirements(files *source.Files, manifest string) (found []Dependency, err error) {
	file, err := goMod(files, manifest)
	if err != nil {
		return nil, err
	}
	if file.Go != nil {
		found = append(found, Dependency{Name: "go", Asked: file.Go.Version, Version: file.Go.Version})
	}
	for _, required := range file.Require {
		d := Dependency{Name: required.Mod.Path, Asked: required.Mod.Version, Indirect: required.Indirect}
		found = append(found, d)
		// A fork is in use under its own name too.
		fork, replaced := goReplacement(file.Replace, required.Mod)
		if replaced && fork.Path != d.Name && fork.Version != "" {
			found = append(found, Dependency{Name: fork.Path, Asked: fork.Version, Version: fork.Version, Indirect: d.Indirect})
		}
	}
	return found, nil
}

func resolveGo(files *source.Files, d Dependency) []Dependency {
	if d.Version != "" {
		return []Dependency{d}
	}
	build, err := source.Memo(files, "go build", d.Manifest, func() (goBuild, error) { return goBuildOf(files, d.Manifest) })
	if err != nil {
		return []Dependency{d.unknown(err)}
	}
	return []Dependency{build.resolve(d)}
}

func goBuildOf(files *source.Files, manifest string) (goBuild, error) {
	build := goBuild{manifests: []string{manifest}}
	for dir := range ancestors(manifest) {
		name := path.Join(dir, "go.work")
		work, err := source.Parse(files, "go.work", name, func(content string) (*modfile.WorkFile, error) {
			return modfile.ParseWork(name, []byte(content), nil)
		})
		if source.Missing(err) {
			continue
		}
		if err != nil {
			return build, err
		}
		var used []string
		for _, use := range work.Use {
			used = append(used, path.Join(dir, use.Path, "go.mod"))
		}
		if slices.Contains(used, manifest) {
			build = goBuild{workFile: name, replace: work.Replace, manifests: used}
		}
		break
	}
	for _, name := range build.manifests {
		file, err := goMod(files, name)
		if err != nil {
			return build, err
		}
		build.modules = append(build.modules, file)
	}
	return build, nil
}

// resolve takes the highest version that any module of the build requires, as Go does.
func (b goBuild) resolve(d Dependency) Dependency {
	d.Version = d.Asked
	for i, file := range b.modules {
		if b.workFile != "" && file.Module != nil && file.Module.Mod.Path == d.Name {
			d.File = b.workFile
			return d.takenFrom(path.Dir(b.manifests[i]))
		}
		for _, required := range file.Require {
			if required.Mod.Path == d.Name && gosemver.Compare(required.Mod.Version, d.Version) > 0 {
				d = d.lockedAt(required.Mod.Version, b.manifests[i])
			}
		}
	}
	selected := module.Version{Path: d.Name, Version: d.Version}
	for i, file := range b.modules {
		if slices.ContainsFunc(file.Exclude, func(excluded *modfile.Exclude) bool { return excluded.Mod == selected }) {
			return d.unknown(fmt.Errorf("%s excludes the required %s %s", b.manifests[i], d.Name, d.Version))
		}
	}
	with, replaced := goReplacement(b.replace, selected)
	file := b.workFile
	for i := 0; !replaced && i < len(b.modules); i++ {
		with, replaced = goReplacement(b.modules[i].Replace, selected)
		file = b.manifests[i]
	}
	if !replaced {
		return d
	}
	d = d.lockedAt(with.Version, file)
	if with.Path != d.Name {
		return d.takenFrom(with.Path)
	}
	return d
}

// goReplacement prefers the line for this one version to a line for all versions.
func goReplacement(lines []*modfile.Replace, old module.Version) (with module.Version, replaced bool) {
	for _, line := range lines {
		if line.Old == old {
			return line.New, true
		}
		if line.Old.Path == old.Path && line.Old.Version == "" {
			with = line.New
			replaced = true
		}
	}
	return with, replaced
}

// WithoutMajor is a Go module's path without the major version at its end.
func WithoutMajor(name string) string {
	if at := max(strings.LastIndex(name, "/v"), strings.LastIndex(name, ".v")); at > 0 && name[at+2:] != "" && strings.Trim(name[at+2:], "0123456789") == "" {
		return name[:at]
	}
	return name
}
