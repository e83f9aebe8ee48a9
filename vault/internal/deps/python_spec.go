package deps

import (
	"strings"

	"kedge/internal/lazy"
)

var (
	pythonLinePattern   = lazy.Regexp(`^([A-Za-z0-9][-.\w]*)\s*(?:\[[^\]]*\])?\s*([(<>=!~@].*)?$`)
	pythonClausePattern = lazy.Regexp(`([<>=!~^]*)\s*([^\s,()<>=~^]+)`)
)

// pythonRequirement reads a PEP 508 line: name[extras] range; marker.
func pythonRequirement(line, file string) (d Dependency, ok bool) {
	line, _, conditional := strings.Cut(line, ";")
	match := pythonLinePattern().FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return d, false
	}
	d = Dependency{Name: match[1], File: file}
	if address, direct := strings.CutPrefix(match[2], "@"); direct {
		d.origin = strings.TrimSpace(address)
	} else {
		d = pythonRequest(match[1], match[2], file)
	}
	d.conditional = conditional
	return d, true
}

// pythonRequest reads a range of PEP 440, or of Poetry, which adds ^, ~ and ||.
func pythonRequest(name, asked, file string) Dependency {
	d := Dependency{Name: name, Asked: asked, File: file}
	choices := strings.FieldsFunc(asked, func(r rune) bool { return r == '|' })
	var alternatives []string
	for _, choice := range choices {
		var clauses []string
		for _, match := range pythonClausePattern().FindAllStringSubmatch(choice, -1) {
			operator, version := match[1], match[2]
			_, whole := splitVersion(version)
			if whole && strings.Trim(operator, "=") == "" && len(choices) == 1 {
				d.Version = version
				return d
			}
			if version != "*" {
				clauses = append(clauses, operator+pythonBound(operator, version))
			}
		}
		if len(clauses) == 0 {
			return d
		}
		alternatives = append(alternatives, strings.Join(clauses, ", "))
	}
	d.Range = strings.Join(alternatives, " || ")
	return d
}

// pythonBound fills in a short version where it matters: to Python 1.4 is 1.4.0,
// and in a Range it is all of 1.4.x.
func pythonBound(operator, version string) string {
	short := strings.Trim(version, "0123456789.") == "" && strings.Count(version, ".") < 2
	if !short || operator == ">=" || operator == "<" || strings.ContainsAny(operator, "~^") {
		return version
	}
	return version + strings.Repeat(".0", 2-strings.Count(version, "."))
}
