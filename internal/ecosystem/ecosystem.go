// Package ecosystem is the table of the package ecosystems that kedge reads: the
// files of each, and the programs that change them.
//
// The code that parses an ecosystem is in a file of vault/internal/deps, which
// registers itself there. It is kept apart because kedge-capture needs this
// table and no parser.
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
	// Manifests declare packages, and Locks pin their versions.
	Manifests, Locks []string
	// Tools are the programs that rewrite those files.
	Tools []string
}

// All lists the ecosystems.
var All = []*Ecosystem{
	{Name: "Go", Manifests: []string{"go.mod"}, Tools: []string{"go"}},
	{
		Name:      "JavaScript",
		Manifests: []string{"package.json"},
		Locks:     []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"},
		Tools:     []string{"npm", "pnpm", "yarn", "bun"},
	},
	{
		Name:      "Python",
		Manifests: []string{"pyproject.toml", "*requirements*.txt", "*requirements*.in", "requirements/*.txt", "requirements/*.in"},
		Locks:     []string{"poetry.lock", "uv.lock", "pdm.lock"},
		Tools:     []string{"pip", "uv", "poetry", "pdm"},
	},
	{Name: "Rust", Manifests: []string{"Cargo.toml"}, Locks: []string{"Cargo.lock"}, Tools: []string{"cargo"}},
}

// Files lists the globs of every ecosystem's files.
func Files() (globs []string) {
	for _, e := range All {
		globs = slices.Concat(globs, e.Manifests, e.Locks)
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
