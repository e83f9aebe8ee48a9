package deps

import (
	"slices"
	"strings"

	"kedge/vault/internal/keyfile"
)

// packageList is what is kept of the lock file of Cargo, uv, Poetry, PDM or Pipenv.
// Names are as plainName spells them.
type packageList struct {
	Versions map[string][]listedVersion
	// Uses has, under "member package", the versions that a member of the workspace
	// uses. The lock gives them only for a package that it has more than once.
	Uses map[string][]string
}

type listedVersion struct {
	Version string
	// Registry is true for a crate that comes neither from git nor from a folder.
	Registry bool `json:",omitempty"`
}

func newPackageList() packageList {
	return packageList{Versions: map[string][]listedVersion{}, Uses: map[string][]string{}}
}

// parsePackageList reads [[package]] tables.
func parsePackageList(content string) (packageList, error) {
	var lock struct {
		Package []struct {
			Name, Version string
			Source        any
			Dependencies  any
			Optional      any `toml:"optional-dependencies"`
			Development   any `toml:"dev-dependencies"`
		}
	}
	err := decodeTOML(content, &lock)
	list := newPackageList()
	for _, p := range lock.Package {
		name := plainName(p.Name)
		origin, _ := p.Source.(string)
		registry := origin != "" && !strings.HasPrefix(origin, "git+")
		list.Versions[name] = append(list.Versions[name], listedVersion{p.Version, registry})
		if p.Source != nil && !hasKey(p.Source, "editable") && !hasKey(p.Source, "virtual") {
			continue
		}
		direct, _ := p.Dependencies.([]any)
		for _, used := range slices.Concat(direct, keyfile.At(p.Optional, "*.*"), keyfile.At(p.Development, "*.*")) {
			list.addUse(name, used)
		}
	}
	return list, err
}

// addUse reads Cargo's "name version (source)" and uv's {name, version}.
func (l packageList) addUse(member string, used any) {
	spelled, isText := used.(string)
	if !isText {
		spelled = keyfile.Field(used, "name") + " " + keyfile.Field(used, "version")
	}
	words := strings.Fields(spelled)
	if len(words) > 1 {
		key := member + " " + plainName(words[0])
		l.Uses[key] = append(l.Uses[key], words[1])
	}
}

// versionsFor lists the locked versions that can answer a member's request.
func (l packageList) versionsFor(member string, d Dependency) (versions []listedVersion) {
	name := plainName(d.Name)
	used := l.Uses[plainName(member)+" "+name]
	for _, listed := range l.Versions[name] {
		if d.admits(listed.Version) && (len(used) == 0 || slices.Contains(used, listed.Version)) {
			versions = append(versions, listed)
		}
	}
	return versions
}
