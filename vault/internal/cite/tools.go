package cite

import (
	"maps"
	"path"
	"slices"

	"kedge/vault"
)

// managers lists, for each language, its package managers by their lock files.
var managers = []map[string]string{
	{"package-lock.json": "npm", "yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "bun.lock": "bun", "bun.lockb": "bun"},
	{"poetry.lock": "poetry", "uv.lock": "uv", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"},
}

// locksOf returns a package manager's lock files, and those of its rivals.
func (t *Tree) locksOf(program string) (own, rivals []string, names map[string]string) {
	at := slices.IndexFunc(managers, func(m map[string]string) bool { return slices.Contains(slices.Collect(maps.Values(m)), program) })
	if at < 0 {
		return nil, nil, nil
	}
	names = managers[at]
	for _, lock := range t.matching(slices.Sorted(maps.Keys(names))...) {
		if names[path.Base(lock)] == program {
			own = append(own, lock)
		} else {
			rivals = append(rivals, lock)
		}
	}
	return own, rivals, names
}

// findTool cites the package manager that a text says to install with, by its lock file.
func findTool(s *subject, m mention) (vault.Citation, bool) {
	if len(m.next) == 0 || !among(m.next[0], "install i ci add sync lock") || slices.Contains(m.next, "-g") || slices.Contains(m.next, "--global") {
		return vault.Citation{}, false
	}
	own, _, _ := s.locksOf(m.text)
	if len(own) == 0 {
		return vault.Citation{}, false
	}
	return vault.Citation{Name: m.text, File: own[0]}, true
}

func searchTool(t *Tree, c vault.Citation) State {
	own, rivals, names := t.locksOf(c.Name)
	switch {
	case len(own) > 0:
		return movedTo(own[0])
	case len(rivals) > 0:
		return gone("%s is gone, and %s is %s's", c.File, rivals[0], names[path.Base(rivals[0])])
	}
	return State{}
}
