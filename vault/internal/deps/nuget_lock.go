package deps

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

// lockedReference is a direct entry of packages.lock.json.
type lockedReference struct{ Type, Requested, Resolved string }

// parseNuGetLock returns the entries of all frameworks, by the name in lower case.
func parseNuGetLock(content string) (map[string][]lockedReference, error) {
	var file struct {
		Dependencies map[string]map[string]lockedReference
	}
	err := json.Unmarshal([]byte(content), &file)
	if err != nil {
		return nil, err
	}
	if file.Dependencies == nil {
		return nil, errors.New("it has no dependencies")
	}
	entries := map[string][]lockedReference{}
	for _, framework := range slices.Sorted(maps.Keys(file.Dependencies)) {
		for name, entry := range file.Dependencies[framework] {
			name = strings.ToLower(name)
			if entry.Type == "Direct" && !slices.Contains(entries[name], entry) {
				entries[name] = append(entries[name], entry)
			}
		}
	}
	return entries, nil
}

// lockedReferences returns the locked versions that answer what is asked. NuGet
// passes over an entry that was made for another request.
func lockedReferences(files *source.Files, d Dependency) (locked []Dependency, err error) {
	project := strings.TrimSuffix(path.Base(d.Manifest), path.Ext(d.Manifest))
	for _, base := range []string{"packages." + strings.ReplaceAll(project, " ", "_") + ".lock.json", "packages.lock.json"} {
		d.File = path.Join(path.Dir(d.Manifest), base)
		entries, err := source.ParseCached(files, "nuget lock", d.File, parseNuGetLock)
		if source.Missing(err) {
			continue
		}
		for _, entry := range entries[strings.ToLower(d.Name)] {
			if normalRequest(entry.Requested) == normalRequest(d.Asked) {
				d.Version = entry.Resolved
				locked = append(locked, d)
			}
		}
		return locked, err
	}
	return nil, nil
}

// normalRequest gives one spelling to "1.2" and "[1.2.0, )".
func normalRequest(asked string) string {
	asked = strings.ToLower(strings.ReplaceAll(asked, " ", ""))
	if len(asked) < len("[1]") || !strings.ContainsAny(asked[:1], "[(") {
		asked = "[" + asked + ",)"
	}
	last := len(asked) - 1
	low, high, hasComma := strings.Cut(asked[1:last], ",")
	if !hasComma {
		high = low
	}
	return asked[:1] + normalNuGetVersion(low) + "," + normalNuGetVersion(high) + asked[last:]
}

func normalNuGetVersion(version string) string {
	version, _, _ = strings.Cut(version, "+")
	release, suffix, _ := strings.Cut(version, "-")
	for strings.HasSuffix(release, ".0") {
		release = strings.TrimSuffix(release, ".0")
	}
	return release + "-" + suffix
}
