package cite

import (
	"strings"

	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/internal/source"
)

// findModule cites a file by its name alone, in any of the ways to join its words.
func findModule(s *subject, m mention) (vault.Citation, bool) {
	if s.Fenced || !isCompound(m.text) || !m.quoted && !strings.Contains(m.text, "_") {
		return vault.Citation{}, false
	}
	modules := s.modules(m.text)
	if len(modules) != 1 {
		return vault.Citation{}, false
	}
	return vault.Citation{Name: m.text, File: modules[0]}, true
}

func (t *Tree) modules(name string) (found []string) {
	t.list()
	for _, file := range t.byStem[text.Letters(name)] {
		if !source.Missing(t.files.Stat(file)) {
			found = append(found, file)
		}
	}
	return found
}

func searchModule(t *Tree, c vault.Citation) State {
	if modules := t.modules(c.Name); len(modules) > 0 {
		return movedTo(modules[0])
	}
	if state := searchName(t, c); state.Standing != Gone {
		return state
	}
	return gone("%s is gone, and `%s` is nowhere in the code", c.File, c.Name)
}
