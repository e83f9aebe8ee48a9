package source

import (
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
	base, rest := doublestar.SplitPattern(pattern)
	var found []string
	err = f.Walk(base, func(name string, depth int) (enter bool) {
		if doublestar.MatchUnvalidated(pattern, name) {
			found = append(found, name)
		}
		return strings.Contains(rest, "**") || depth < strings.Count(rest, "/")
	})
	return found, err
}

func unlessMissing(err error) error {
	if Missing(err) {
		return nil
	}
	return err
}

// Walk shows visit everything below base, entering the folders that it asks for
// if they hold the project's own source: no build output, and no other checkout.
func (f *Files) Walk(base string, visit func(name string, depth int) (enter bool)) error {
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
		if dir.Depth == 0 && unlessMissing(err) != nil {
			return err
		}
		if dir.Depth > 0 && (slices.Contains(entries, ".git") || slices.Contains(entries, ".git/")) {
			continue
		}
		for _, entry := range entries {
			name := path.Join(dir.Node, entry)
			enter := visit(name, dir.Depth)
			if enter && strings.HasSuffix(entry, "/") && f.isSource(name) {
				below = append(below, name)
			}
		}
	}
	return nil
}

func (f *Files) isSource(folder string) bool {
	if slices.Contains(notSource, path.Base(folder)) {
		return false
	}
	f.touch(path.Join(path.Dir(folder), ".gitignore"))
	ignored, _ := Memo(f, "ignored", "", func() ([]string, error) { return f.tree.Ignored(f.ctx), nil })
	return !slices.Contains(ignored, folder+"/")
}
