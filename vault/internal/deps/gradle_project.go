package deps

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

// gradleProject is a build script with the other scripts that configure its project.
type gradleProject struct {
	files    *source.Files
	build    *gradleBuild
	manifest string
	// scripts are the manifest and what it applies.
	scripts []*gradleScript
	// statements are those of the scripts, and those that ancestors hand down.
	statements []gradleStatement
	// parent is the nearest project above, or nil.
	parent *gradleProject
	// unread says what configures the project and could not be read.
	unread error
}

func readGradleProject(files *source.Files, manifest string) (*gradleProject, error) {
	return source.Memo(files, "Gradle project", manifest, func() (*gradleProject, error) {
		build, err := readGradleBuild(files, gradleRoot(files, manifest))
		if err != nil {
			return nil, err
		}
		script, err := readGradleScript(files, manifest)
		if err != nil {
			return nil, err
		}
		p := &gradleProject{files: files, build: build, manifest: manifest}
		p.parent, p.unread = p.findParent()
		for above := p.parent; above != nil; above = above.parent {
			p.inherit(above)
		}
		p.apply(script, nil)
		if path.Dir(manifest) == build.root && build.settings != nil {
			p.apply(build.settings, nil)
		}
		return p, nil
	})
}

// all is safe on a project that could not be read.
func (p *gradleProject) all() []gradleStatement {
	if p == nil {
		return nil
	}
	return p.statements
}

func (p *gradleProject) findParent() (*gradleProject, error) {
	for dir := range ancestors(p.manifest) {
		name, exists := gradleFile(p.files, dir, "build")
		if exists && dir != path.Dir(p.manifest) {
			return readGradleProject(p.files, name)
		}
		if dir == p.build.root {
			break
		}
	}
	return nil, nil
}

// inherit takes the statements with which an ancestor configures this project.
func (p *gradleProject) inherit(above *gradleProject) {
	for _, statement := range above.statements {
		if slices.Contains(above.scripts, statement.script) && p.isMeantBy(statement) {
			p.statements = append(p.statements, statement)
		}
	}
}

func (p *gradleProject) isMeantBy(statement gradleStatement) bool {
	for _, header := range statement.blocks {
		if header.is(0, "project") && header.is(1, "(") && len(header.texts()) == 1 {
			return strings.HasSuffix(":"+header.texts()[0], ":"+path.Base(path.Dir(p.manifest)))
		}
		if header.is(0, "configure") && header.is(1, "(") {
			return true
		}
	}
	return statement.in("subprojects", "allprojects")
}

// apply adds a script, and those that it applies, as if written within some blocks.
func (p *gradleProject) apply(script *gradleScript, blocks []gradleTokens) {
	if slices.Contains(p.scripts, script) {
		return
	}
	p.scripts = append(p.scripts, script)
	for _, statement := range script.statements {
		statement.blocks = slices.Concat(blocks, statement.blocks)
		p.statements = append(p.statements, statement)
		name, err := p.appliedBy(statement)
		if name == "" {
			p.unread = cmp.Or(p.unread, err)
			continue
		}
		applied, err := readGradleScript(p.files, name)
		if err != nil {
			p.unread = cmp.Or(p.unread, fmt.Errorf("%s applies a script that cannot be read: %w", script.file, err))
			continue
		}
		outer := statement.blocks
		if statement.block() == "plugins" {
			outer = blocks
		}
		p.apply(applied, outer)
	}
}

// appliedBy returns the script that a statement applies, if it applies one.
func (p *gradleProject) appliedBy(statement gradleStatement) (string, error) {
	call := statement.tokens.call()
	var from gradleTokens
	switch {
	case call.method() == "apply":
		from = call.named("from")
	case call.name == "from" && statement.block() == "apply" && len(call.arguments) == 1:
		from = call.arguments[0]
	}
	if len(from) == 0 {
		return p.build.conventions[p.pluginID(statement)], nil
	}
	dir := path.Dir(p.manifest)
	if from.namesRoot() {
		dir = p.build.root
	}
	texts := from.texts()
	if len(texts) != 1 || strings.Contains(texts[0], "://") || !from.isPlainPath() {
		return "", fmt.Errorf("%s applies a script that kedge cannot find", statement.script.file)
	}
	return path.Join(dir, texts[0]), nil
}

func (t gradleTokens) namesRoot() bool {
	words := t.flat().words()
	return slices.Contains(words, "rootProject") || slices.Contains(words, "rootDir")
}

// isPlainPath reports whether a path depends on nothing but a project's folder.
func (t gradleTokens) isPlainPath() bool {
	plain := []string{"rootProject", "rootDir", "project", "projectDir", "file", "new", "File", "path", "absolutePath"}
	return !slices.ContainsFunc(t.flat().words(), func(word string) bool { return !slices.Contains(plain, word) })
}
