package deps

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"kedge/internal/jsonscan"
)

// npmInstalled has name@version for each place in a lock file. What a place is
// depends on the format.
type npmInstalled map[string]string

// npmAsker is a package of a workspace: its folder from the lock file's, and its name.
type npmAsker struct{ folder, name string }

type npmLockFormat struct {
	file, manager string
	// parse is nil for a binary format.
	parse func(content string) (npmInstalled, error)
	// places lists where the answer to a request is looked for, in order.
	places func(asker npmAsker, key, specifier string) []string
}

// Of one manager's formats, the one that it prefers comes first.
var npmLockFormats = []npmLockFormat{
	{"npm-shrinkwrap.json", "npm", parseNpmLock, npmPlaces},
	{"package-lock.json", "npm", parseNpmLock, npmPlaces},
	{"pnpm-lock.yaml", "pnpm", parsePnpmLock, pnpmPlaces},
	{"yarn.lock", "yarn", parseYarnLock, yarnPlaces},
	{"bun.lock", "bun", parseBunLock, bunPlaces},
	{"bun.lockb", "bun", nil, nil},
}

func validJSON(content string) error {
	if jsonscan.TooDeep(content) {
		return jsonscan.ErrDeep
	}
	if !gjson.Valid(content) {
		return errors.New("it is not JSON")
	}
	return nil
}

func parseNpmLock(content string) (npmInstalled, error) {
	if err := validJSON(content); err != nil {
		return nil, err
	}
	installed := npmInstalled{}
	for place, entry := range gjson.Get(content, "packages").ForEach {
		_, key, ok := strings.Cut(place.Str, "node_modules/")
		if ok && !strings.Contains(key, "node_modules/") {
			installed[place.Str] = cmp.Or(entry.Get("name").Str, key) + "@" + entry.Get("version").Str
		}
	}
	if len(installed) > 0 {
		return installed, nil
	}
	// The first format has only this tree.
	for key, entry := range gjson.Get(content, "dependencies").ForEach {
		version := entry.Get("version").Str
		target, aliased := strings.CutPrefix(version, "npm:")
		if !aliased {
			target = key.Str + "@" + version
		}
		installed["node_modules/"+key.Str] = target
	}
	return installed, nil
}

// npmPlaces follows Node, which looks in each folder on the way up.
func npmPlaces(asker npmAsker, key, _ string) (places []string) {
	for dir := range ancestors(path.Join(asker.folder, "package.json")) {
		places = append(places, path.Join(dir, "node_modules", key))
	}
	return places
}

type pnpmImporter struct {
	Dependencies map[string]yaml.Node `yaml:"dependencies"`
	Development  map[string]yaml.Node `yaml:"devDependencies"`
	Optional     map[string]yaml.Node `yaml:"optionalDependencies"`
}

func parsePnpmLock(content string) (npmInstalled, error) {
	var lock struct {
		Importers map[string]pnpmImporter `yaml:"importers"`
		// Before version 9, a project without workspaces had its own at the top.
		Root pnpmImporter `yaml:",inline"`
	}
	if err := yaml.Unmarshal([]byte(pnpmHead(content)), &lock); err != nil {
		return nil, err
	}
	if lock.Importers == nil {
		lock.Importers = map[string]pnpmImporter{".": lock.Root}
	}
	installed := npmInstalled{}
	for folder, importer := range lock.Importers {
		for _, group := range []map[string]yaml.Node{importer.Development, importer.Optional, importer.Dependencies} {
			for key, node := range group {
				entry := struct{ Version string }{node.Value}
				if node.Kind != yaml.ScalarNode {
					if err := node.Decode(&entry); err != nil {
						return nil, err
					}
				}
				installed[folder+" "+key] = pnpmTarget(key, entry.Version)
			}
		}
	}
	return installed, nil
}

// pnpmHead drops the lists of all packages, which are nearly the whole file, and
// every document but the last, which is the project's.
func pnpmHead(content string) string {
	var head strings.Builder
	keep := true
	for line := range strings.Lines(content) {
		switch {
		case strings.HasPrefix(line, "---"):
			head.Reset()
			continue
		case !strings.ContainsAny(line[:1], " #\r\n"):
			keep = !strings.HasPrefix(line, "packages:") && !strings.HasPrefix(line, "snapshots:")
		}
		if keep {
			head.WriteString(line)
		}
	}
	return head.String()
}

// pnpmTarget drops the peers that follow a version, and reads an alias.
func pnpmTarget(key, reference string) string {
	reference, _, _ = strings.Cut(reference, "(")
	version, _, _ := strings.Cut(reference, "_")
	if _, plain := splitVersion(version); plain {
		return key + "@" + version
	}
	return strings.TrimPrefix(reference, "/")
}

func pnpmPlaces(asker npmAsker, key, _ string) []string { return []string{asker.folder + " " + key} }

// parseYarnLock reads the first format, which is not YAML, and the later one,
// which is: both have a line of requests and an indented version below it.
func parseYarnLock(content string) (npmInstalled, error) {
	installed := npmInstalled{}
	requests := ""
	for line := range strings.Lines(content) {
		// YAML puts a very long key after "? ", and its colon on the next line.
		if !strings.ContainsAny(line[:1], " #:\r\n") {
			requests = strings.TrimRight(strings.TrimPrefix(line, "? "), ": \r\n")
		}
		if !strings.HasPrefix(line, "  version ") && !strings.HasPrefix(line, "  version:") {
			continue
		}
		version := strings.Trim(line[len("  version"):], ": \"\r\n")
		for request := range strings.SplitSeq(strings.ReplaceAll(requests, `"`, ""), ", ") {
			installed[yarnPlace(splitAt(request))] = "@" + version
		}
	}
	return installed, nil
}

func yarnPlace(key, specifier string) string {
	return key + "@" + strings.TrimPrefix(specifier, "npm:")
}

func yarnPlaces(_ npmAsker, key, specifier string) []string {
	return []string{yarnPlace(key, specifier)}
}

// parseBunLock reads lists that start with name@version.
func parseBunLock(content string) (npmInstalled, error) {
	if jsonscan.TooDeep(content) {
		return nil, jsonscan.ErrDeep
	}
	standard, err := hujson.Standardize([]byte(content + "\n"))
	if err != nil {
		return nil, err
	}
	installed := npmInstalled{}
	for place, entry := range gjson.GetBytes(standard, "packages").ForEach {
		installed[place.Str] = entry.Get("0").Str
	}
	return installed, nil
}

// bunPlaces tries a member's own copy before the hoisted one.
func bunPlaces(asker npmAsker, key, _ string) []string {
	if asker.folder == "." {
		return []string{key}
	}
	return []string{asker.name + "/" + key, key}
}
