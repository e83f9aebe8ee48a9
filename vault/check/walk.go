package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/vault"
)

// maxVisited bounds the folders that one glob may enter.
const maxVisited = 20_000

// notSource names the folders that are passed over even where git does not
// ignore them. In .kedge a shared check would find its own words.
var notSource = []string{".git", ".kedge", "node_modules", ".venv", "venv", "__pycache__"}

// match returns the paths that a path or a glob stands for.
func (r *reader) match(pattern string) ([]string, error) {
	// A name such as app/[id]/page.tsx is a file before it is a glob.
	r.touch(pattern)
	if err := r.stat(pattern); err == nil {
		return []string{pattern}, nil
	} else if !vault.IsGlob(pattern) {
		return nil, unlessMissing(err)
	}
	base, rest := doublestar.SplitPattern(pattern)
	var found []string
	err := r.walk(base, func(name string, depth int) (enter bool) {
		if doublestar.MatchUnvalidated(pattern, name) {
			found = append(found, name)
		}
		return strings.Contains(rest, "**") || depth < strings.Count(rest, "/")
	})
	return found, err
}

func unlessMissing(err error) error {
	if missing(err) {
		return nil
	}
	return err
}

// walk shows visit everything below base, entering the folders that it asks for
// if they hold the project's own source: no build output, and no other checkout.
func (r *reader) walk(base string, visit func(name string, depth int) (enter bool)) error {
	type folder struct {
		name  string
		depth int
	}
	folders := []folder{{base, 0}}
	for i := 0; i < len(folders); i++ {
		if r.ctx.Err() != nil {
			return errNoTime
		} else if i > maxVisited {
			return fmt.Errorf("more than %d folders would have to be searched", maxVisited)
		}
		dir := folders[i]
		r.touch(dir.name)
		entries, err := remember(r.listings, dir.name, r.tree.list)
		if unlessMissing(err) != nil && i == 0 {
			return err
		} else if i > 0 && (slices.Contains(entries, ".git") || slices.Contains(entries, ".git/")) {
			continue
		}
		for _, entry := range entries {
			if name := path.Join(dir.name, entry); visit(name, dir.depth) && strings.HasSuffix(entry, "/") && r.isSource(name) {
				folders = append(folders, folder{name, dir.depth + 1})
			}
		}
	}
	return nil
}

func (r *reader) isSource(folder string) bool {
	if slices.Contains(notSource, path.Base(folder)) {
		return false
	}
	r.touch(path.Join(path.Dir(folder), ".gitignore"))
	return !slices.Contains(r.ignored(), folder+"/")
}
