package deps

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

// gradleBuild is what the projects under one settings file share.
type gradleBuild struct {
	root string
	// settings is nil without a settings file.
	settings *gradleScript
	// conventions has the scripts in buildSrc and included builds, by plugin id.
	conventions map[string]string
	// constants are the Kotlin files of buildSrc, where many builds keep their versions.
	constants []*gradleScript
	// catalogs has the file of each version catalog. It is empty for one that code makes or changes.
	catalogs map[string]string
	// unread says what may declare dependencies and cannot be followed.
	unread error
	// rewrites is the class, if any, that may put one version in the place of another.
	rewrites string
}

// gradleFile returns the script of a base name in a folder, in either language.
func gradleFile(files *source.Files, dir, base string) (name string, exists bool) {
	for _, name := range []string{path.Join(dir, base+".gradle"), path.Join(dir, base+".gradle.kts")} {
		if !source.Missing(files.Stat(name)) {
			return name, true
		}
	}
	return "", false
}

// gradleRoot is the folder of the build that a project is part of.
func gradleRoot(files *source.Files, manifest string) string {
	root := path.Dir(manifest)
	for dir := range ancestors(manifest) {
		_, hasSettings := gradleFile(files, dir, "settings")
		if hasSettings || path.Base(dir) == "buildSrc" {
			return dir
		}
		_, hasScript := gradleFile(files, dir, "build")
		if hasScript {
			root = dir
		}
	}
	return root
}

func readGradleBuild(files *source.Files, root string) (*gradleBuild, error) {
	return source.Memo(files, "Gradle build", root, func() (b *gradleBuild, err error) {
		b = &gradleBuild{root: root, conventions: map[string]string{}}
		b.catalogs = map[string]string{"libs": path.Join(root, "gradle/libs.versions.toml")}
		logic := []string{path.Join(root, "buildSrc")}
		name, exists := gradleFile(files, root, "settings")
		if exists {
			b.settings, err = readGradleScript(files, name)
			if err != nil {
				return nil, err
			}
			logic = append(logic, b.readSettings()...)
		}
		for _, dir := range logic {
			b.unread = cmp.Or(b.unread, b.readLogic(files, dir))
		}
		return b, nil
	})
}

// readSettings notes the version catalogs, and returns the folders of the included builds.
func (b *gradleBuild) readSettings() (included []string) {
	var changed []string
	for _, statement := range b.settings.statements {
		call := statement.tokens.call()
		texts := statement.tokens.texts()
		if call.method() == "includeBuild" && len(texts) > 0 {
			included = append(included, path.Join(b.root, texts[0]))
		}
		if !statement.in("versionCatalogs") || statement.block() == "versionCatalogs" {
			continue
		}
		name := catalogNameAround(statement)
		if call.name == "from" && len(texts) == 1 && strings.HasSuffix(texts[0], ".toml") {
			b.catalogs[name] = path.Join(b.root, texts[0])
		} else {
			changed = append(changed, name)
		}
	}
	for _, name := range changed {
		b.catalogs[name] = ""
	}
	return included
}

// catalogNameAround reads the name from `libs { ... }` or `create("libs") { ... }`.
func catalogNameAround(statement gradleStatement) string {
	at := slices.IndexFunc(statement.blocks, func(header gradleTokens) bool {
		return slices.Contains(header.words(), "versionCatalogs")
	})
	header := statement.blocks[min(at+1, len(statement.blocks)-1)]
	return cmp.Or(slices.Concat(header.texts(), header.words())...)
}

// readLogic looks through the sources of a build that may provide plugins.
func (b *gradleBuild) readLogic(files *source.Files, dir string) error {
	if strings.HasPrefix(dir, "..") {
		return fmt.Errorf("the included build %s is outside the repository", dir)
	}
	names, problem := files.Match(dir + "/**/src/main/**/*.{gradle,kts,kt,groovy,java}")
	for _, name := range names {
		id, isScript := strings.CutSuffix(strings.TrimSuffix(path.Base(name), ".kts"), ".gradle")
		if isScript {
			b.conventions[id] = name
		} else {
			problem = cmp.Or(problem, b.readClass(files, name))
		}
	}
	return problem
}

// readClass does not follow a class's code, and only asks what it could do.
func (b *gradleBuild) readClass(files *source.Files, name string) error {
	content, err := files.Text(name)
	if err != nil {
		return err
	}
	if strings.HasSuffix(name, ".kt") && strings.Contains(content, "object ") {
		// Without the constants, a value that needs one is unknown.
		script, err := readGradleScript(files, name)
		if err == nil {
			b.constants = append(b.constants, script)
		}
	}
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(content, word) })
	}
	if mentions("resolutionStrategy", "ResolutionStrategy", "enforcedPlatform") {
		b.rewrites = name
	}
	if mentions("org.gradle") && mentions("dependencies", "Dependencies", "DependencyHandler", "apply(") {
		return fmt.Errorf("%s is build code that may declare dependencies", name)
	}
	return nil
}

// strayScript reports a script that declares dependencies and that no project is
// seen to apply: it may be a build file of another name, or be applied by code.
func strayScript(files *source.Files, b *gradleBuild) error {
	_, err := source.Memo(files, "Gradle stray script", b.root, func() (any, error) {
		names, err := files.Find(b.root, []string{"*.gradle", "*.gradle.kts"})
		if err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(names, func(name string) bool { return gradleRoot(files, name) != b.root })
		applied := map[string]bool{}
		for _, name := range names {
			if !strings.HasPrefix(path.Base(name), "build.gradle") {
				continue
			}
			applied[name] = true
			// A project that cannot be read says so itself.
			p, _ := readGradleProject(files, name)
			for _, statement := range p.all() {
				applied[statement.script.file] = true
			}
		}
		for _, name := range slices.Concat(names, slices.Sorted(maps.Values(b.conventions))) {
			if applied[name] {
				continue
			}
			script, err := readGradleScript(files, name)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(script.statements, gradleStatement.declares) {
				return nil, fmt.Errorf("%s declares dependencies, and kedge cannot tell for which project", name)
			}
		}
		return nil, nil
	})
	return err
}
