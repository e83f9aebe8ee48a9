package deps

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
)

// composerLinks maps packages to constraints.
type composerLinks map[string]string

// UnmarshalJSON also takes [], which is how PHP writes an empty map.
func (l *composerLinks) UnmarshalJSON(data []byte) error {
	if strings.Join(strings.Fields(string(data)), "") == "[]" {
		return nil
	}
	return json.Unmarshal(data, (*map[string]string)(l))
}

// of returns the constraint on a package, whatever the case of its name.
func (l composerLinks) of(name string) (constraint string, found bool) {
	for other, constraint := range l {
		if strings.EqualFold(name, other) {
			return constraint, true
		}
	}
	return "", false
}

// composerLock is what is kept of a composer.lock. Names are in lower case.
type composerLock struct {
	Versions map[string]string
	// Substitutes has, for a package that is not installed, the one that replaces or provides it.
	Substitutes map[string]string
	// Folders are those of the packages that are installed from a path.
	Folders []string
}

func parseComposerLock(content string) (composerLock, error) {
	type entry struct {
		Name, Version    string
		Replace, Provide composerLinks
		Dist             struct{ Type, URL string }
	}
	var file struct {
		Packages    []entry
		PackagesDev []entry `json:"packages-dev"`
	}
	lock := composerLock{Versions: map[string]string{}, Substitutes: map[string]string{}}
	err := json.Unmarshal([]byte(content), &file)
	if err != nil {
		return lock, err
	}
	if file.Packages == nil {
		return lock, errors.New("it has no list of packages")
	}
	for _, p := range slices.Concat(file.Packages, file.PackagesDev) {
		lock.Versions[strings.ToLower(p.Name)] = p.Version
		if p.Dist.Type == "path" {
			lock.Folders = append(lock.Folders, path.Clean(p.Dist.URL))
		}
		for name := range p.Provide {
			lock.Substitutes[strings.ToLower(name)] = p.Name
		}
		for name, constraint := range p.Replace {
			// A package that holds its parts, as a framework does, gives them its own version.
			if constraint == "self.version" {
				lock.Versions[strings.ToLower(name)] = p.Version
			} else {
				lock.Substitutes[strings.ToLower(name)] = p.Name
			}
		}
	}
	return lock, nil
}
