package deps

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/vault/internal/source"
)

func init() {
	readers["NuGet"] = &reader{declared: declaredInNuGet, resolve: resolveInNuGet, sameName: strings.EqualFold}
}

func declaredInNuGet(files *source.Files, manifest string) (declared []Dependency, problem error) {
	if path.Base(manifest) == "packages.config" {
		return declaredInPackagesConfig(files, manifest)
	}
	outer := evaluateProject(files, manifest, "")
	for _, framework := range outer.frameworks() {
		if files.Late() {
			return nil, source.ErrNoTime
		}
		project := outer
		if framework != "" {
			project = evaluateProject(files, manifest, framework)
		}
		for _, d := range project.references() {
			isSame := func(other Dependency) bool {
				return other.Name == d.Name && other.Asked == d.Asked && (other.Err == nil || d.Err != nil)
			}
			if !slices.ContainsFunc(declared, isSame) {
				declared = append(declared, d)
			}
		}
		problem = cmp.Or(problem, project.unread, project.hidden)
	}
	// The SDK gives this to every F# project.
	isCore := func(d Dependency) bool { return strings.EqualFold(d.Name, "FSharp.Core") }
	if path.Ext(manifest) == ".fsproj" && !slices.ContainsFunc(declared, isCore) {
		declared = append(declared, Dependency{Name: "FSharp.Core", Manifest: manifest})
	}
	return declared, problem
}

func declaredInPackagesConfig(files *source.Files, manifest string) (declared []Dependency, err error) {
	root, err := readMSBuild(files, manifest)
	if err != nil {
		return nil, err
	}
	for _, e := range root.Children {
		if e.name() == "package" {
			version := e.attribute("version")
			declared = append(declared, Dependency{Name: e.attribute("id"), Manifest: manifest, Asked: version, Version: version})
		}
	}
	return declared, nil
}

var (
	// A plain version is a minimum, and NuGet takes the lowest that it may: that one.
	nugetExactPattern    = lazy.Regexp(`^(?:(\d+(?:\.\d+){0,3}(?:[-+][\w.+-]+)?)|\[\s*(\d[\w.+-]*)\s*\])$`)
	nugetFloatingPattern = lazy.Regexp(`^(?:(\d+(?:\.\d+){0,2})\.\*(?:-[\w.-]*\*)?|(\d+(?:\.\d+){0,3})-[\w.-]*\*)$`)
)

func resolveInNuGet(files *source.Files, d Dependency) []Dependency {
	if d.Err != nil || d.Version != "" || d.Asked == "" {
		return []Dependency{d}
	}
	locked, err := lockedReferences(files, d)
	if len(locked) > 0 {
		return locked
	}
	exact := nugetExactPattern().FindStringSubmatch(d.Asked)
	floating := nugetFloatingPattern().FindStringSubmatch(d.Asked)
	switch {
	case err != nil:
		d.Err = err
	case exact != nil:
		d.Version = cmp.Or(exact[1:]...)
	case floating != nil:
		start := dotted(cmp.Or(floating[1:]...))
		fixed, _ := start.split()
		d.Range = comparisonRange([]comparison{{">=", start}, {"<", start.after(len(fixed))}})
	case strings.HasPrefix(d.Asked, "*"):
		d.Range = "*"
	default:
		d.Range, err = intervalRange(d.Asked)
		if err != nil {
			d.Err = fmt.Errorf("%s gives the version of %s as %s, which kedge cannot work out", d.File, d.Name, d.Asked)
		}
	}
	return []Dependency{d}
}
