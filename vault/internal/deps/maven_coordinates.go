package deps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxJVMSteps bounds the properties or variables that one value may go through.
const maxJVMSteps = 200

// jvmTable has the versions that each group:artifact can have. Gradle names
// artifacts and versions as Maven does, so both use it.
type jvmTable map[string][]Dependency

func (t jvmTable) add(name string, versions []Dependency) {
	for _, d := range versions {
		same := func(known Dependency) bool {
			return known.Version == d.Version && known.Range == d.Range && (known.Err == nil) == (d.Err == nil)
		}
		if !slices.ContainsFunc(t[name], same) {
			t[name] = append(t[name], d)
		}
	}
}

// declared lists each artifact once; resolve gives its versions.
func (t jvmTable) declared(manifest string) (found []Dependency) {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		first := t[name][0]
		found = append(found, Dependency{Name: name, Manifest: manifest, Asked: first.Asked, Indirect: first.Indirect})
	}
	return found
}

func (t jvmTable) resolve(d Dependency) (found []Dependency) {
	for _, version := range t[d.Name] {
		version.Name = d.Name
		version.Manifest = d.Manifest
		version.File = cmp.Or(version.File, d.Manifest)
		found = append(found, version)
	}
	return found
}

// jvmVersion reads a version, an interval, or one of Gradle's dynamic versions.
func jvmVersion(asked, file string) Dependency {
	d := Dependency{Asked: asked, File: file}
	prefix, isPrefix := strings.CutSuffix(asked, ".+")
	switch {
	case asked == "":
		d.Err = fmt.Errorf("%s gives no version", file)
	case strings.ContainsAny(asked[:1], "[(]"):
		d.Range, d.Err = intervalRange(asked)
		exact := strings.Trim(asked, "[] ")
		if !strings.ContainsAny(exact, ",()") {
			return Dependency{Asked: asked, File: file, Version: exact}
		}
	case isPrefix && strings.Trim(prefix, "0123456789.") == "" && strings.Count(prefix, ".") < 2:
		d.Range = prefix + ".x"
	case strings.HasSuffix(asked, "+") || strings.HasPrefix(asked, "latest.") || asked == "LATEST" || asked == "RELEASE":
		d.Err = fmt.Errorf("%s asks for the version %s, which is chosen at build time", file, asked)
	default:
		d.Version = asked
	}
	return d
}

// sameJVMName also takes a Gradle plugin's id for the artifact that stands for it.
func sameJVMName(a, b string) bool {
	return a == b || a == gradlePluginName(b) || b == gradlePluginName(a)
}

func gradlePluginName(id string) string { return id + ":" + id + ".gradle.plugin" }
