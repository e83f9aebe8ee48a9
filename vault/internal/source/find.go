package source

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/internal/git"
)

// Unwatched stands among the tracked paths for folders that were too many to
// list. A new file in one of those changes no tracked path.
const Unwatched = "*"

// maxWatched is how many folders a search of the whole project is tracked by.
const maxWatched = 200

// What is in these folders is not the project's own, unless a check names it.
var foreign = []string{
	"vendor", "third_party", "testdata", "fixtures", "__fixtures__", "example", "examples", "target", "dist", "site-packages",
}

// Find lists the project's own files whose paths end in one of the globs, nearest
// to the root first. It leaves out hidden folders, vendored code, examples and
// fixtures. within, if not empty, is the file, folder or glob to look in, and
// may itself be any of those. With an error the list may be incomplete.
func (f *Files) Find(within string, globs []string) ([]string, error) {
	return Memo(f, "find "+strings.Join(globs, " "), within, func() ([]string, error) {
		places, problem := f.Match(cmp.Or(within, "."))
		var found []string
		for _, place := range places {
			names := []string{place}
			if f.IsFolder(place) {
				var err error
				names, err = f.below(place, globs)
				problem = cmp.Or(problem, err)
			}
			for _, name := range names {
				if ecosystem.Matches(globs, name) && isOwn(strings.TrimPrefix(name, place+"/"), name == place) && !Missing(f.Stat(name)) {
					found = append(found, name)
				}
			}
		}
		slices.SortFunc(found, byDepth)
		return slices.Compact(found), problem
	})
}

func byDepth(a, b string) int {
	return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
}

// isOwn reports whether a file is named, or is reached through the project's own folders.
func isOwn(file string, named bool) bool {
	return named || path.Dir(file) == "." || !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isForeign)
}

func isForeign(folder string) bool {
	return folder[0] == '.' || slices.Contains(foreign, folder) || slices.Contains(notSource, folder)
}

// below lists files below a folder, among which are all that end in one of the globs.
func (f *Files) below(dir string, globs []string) (names []string, err error) {
	switch tree := f.tree.(type) {
	case *commit:
		var anywhere []string
		for _, glob := range globs {
			anywhere = append(anywhere, "**/"+glob)
		}
		return tree.paths(dir, anywhere)
	case *worktree:
		if dir != "." || tree.checkout.Common == "" {
			break
		}
		names, err := await(f, "present", "", func() ([]string, error) { return tree.checkout.Present(f.ctx) })
		if err == nil {
			f.watch(names, globs)
		}
		if !errors.Is(err, git.ErrUnusable) {
			return names, err
		}
	}
	err = f.Walk(dir, func(name string, _ int) bool {
		names = append(names, name)
		return !isForeign(path.Base(name))
	})
	if errors.Is(err, errIgnores) {
		// The usual folders of build output are left out by name.
		err = nil
	}
	return names, err
}

// watch tracks the folders in which a new match is likely to appear: those that
// lead to a match, and those nearest to the root.
func (f *Files) watch(files, globs []string) {
	f.touch(".gitignore")
	folders := slices.SortedFunc(maps.Keys(listingOf(files)), byDepth)
	if len(folders) > maxWatched {
		folders = append(folders[:maxWatched], Unwatched)
	}
	f.touch(folders...)
	for _, name := range files {
		if ecosystem.Matches(globs, name) {
			f.touch(path.Dir(name), path.Dir(path.Dir(name)))
		}
	}
}
