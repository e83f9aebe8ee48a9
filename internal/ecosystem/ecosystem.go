// Package ecosystem is the table of the package ecosystems that kedge knows: the
// files of each, and the programs that change them.
//
// The code that parses an ecosystem is in a file of vault/internal/deps, which
// registers itself there. It is kept apart because kedge-capture needs this
// table and no parser. A row without such a file is recognised and not read, so
// a check that could depend on it is unchecked.
package ecosystem

import (
	"path"
	"slices"
	"strings"
)

// Ecosystem describes one family of package managers. Its files are given as
// globs for the end of a path.
type Ecosystem struct {
	Name string
	// Language is the same for ecosystems in which one name means one package.
	Language string
	// Manifests declare packages, and Locks pin their versions.
	Manifests, Locks []string
	// Others are the further files that decide a version.
	Others []string
	// Tools are the programs that rewrite those files.
	Tools []string
}

// All lists the ecosystems.
var All = []*Ecosystem{
	{Name: "Go", Language: "Go", Manifests: []string{"go.mod"}, Others: []string{"go.work"}, Tools: []string{"go"}},
	{
		Name:      "JavaScript",
		Language:  "JavaScript",
		Manifests: []string{"package.json"},
		Locks:     []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"},
		Others:    []string{"pnpm-workspace.yaml", ".yarnrc.yml"},
		Tools:     []string{"npm", "pnpm", "yarn", "bun"},
	},
	{
		Name:     "Python",
		Language: "Python",
		Manifests: []string{
			"pyproject.toml", "Pipfile", "*requirements*.txt", "*requirements*.in", "requirements/*.txt", "requirements/*.in",
		},
		Locks:  []string{"poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock"},
		Others: []string{"*constraints*.txt"},
		Tools:  []string{"pip", "pip3", "pip-compile", "uv", "poetry", "pdm", "pipenv"},
	},
	{Name: "Rust", Language: "Rust", Manifests: []string{"Cargo.toml"}, Locks: []string{"Cargo.lock"}, Tools: []string{"cargo"}},
	{Name: "Maven", Language: "JVM", Manifests: []string{"pom.xml"}, Tools: []string{"mvn", "mvnw"}},
	{
		Name:      "Gradle",
		Language:  "JVM",
		Manifests: []string{"build.gradle", "build.gradle.kts"},
		Locks:     []string{"gradle.lockfile"},
		Others:    []string{"*.gradle", "*.gradle.kts", "*.versions.toml", "gradle.properties"},
		Tools:     []string{"gradle", "gradlew"},
	},
	{
		Name:      "Bundler",
		Language:  "Ruby",
		Manifests: []string{"Gemfile", "gems.rb", "*.gemspec"},
		Locks:     []string{"Gemfile.lock", "gems.locked"},
		Tools:     []string{"bundle"},
	},
	{
		Name:      "Composer",
		Language:  "PHP",
		Manifests: []string{"composer.json"},
		Locks:     []string{"composer.lock"},
		Tools:     []string{"composer"},
	},
	{
		Name:      "NuGet",
		Language:  ".NET",
		Manifests: []string{"*.csproj", "*.fsproj", "*.vbproj", "packages.config"},
		Locks:     []string{"packages.lock.json"},
		Others:    []string{"*.props", "*.targets"},
		Tools:     []string{"dotnet", "nuget"},
	},

	// These are recognised and not read.
	{Name: "setuptools", Language: "Python", Manifests: []string{"setup.py", "setup.cfg"}},
	{Name: "conda", Language: "Python", Manifests: []string{"environment.yml", "environment.yaml", "pixi.toml"}},
	{Name: "Deno", Language: "JavaScript", Manifests: []string{"deno.json", "deno.jsonc", "import_map.json"}},
	{Name: "sbt", Language: "JVM", Manifests: []string{"*.sbt", "project/*.scala"}},
	{Name: "Mill", Language: "JVM", Manifests: []string{"build.mill", "build.sc"}},
	{Name: "Clojure", Language: "JVM", Manifests: []string{"deps.edn", "project.clj"}},
	{Name: "Paket", Language: ".NET", Manifests: []string{"paket.dependencies"}},
	{Name: "Mix", Language: "BEAM", Manifests: []string{"mix.exs"}},
	{Name: "Rebar", Language: "BEAM", Manifests: []string{"rebar.config"}},
	{Name: "Pub", Language: "Dart", Manifests: []string{"pubspec.yaml"}},
	{Name: "SwiftPM", Language: "Swift", Manifests: []string{"Package.swift"}},
	{Name: "CocoaPods", Language: "Swift", Manifests: []string{"Podfile", "*.podspec"}},
	{Name: "Conan", Language: "C++", Manifests: []string{"conanfile.txt", "conanfile.py"}},
	{Name: "vcpkg", Language: "C++", Manifests: []string{"vcpkg.json"}},
	{Name: "Cabal", Language: "Haskell", Manifests: []string{"*.cabal"}},
	{Name: "Bazel", Language: "Bazel", Manifests: []string{"MODULE.bazel"}},
	{Name: "Zig", Language: "Zig", Manifests: []string{"build.zig.zon"}},
	{Name: "CPAN", Language: "Perl", Manifests: []string{"cpanfile"}},
	{Name: "Julia", Language: "Julia", Manifests: []string{"Project.toml"}},
}

// Files lists the globs of every ecosystem's files.
func Files() (globs []string) {
	for _, e := range All {
		globs = slices.Concat(globs, e.Manifests, e.Locks, e.Others)
	}
	return globs
}

// Manifests lists the globs of every ecosystem's manifests.
func Manifests() (globs []string) {
	for _, e := range All {
		globs = append(globs, e.Manifests...)
	}
	return globs
}

// OfManifest returns the ecosystem that a file is a manifest of, or nil.
func OfManifest(file string) *Ecosystem {
	for _, e := range All {
		if Matches(e.Manifests, file) {
			return e
		}
	}
	return nil
}

// OfVersionFile returns the ecosystem in which a file decides versions without
// being a manifest, or nil.
func OfVersionFile(file string) *Ecosystem {
	if OfManifest(file) != nil {
		return nil
	}
	for _, e := range All {
		if Matches(e.Locks, file) || Matches(e.Others, file) {
			return e
		}
	}
	return nil
}

// IsTool reports whether a program is a package manager.
func IsTool(program string) bool {
	return slices.ContainsFunc(All, func(e *Ecosystem) bool { return slices.Contains(e.Tools, program) })
}

// Matches reports whether a path ends in one of the globs.
func Matches(globs []string, file string) bool {
	base := path.Base(file)
	return slices.ContainsFunc(globs, func(glob string) bool {
		// Most paths of a large tree are told apart here, before any matching.
		if !strings.HasSuffix(base, glob[strings.LastIndexAny(glob, "*/")+1:]) {
			return false
		}
		parts := strings.Split(file, "/")
		end := parts[max(0, len(parts)-1-strings.Count(glob, "/")):]
		matched, _ := path.Match(glob, strings.Join(end, "/"))
		return matched
	})
}
