package source

import (
	"path"
	"slices"
)

// listing has the entries of each folder, as Tree.List gives them.
type listing map[string][]string

func listingOf(files []string) listing {
	folders := listing{}
	for _, name := range files {
		entry := path.Base(name)
		for {
			dir := path.Dir(name)
			known := folders[dir] != nil
			folders[dir] = append(folders[dir], entry)
			if known || dir == "." {
				break
			}
			name = dir
			entry = path.Base(dir) + "/"
		}
	}
	return folders
}

func (l listing) has(name string) bool {
	return l[name] != nil || slices.Contains(l[path.Dir(name)], path.Base(name))
}
