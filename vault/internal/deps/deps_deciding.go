package deps

import (
	"path"
	"slices"

	"kedge/internal/ecosystem"
)

// Language is that of the dependency's manifest. It is empty without one.
func (d Dependency) Language() string {
	if e := ecosystem.OfManifest(d.Manifest); e != nil {
		return e.Language
	}
	if e := ecosystem.OfVersionFile(d.Manifest); e != nil {
		return e.Language
	}
	return ""
}

// Deciding drops the declarations of one package that another makes more precise.
func Deciding(found []Dependency) (kept []Dependency) {
	for _, d := range found {
		if !slices.ContainsFunc(found, d.yieldsTo) {
			kept = append(kept, d)
		}
	}
	return kept
}

func (d Dependency) yieldsTo(other Dependency) bool {
	switch {
	case d.Indirect != other.Indirect:
		// What a package uses says more than what it accepts from its users.
		return d.Indirect && d.Language() == other.Language()
	case d.Err != nil || other.Err != nil || d.conditional || d.Version != "":
		return false
	case d.Range == "":
		return (other.Version != "" || other.Range != "") && d.Language() == other.Language()
	}
	// A pin in a file beside the manifest is what gets installed.
	beside := d.Manifest != other.Manifest && packageFolder(d.Manifest) == packageFolder(other.Manifest)
	return beside && ecosystem.OfManifest(d.Manifest) == ecosystem.OfManifest(other.Manifest) && d.admits(other.Version)
}

func packageFolder(manifest string) string {
	dir := path.Dir(manifest)
	if path.Base(dir) == "requirements" {
		return path.Dir(dir)
	}
	return dir
}
