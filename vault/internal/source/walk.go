package source

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/internal/graph"
	"kedge/vault"
)

// maxVisited bounds the folders that one walk may enter.
const maxVisited = 20_000

// notSource names the folders that are passed over even where git does not
// ignore them. In .kedge a shared check would find its own words.
var notSource = []string{".git", ".kedge", "node_modules", ".venv", "venv", "__pycache__"}

// Match returns the paths that a path or a glob stands for.
func (f *Files) Match(pattern string) ([]string, error) {
	// A name such as app/[id]/page.tsx is a file before it is a glob.
	err := f.Stat(pattern)
	if err == nil {
		return []string{pattern}, nil
	}
	if !vault.IsGlob(pattern) {
		return nil, unlessMissing(err)
	}
	return Memo(f, "match", pattern, func() (found []string, err error) {
		base, rest := doublestar.SplitPattern(pattern)
		if commit, isCommit := f.tree.(*commit); isCommit {
			return commit.match(base, rest)
		}
		err = f.Walk(base, func(name string, depth int) (enter bool) {
			if doublestar.MatchUnvalidated(pattern, name) {
				found = append(found, name)
			}
			return strings.Contains(rest, "**") || depth < strings.Count(rest, "/")
		})
		return found, err
	})
}

func unlessMissing(err error) error {
	if Missing(err) {
		return nil
	}
	return err
}

// Walk shows visit everything below base, entering the folders that it asks for
// if they hold the project's own source: no build output, and no other checkout.
// An error means that it may have missed something, or entered build output.
func (f *Files) Walk(base string, visit func(name string, depth int) (enter bool)) (problem error) {
	var below []string
	visited := 0
	for dir := range graph.Walk(func(string) []string { return below }, base) {
		if f.Late() {
			return ErrNoTime
		}
		if visited > maxVisited {
			return fmt.Errorf("more than %d folders would have to be searched", maxVisited)
		}
		visited++
		below = nil
		entries, err := f.List(dir.Node)
		otherCheckout := slices.Contains(entries, ".git") || slices.Contains(entries, ".git/") || errors.Is(err, errNoSubmodule)
		if dir.Depth > 0 && otherCheckout {
			continue
		}
		problem = cmp.Or(problem, unlessMissing(err))
		for _, entry := range entries {
			name := path.Join(dir.Node, entry)
			enter := visit(name, dir.Depth)
			if !enter || !strings.HasSuffix(entry, "/") || slices.Contains(notSource, path.Base(name)) {
				continue
			}
			ignored, err := f.ignored()
			problem = cmp.Or(problem, err)
			f.touch(path.Join(dir.Node, ".gitignore"))
			if !ignored[name+"/"] {
				below = append(below, name)
			}
		}
	}
	return problem
}

// errIgnores is the only kind of error after which a walk has missed nothing.
var errIgnores = errors.New("what git ignores is not known")

func (f *Files) ignored() (map[string]bool, error) {
	return await(f, "ignored", "", func() (map[string]bool, error) {
		folders, err := f.tree.Ignored(f.ctx)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errIgnores, err)
		}
		ignored := map[string]bool{}
		for _, folder := range folders {
			ignored[folder] = true
		}
		return ignored, nil
	})
}
