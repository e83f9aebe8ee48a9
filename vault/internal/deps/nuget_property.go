package deps

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/vault/internal/source"
)

const (
	// msbuildRoot stands for the project's folder in absolute paths, so that a path
	// that climbs out of it can be noticed.
	msbuildRoot = "/(root)"
	// A value with more alternatives or more bytes than these counts as unknown.
	maxAlternatives = 16
	maxValueLength  = 4096
	msbuildUnknown  = "$(...)"
)

// msbuildValue has each text that a value may be. What is not known, such as a
// property that the SDK or the command line sets, stays in it as "$(Name)".
type msbuildValue []string

func isExpanded(text string) bool {
	return !strings.Contains(text, "$(") && !strings.Contains(text, "@(") && !strings.Contains(text, "%(")
}

// only returns the text of a value that is known and has no alternatives.
func (v msbuildValue) only() (text string, known bool) {
	if len(v) != 1 || !isExpanded(v[0]) {
		return "", false
	}
	return v[0], true
}

// assign is the value after an assignment that happens, or may.
func (v msbuildValue) assign(next msbuildValue, happens truth) msbuildValue {
	switch happens {
	case never:
		return v
	case always:
		return next
	}
	both := slices.Concat(v, next)
	slices.Sort(both)
	both = slices.Compact(both)
	if len(both) > maxAlternatives {
		return msbuildValue{msbuildUnknown}
	}
	return both
}

// property is the value of a property as a file sees it.
func (p *msbuildProject) property(name, file string) msbuildValue {
	switch strings.ToLower(name) {
	case "msbuildthisfiledirectory":
		return msbuildValue{path.Join(msbuildRoot, path.Dir(file)) + "/"}
	case "msbuildthisfile":
		return msbuildValue{path.Base(file)}
	}
	if value := p.properties[strings.ToLower(name)]; value != nil {
		return value
	}
	return msbuildValue{"$(" + name + ")"}
}

// expand replaces the properties in a text. A property is expanded when it is
// assigned, so properties that name each other cannot make it loop.
func (p *msbuildProject) expand(text, file string) msbuildValue {
	if len(text) > maxValueLength {
		return msbuildValue{msbuildUnknown}
	}
	start := strings.Index(text, "$(")
	if start < 0 {
		return msbuildValue{text}
	}
	end := closingParenthesis(text, start+1)
	if end < 0 {
		return msbuildValue{text}
	}
	var value msbuildValue
	rests := p.expand(text[end+1:], file)
	for _, middle := range p.expression(text[start+2:end], file) {
		for _, rest := range rests {
			value = append(value, text[:start]+middle+rest)
		}
	}
	tooLong := slices.ContainsFunc(value, func(text string) bool { return len(text) > maxValueLength })
	if tooLong || len(value) > maxAlternatives {
		return msbuildValue{msbuildUnknown}
	}
	return value
}

func closingParenthesis(text string, opening int) int {
	depth := 0
	for i := opening; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

var msbuildFunctionPattern = lazy.Regexp(`(?s)^(?:(\[[\w.]+\])::|([\w-]+)\.)(\w+)\((.*)\)$`)

// expression evaluates what is between "$(" and ")".
func (p *msbuildProject) expression(text, file string) msbuildValue {
	match := msbuildFunctionPattern().FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return p.property(text, file)
	}
	unknown := msbuildValue{"$(" + text + ")"}
	spelled := splitMSBuild(match[4], ",")
	if match[2] != "" {
		spelled = slices.Insert(spelled, 0, "$("+match[2]+")")
	}
	var arguments []string
	for _, argument := range spelled {
		value, known := p.operand(argument, file).only()
		if !known {
			return unknown
		}
		arguments = append(arguments, value)
	}
	result, known := p.function(strings.ToLower(match[1]+match[3]), arguments, file)
	if !known {
		return unknown
	}
	return msbuildValue{result}
}

// operand expands a text that may be in quotes.
func (p *msbuildProject) operand(text, file string) msbuildValue {
	text = strings.TrimSpace(text)
	if len(text) > 1 && strings.Contains("'`\"", text[:1]) && text[0] == text[len(text)-1] {
		text = text[1 : len(text)-1]
	}
	// Quotes that are left mean an operator that is not read, such as >=.
	if isExpanded(text) && strings.ContainsAny(text, "'`\"") {
		return msbuildValue{msbuildUnknown}
	}
	return p.expand(text, file)
}

// function knows the property functions that find imports and that test names.
func (p *msbuildProject) function(name string, arguments []string, file string) (result string, known bool) {
	tests := map[string]func(text, part string) bool{
		"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix,
	}
	switch {
	case tests[name] != nil && len(arguments) == 2:
		if tests[name](arguments[0], arguments[1]) {
			return "True", true
		}
		return "False", true
	case name == "[msbuild]getpathoffileabove":
		arguments = append(arguments, path.Join(msbuildRoot, path.Dir(file)))
		return p.fileAbove(arguments[1], arguments[0])
	case name == "[msbuild]getdirectorynameoffileabove" && len(arguments) == 2:
		found, known := p.fileAbove(arguments[0], arguments[1])
		return strings.TrimSuffix(found, "/"+arguments[1]), known
	}
	return "", false
}

// fileAbove is the absolute path of the nearest file of a name, at or above a folder.
func (p *msbuildProject) fileAbove(folder, name string) (found string, known bool) {
	start, inside := msbuildPath(folder, p.name)
	if !inside {
		return "", false
	}
	for dir := range ancestors(path.Join(start, "file")) {
		candidate, inside := msbuildPath(name, path.Join(dir, "file"))
		if !inside {
			return "", false
		}
		err := p.files.Stat(candidate)
		if !source.Missing(err) {
			return path.Join(msbuildRoot, candidate), true
		}
	}
	return "", true
}

// msbuildPath turns a path that a file gives into one from the project's root.
func msbuildPath(spelled, file string) (name string, inside bool) {
	spelled = strings.ReplaceAll(spelled, `\`, "/")
	if !path.IsAbs(spelled) && !strings.Contains(spelled, ":") {
		spelled = path.Join(msbuildRoot, path.Dir(file), spelled)
	}
	name, inside = strings.CutPrefix(path.Clean(spelled)+"/", msbuildRoot+"/")
	return path.Clean(name), inside
}
