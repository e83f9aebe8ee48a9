package deps

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"kedge/vault/internal/source"
)

// gradleLock has the locked versions of each artifact, with the configurations of each.
type gradleLock map[string]map[string][]string

func parseGradleLock(content string) (gradleLock, error) {
	lock := gradleLock{}
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || strings.HasPrefix(line, "empty=") {
			continue
		}
		coordinates, configurations, _ := strings.Cut(line, "=")
		parts := strings.Split(coordinates, ":")
		if len(parts) != 3 || parts[2] == "" {
			return nil, fmt.Errorf("%q is not group:artifact:version", coordinates)
		}
		name := parts[0] + ":" + parts[1]
		if lock[name] == nil {
			lock[name] = map[string][]string{}
		}
		lock[name][parts[2]] = strings.Split(configurations, ",")
	}
	return lock, nil
}

// locked returns the versions in the project's lock file. Those on a class path
// count before those that a tool such as a linter runs with.
func (p *gradleProject) locked(name string) ([]Dependency, error) {
	for _, base := range []string{"gradle.lockfile", "buildscript-gradle.lockfile"} {
		file := path.Join(path.Dir(p.manifest), base)
		lock, err := source.ParseCached(p.files, "Gradle lock", file, parseGradleLock)
		if err != nil && !source.Missing(err) {
			return nil, err
		}
		var all, used []Dependency
		for version, configurations := range lock[name] {
			d := Dependency{Version: version, File: file}
			all = append(all, d)
			if slices.ContainsFunc(configurations, func(c string) bool { return strings.HasSuffix(c, "Classpath") }) {
				used = append(used, d)
			}
		}
		if len(used) == 0 {
			used = all
		}
		if len(used) > 0 {
			slices.SortFunc(used, func(a, b Dependency) int { return strings.Compare(a.Version, b.Version) })
			return used, nil
		}
	}
	return nil, nil
}

// withLock puts the locked versions in the place of those asked for. A request
// stays beside them if the lock cannot have come from it, or may be left over.
func (p *gradleProject) withLock(name string, asked []Dependency) []Dependency {
	locked, err := p.locked(name)
	if err != nil {
		return []Dependency{{Err: err}}
	}
	found := slices.Clone(locked)
	for _, d := range asked {
		answers := func(lock Dependency) bool { return p.lockAnswers(lock.Version, d) }
		if !slices.ContainsFunc(locked, answers) {
			found = append(found, d)
		}
	}
	return found
}

func (p *gradleProject) lockAnswers(locked string, d Dependency) bool {
	if d.Version != "" {
		// Gradle takes the newest version that anything asks for.
		return d.Version == locked || older(d.Version, locked) && p.locks()
	}
	allowed, rangeErr := semver.NewConstraint(d.Range)
	version, versionErr := semver.NewVersion(lowest(locked))
	return d.Range == "" || rangeErr != nil || versionErr != nil || allowed.Check(version)
}

// locks reports whether a script is seen to turn locking on.
func (p *gradleProject) locks() bool {
	return slices.ContainsFunc(p.statements, func(s gradleStatement) bool {
		words := s.tokens.words()
		return slices.Contains(words, "lockAllConfigurations") || slices.Contains(words, "activateDependencyLocking")
	})
}
