package deps

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// gradleUnknown stands in a text for a part that cannot be told, so that an
// artifact's name survives a version that is computed.
const gradleUnknown = "\x00"

// gradleValue is a text that an expression can have, and the file of its last part.
type gradleValue struct{ text, file string }

func (v gradleValue) known() bool { return !strings.Contains(v.text, gradleUnknown) }

// gradleScope evaluates the expressions of one script for one project.
type gradleScope struct {
	project *gradleProject
	script  *gradleScript
	// steps is what is left of maxJVMSteps.
	steps *int
}

func (p *gradleProject) scope(statement gradleStatement) gradleScope {
	steps := maxJVMSteps
	return gradleScope{project: p, script: statement.script, steps: &steps}
}

func (s gradleScope) unknown() []gradleValue { return []gradleValue{{gradleUnknown, s.script.file}} }

// values returns each text that an expression can have; at least one.
func (s gradleScope) values(t gradleTokens) []gradleValue {
	*s.steps--
	t = t.withoutCast()
	terms := t.split("+")
	switch {
	case len(t) == 0 || *s.steps < 0 || slices.ContainsFunc(t, isGradleOperator):
		return s.unknown()
	case len(terms) > 1:
		return s.joined(terms)
	case len(t) == 1 && t[0].kind == gradleText:
		return []gradleValue{{t[0].text, s.script.file}}
	case len(t) == 1 && t[0].kind == gradleTemplate:
		return s.joined(slices.Collect(slices.Chunk(t[0].items, 1)))
	case len(t) == 1 && t.is(0, "("):
		return s.values(t[0].items)
	}
	name, rest := t.reference()
	if name == "" || len(rest) > 0 {
		return s.unknown()
	}
	var found []gradleValue
	for _, definition := range s.definitions(name, t[0].offset) {
		found = append(found, definition.scope.values(definition.value)...)
	}
	if len(found) == 0 {
		return s.catalogVersion(name)
	}
	return found
}

func isGradleOperator(t gradleToken) bool {
	return t.kind == gradleSign && !strings.Contains("+.\n", t.text)
}

// withoutCast drops what Kotlin needs after a property: `as String` and `!!`.
func (t gradleTokens) withoutCast() gradleTokens {
	if t.is(len(t)-2, "as") {
		t = t[:len(t)-2]
	}
	for t.is(len(t)-1, "!", "\n") {
		t = t[:len(t)-1]
	}
	return t
}

func (s gradleScope) joined(parts []gradleTokens) []gradleValue {
	found := []gradleValue{{"", s.script.file}}
	for _, part := range parts {
		var longer []gradleValue
		for _, end := range s.values(part) {
			for _, start := range found {
				if end.text != "" {
					start = gradleValue{start.text + end.text, end.file}
				}
				longer = append(longer, start)
			}
		}
		if len(longer) > maxJVMSteps {
			return s.unknown()
		}
		found = longer
	}
	return found
}

// gradleDefinition is an expression that a name may stand for.
type gradleDefinition struct {
	scope gradleScope
	value gradleTokens
}

// definitions returns all that a name may stand for at a place in the script. It
// does not run the script, so it passes over an assignment only if another is
// sure to hide it.
func (s gradleScope) definitions(name string, offset int) (found []gradleDefinition) {
	hidden := false
	for _, a := range s.script.assignments(name) {
		start := a.tokens[0].offset
		// In `val x = property("x")` the name on the right is not the variable.
		if a.local && start <= offset && offset <= a.tokens.end() {
			continue
		}
		found = append(found, gradleDefinition{s, a.value})
		runsBefore := start < offset && (a.in("buildscript") || !s.isInBuildscript(offset))
		hidden = hidden || runsBefore && a.isCertain()
	}
	found = append(found, s.assignedIn(s.project.scripts, name)...)
	if hidden && slices.Contains(s.project.scripts, s.script) {
		return found
	}
	for above := s.project.parent; above != nil; above = above.parent {
		found = append(found, s.assignedIn(above.scripts, name)...)
	}
	return slices.Concat(found, s.assignedIn(s.project.build.constants, name), s.properties(name))
}

// end is the place of the last token.
func (t gradleTokens) end() (offset int) {
	for _, token := range t.flat() {
		offset = max(offset, token.offset)
	}
	return offset
}

func (a gradleAssignment) isCertain() bool {
	return a.onlyIn("ext", "project", "buildscript", "dependencies")
}

// isInBuildscript is true for the block that Gradle runs before the rest of a script.
func (s gradleScope) isInBuildscript(offset int) bool {
	return slices.ContainsFunc(s.script.statements, func(statement gradleStatement) bool {
		t := statement.tokens
		return t.is(0, "buildscript") && t[0].offset < offset && offset <= t.end()
	})
}

// assignedIn returns what other scripts assign to a property.
func (s gradleScope) assignedIn(scripts []*gradleScript, name string) (found []gradleDefinition) {
	for _, script := range scripts {
		for _, a := range script.assignments(name) {
			if !a.local && script != s.script {
				found = append(found, gradleDefinition{gradleScope{s.project, script, s.steps}, a.value})
			}
		}
	}
	return found
}

// properties returns the value in the nearest gradle.properties that has the name.
func (s gradleScope) properties(name string) []gradleDefinition {
	for dir := range ancestors(s.project.manifest) {
		file := path.Join(dir, "gradle.properties")
		root, err := keyfile.Root(s.project.files, file)
		scope := gradleScope{s.project, &gradleScript{file: file}, s.steps}
		if err != nil && !source.Missing(err) {
			return []gradleDefinition{{scope: scope}}
		}
		value, isSet := keyfile.Children(root)[name].(string)
		if isSet {
			return []gradleDefinition{{scope, gradleTokens{{kind: gradleText, text: strings.TrimSpace(value)}}}}
		}
		if dir == s.project.build.root {
			break
		}
	}
	return nil
}

// catalogVersion evaluates a name such as libs.versions.okio.
func (s gradleScope) catalogVersion(name string) []gradleValue {
	catalog, alias, err := s.project.catalog(name)
	if err != nil {
		return s.unknown()
	}
	version, exists := catalog.versions[alias]
	if !exists || version.plain() == "" {
		return s.unknown()
	}
	return []gradleValue{{version.plain(), catalog.file}}
}

var errNoCatalog = errors.New("it is not from a version catalog")

// catalog returns the catalog that a dotted name starts with, and the rest of the name.
func (p *gradleProject) catalog(name string) (*gradleCatalog, string, error) {
	first, alias, _ := strings.Cut(name, ".")
	file, exists := p.build.catalogs[first]
	if !exists {
		return nil, "", errNoCatalog
	}
	if file == "" {
		return nil, "", fmt.Errorf("%s makes the catalog %s in code", p.build.settings.file, first)
	}
	catalog, err := readGradleCatalog(p.files, file)
	return catalog, alias, err
}
