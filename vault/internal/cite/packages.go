package cite

import (
	"cmp"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/internal/lazy"
	"kedge/internal/terms"
	"kedge/vault"
	"kedge/vault/internal/deps"
	"kedge/vault/internal/runtimes"
	"kedge/vault/internal/source"
)

var versionWord = lazy.Regexp(`^(?:v|\^|~)?(\d+(?:\.\d+){0,2})(?:\.x|\+)?$`)

// versionAfter returns the version that follows a mention within a few words.
func versionAfter(m mention, words int) string {
	for _, w := range m.next[:min(len(m.next), words)] {
		if match := versionWord().FindStringSubmatch(w); match != nil {
			return match[1]
		}
		if !among(strings.ToLower(w), "version is at on to pinned stays") {
			break
		}
	}
	return ""
}

func series(version string, parts int) string {
	numbers := strings.Split(strings.TrimPrefix(version, "v"), ".")
	return strings.Join(numbers[:min(len(numbers), parts)], ".")
}

// packages has the project's declared packages by what people call them, in lower case.
func (t *Tree) packages() map[string]string {
	names, _ := source.Memo(t.files, "packages", "", func() (map[string]string, error) {
		names := map[string]string{}
		deps.Find(t.files, "", func(name string, _ func(a, b string) bool) bool {
			for _, spelling := range []string{name, deps.WithoutMajor(name), deps.ShortName(name)} {
				spelling = strings.ToLower(spelling)
				names[spelling] = cmp.Or(names[spelling], name)
			}
			return false
		})
		return names, nil
	})
	return names
}

// packageNamed is the filter for a package as a text calls it.
func packageNamed(called string) deps.Filter {
	return func(name string, sameName func(a, b string) bool) bool {
		return sameName(name, called) || sameName(deps.WithoutMajor(name), called) || sameName(deps.ShortName(name), called)
	}
}

func findDependency(s *subject, m mention) (vault.Citation, bool) {
	name := m.text
	version := versionAfter(m, 3)
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = m.text[:at]
		version = strings.TrimLeft(m.text[at+1:], "^~v")
	}
	everyday := len(name) < 4 && !m.quoted || terms.Everyday(strings.ToLower(name))
	if s.packages()[strings.ToLower(name)] == "" || everyday && version == "" || runtimes.Known(name) {
		return vault.Citation{}, false
	}
	found, _ := deps.Find(s.files, "", packageNamed(name))
	found = slices.DeleteFunc(found, func(d deps.Dependency) bool { return d.Indirect })
	if len(found) == 0 {
		return vault.Citation{}, false
	}
	for _, d := range found {
		if version != "" && series(d.Lowest(), 1) == series(version, 1) {
			return vault.Citation{Name: name, Value: vault.Loose(series(version, 1)), File: d.Manifest}, true
		}
	}
	// A text about another version than the project's, or a command of the same name, says nothing of it.
	return vault.Citation{Name: name, File: found[0].Manifest}, version == "" && !everyday && !s.Fenced
}

// dependencyState judges a citation by the declarations that were found.
func dependencyState(c vault.Citation, found []deps.Dependency) State {
	if slices.ContainsFunc(found, func(d deps.Dependency) bool { return !d.Indirect }) {
		found = slices.DeleteFunc(found, func(d deps.Dependency) bool { return d.Indirect })
	}
	state := State{Standing: Missing}
	for _, d := range found {
		major := series(d.Lowest(), 1)
		switch {
		case c.Value == "" || major == string(c.Value):
			return movedTo(d.Manifest)
		case d.Err != nil || major == "":
			return State{}
		}
		state = changed(c, d.Manifest, major, "%s now has %s %s", d.File, c.Name, d.Lowest())
	}
	return state
}

func dependencyInPlace(files *source.Files, c vault.Citation) State {
	found, _ := deps.Find(files, c.File, packageNamed(c.Name))
	if dependencyState(c, found).Standing == Moved {
		return State{Standing: Stands}
	}
	// Another package of a monorepo may still be as the text says.
	return State{Standing: Missing}
}

func searchDependency(t *Tree, c vault.Citation) State {
	found, _ := deps.Find(t.files, "", packageNamed(c.Name))
	if len(found) > 0 {
		return dependencyState(c, found)
	}
	if _, doubts := deps.Lookup(t.files, "", c.Name); len(doubts) > 0 {
		return unknown(doubts[0].Err)
	}
	if t.stillUses(c.Name) {
		return State{}
	}
	return gone("the project no longer depends on %s", c.Name)
}

var (
	importLine = lazy.Regexp(`^\s*(import|from|use|using|require|RUN)\b|require\(|\bfrom ["']`)
	// toolLists name tools that are installed without a manifest.
	toolLists = []string{"mise.toml", ".mise.toml", ".tool-versions", ".pre-commit-config.yaml", "package.json", "pyproject.toml", "Makefile", "justfile"}
)

// stillUses is true for a package that comes with another, under another name or
// from outside the manifests.
func (t *Tree) stillUses(name string) bool {
	lower := strings.ToLower(name)
	for file, class := range t.candidates(lower) {
		content, _ := codeOf(t.files, file)
		for start := range occurrences(content, lower) {
			before, _ := around(content, start, len(lower))
			if class == inSource && (importLine().MatchString(before) || ecosystem.Matches(toolLists, file)) {
				return true
			}
		}
	}
	return false
}
