package cite

import (
	"strings"

	"kedge/internal/lazy"
	"kedge/vault"
	"kedge/vault/internal/source"
)

// Literal is the kind of a citation of a string, such as a branch's name, that a
// constant holds. Its Value is that constant's name, which the text need not give.
const Literal = "literal"

var constantBefore = lazy.Regexp(`(\w+)(?:\s*:\s*[\w&' ]+?)?\s*:?=\s*["'\x60]$`)

func findLiteral(s *subject, m mention) (vault.Citation, bool) {
	if s.neededFor(m) == absent || isIdentifier(m.text) || isFlag(m.text) {
		return vault.Citation{}, false
	}
	for file := range s.locate(m.text) {
		content, _ := codeOf(s.files, file)
		for start := range occurrences(content, m.text) {
			before, after := around(content, start, len(m.text))
			match := constantBefore().FindStringSubmatch(before)
			if match == nil || !strings.HasPrefix(after, before[len(before)-1:]) || classOf(file) != inSource {
				continue
			}
			// A script's variable is less likely than a program's constant to be where the string comes from.
			if constant := match[1]; isCompound(constant) && !hasBareStrings(file) && len(definitionsIn(file, content, constant)) == 1 {
				return vault.Citation{Name: m.text, Value: vault.Loose(constant), File: file}, true
			}
		}
	}
	return vault.Citation{}, false
}

// asValue is a literal's citation as that of its constant.
func asValue(c vault.Citation) vault.Citation {
	return vault.Citation{Name: string(c.Value), Value: vault.Loose(c.Name), File: c.File}
}

func literalInPlace(files *source.Files, c vault.Citation) State {
	// A constant that is put together from parts may come to the same.
	if state := valueInPlace(files, asValue(c)); state.Standing == Changed && !strings.Contains(c.Name, state.Now) {
		return state
	}
	return nameInPlace(files, c)
}

func searchLiteral(t *Tree, c vault.Citation) State {
	if state := searchValue(t, asValue(c)); state.Standing == Moved || state.Standing == Changed && !strings.Contains(c.Name, state.Now) {
		return state
	}
	return searchName(t, c)
}
