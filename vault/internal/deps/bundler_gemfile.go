package deps

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

// gemDeclaration is one `gem` line of a Gemfile, or one dependency of a gemspec.
type gemDeclaration struct {
	rubyCall
	file string
}

func (g gemDeclaration) name() string { return g.values[0] }

func (g gemDeclaration) asked() string { return strings.Join(g.values[1:], ", ") }

// gemfile is a Gemfile or a gemspec, with all that it includes.
type gemfile struct {
	gems []gemDeclaration
	// included lists the files that were read.
	included []string
	// problem says why there may be more gems.
	problem error
}

func readGemfile(files *source.Files, name string) (*gemfile, error) {
	return source.Memo(files, "gemfile", name, func() (*gemfile, error) {
		g := &gemfile{}
		g.include(files, name, false)
		return g, g.problem
	})
}

func (g *gemfile) fail(err error) { g.problem = cmp.Or(g.problem, err) }

func (g *gemfile) include(files *source.Files, name string, conditional bool) {
	if slices.Contains(g.included, name) {
		return
	}
	g.included = append(g.included, name)
	parsed, err := source.Parse(files, "ruby", name, parseRuby)
	g.fail(err)
	if parsed.unknown != "" {
		g.fail(fmt.Errorf("%s calls %s, which may declare more gems", name, parsed.unknown))
	}
	for _, call := range parsed.calls {
		call.conditional = call.conditional || conditional
		switch {
		case call.method == "gemspec":
			g.includeGemspec(files, name, call)
		case call.method != "eval_gemfile" && !call.declaresGem():
		case len(call.values) == 0:
			g.fail(fmt.Errorf("%s gives %s a name that Ruby code computes", name, call.method))
		case call.declaresGem():
			g.gems = append(g.gems, gemDeclaration{call, name})
		default:
			included, err := besideGemfile(name, call.values[0])
			g.fail(err)
			if err == nil {
				g.include(files, included, call.conditional)
			}
		}
	}
}

func (g *gemfile) includeGemspec(files *source.Files, name string, call rubyCall) {
	dir, err := besideGemfile(name, call.options["path"])
	if err != nil {
		g.fail(err)
		return
	}
	entries, err := files.List(dir)
	g.fail(err)
	var gemspecs []string
	for _, entry := range entries {
		gem, isGemspec := strings.CutSuffix(entry, ".gemspec")
		if isGemspec && cmp.Or(call.options["name"], gem) == gem {
			gemspecs = append(gemspecs, path.Join(dir, entry))
		}
	}
	if len(gemspecs) != 1 || call.computed {
		g.fail(fmt.Errorf("it cannot be told which gemspec %s means", name))
		return
	}
	g.include(files, gemspecs[0], call.conditional)
}

// besideGemfile resolves a path that a Gemfile gives.
func besideGemfile(name, relative string) (string, error) {
	joined := path.Join(path.Dir(name), relative)
	if relative == rubyComputed || path.IsAbs(relative) || !fs.ValidPath(joined) {
		return "", fmt.Errorf("%s includes a path that is computed or outside the project", name)
	}
	return joined, nil
}

// gemSource is where a gem comes from, as a Gemfile asks or a lock file records.
type gemSource struct {
	// Kind is the section of the lock file: GEM, GIT or PATH.
	Kind   string
	Remote string
	// Revision is the branch, tag or commit that is asked for.
	Revision string
}

func (c rubyCall) gemSource() gemSource {
	revision := cmp.Or(c.options["ref"], c.options["branch"], c.options["tag"])
	for _, kind := range []string{"path", "git", "github", "gitlab", "bitbucket", "gist"} {
		remote, found := c.options[kind]
		if c.method == kind {
			found = true
			remote = cmp.Or(cmp.Or(c.values...), rubyComputed)
		}
		switch {
		case found && kind == "path":
			return gemSource{Kind: "PATH", Remote: remote}
		case found:
			return gemSource{Kind: "GIT", Remote: remote, Revision: revision}
		}
	}
	if c.source != nil {
		return c.source.gemSource()
	}
	return gemSource{Kind: "GEM"}
}

// isLockedAs reports whether a lock file records the source that is asked for.
func (s gemSource) isLockedAs(locked gemSource) bool {
	if s.Kind == "GEM" {
		// A gem of the same repository is found without being given a path.
		return locked.Kind == "GEM" || locked.Kind == "PATH"
	}
	remote := strings.TrimSuffix(path.Clean(locked.Remote), ".git")
	sameRemote := strings.HasSuffix(remote, strings.TrimSuffix(path.Clean(s.Remote), ".git"))
	return s.Kind == locked.Kind && s.Revision == locked.Revision && sameRemote
}
