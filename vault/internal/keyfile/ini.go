package keyfile

import (
	"strings"

	"kedge/internal/lazy"
)

// iniDialect is one way of reading INI. The programs that read it differ in what
// continues a value, and a library that picks one way misreads the files of the rest.
type iniDialect struct {
	// separators may stand between a name and its value.
	separators string
	// indentContinues is true if a line that is indented further belongs to the value
	// above. Otherwise a backslash at the end of a line continues it.
	indentContinues bool
	// python is true if such a line is never a key, and a # after a value may be part of it.
	python bool
}

var (
	pythonINI = iniDialect{separators: "=:", indentContinues: true, python: true}
	gitINI    = iniDialect{separators: "="}
	anyINI    = iniDialect{separators: "=:", indentContinues: true}

	pythonININames = []string{"setup.cfg", "tox.ini", "pytest.ini", "mypy.ini", ".flake8", "*pylintrc", ".coveragerc"}
	gitININames    = []string{
		"*.gitconfig", "gitconfig", ".gitmodules", ".lfsconfig", ".editorconfig", "*.cnf", "postgresql.conf",
		"*.service", "*.socket", "*.timer",
	}

	iniHeader     = lazy.Regexp(`^\[(.+?)\]\s*(?:[#;].*)?$`)
	iniSubsection = lazy.Regexp(`^(\S+)\s+"(.*)"$`)
	iniQuoted     = lazy.Regexp(`^("[^"]*"|'[^']*')`)
	// A value may start with #, as a colour does.
	iniComment = lazy.Regexp(`[ \t]+[#;].*|^[#;] .*`)
)

func (d iniDialect) parse(content string) ([]any, error) {
	document := map[string]any{}
	current := document
	for _, entry := range d.entries(content) {
		header := iniHeader().FindStringSubmatch(entry[0])
		if header == nil {
			d.set(current, entry)
			continue
		}
		// Git calls [remote "origin"] remote.origin.
		name := iniSubsection().ReplaceAllString(strings.TrimSpace(header[1]), "$1.$2")
		current = section(document, name)
	}
	defaults, hasDefaults := document["DEFAULT"].(map[string]any)
	for name, node := range document {
		members, isSection := node.(map[string]any)
		if hasDefaults && isSection && name != "DEFAULT" {
			members[otherNames] = defaults
		}
	}
	return []any{document}, nil
}

// entries groups the lines that belong together, without comment lines or indentation.
func (d iniDialect) entries(content string) (entries [][]string) {
	// open is true while the last entry is a key whose value may go on.
	open := false
	keyIndent := 0
	for line := range strings.SplitSeq(content, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == ';' {
			open = open && (d.indentContinues || line != "")
			continue
		}
		if open && (!d.indentContinues || indent > keyIndent) {
			last := len(entries) - 1
			entries[last] = append(entries[last], line)
		} else {
			entries = append(entries, []string{line})
			keyIndent = indent
			open = !iniHeader().MatchString(line) && strings.ContainsAny(line, d.separators)
		}
		open = open && (d.indentContinues || strings.HasSuffix(line, `\`))
	}
	return entries
}

func (d iniDialect) set(members map[string]any, entry []string) {
	name, first, hasValue := d.cut(entry[0])
	if !hasValue {
		setBare(members, entry[0])
		return
	}
	written := strings.TrimSpace(first + "\n" + strings.Join(entry[1:], "\n"))
	if !d.indentContinues {
		written = strings.ReplaceAll(written, "\\\n", " ")
	}
	value := iniValue{written: written, short: withoutComment(written), certain: !d.python}
	if d.indentContinues && !d.python && first != "" {
		// What Python reads as more of this value, other programs read as keys.
		for _, line := range entry[1:] {
			if inner, innerValue, isKey := d.cut(line); isKey {
				add(members, inner, expression{likely: withoutComment(innerValue)})
				value.short = withoutComment(first)
				value.certain = false
			}
		}
	}
	if value.short == written {
		add(members, name, written)
	} else {
		add(members, name, value)
	}
}

func (d iniDialect) cut(line string) (name, value string, found bool) {
	at := strings.IndexAny(line, d.separators)
	if at <= 0 || strings.Contains(line[:at], " #") {
		return "", "", false
	}
	return strings.TrimSpace(line[:at]), strings.TrimSpace(line[at+1:]), true
}

// setBare reads a line with no value. One word is a switch; of anything else only the name is known.
func setBare(members map[string]any, line string) {
	words := strings.Fields(withoutComment(line))
	switch {
	case len(words) == 1:
		add(members, words[0], iniValue{short: "true", certain: true})
	case len(words) > 1:
		add(members, words[0], expression{})
	}
}

// withoutComment also drops the quotes around a value.
func withoutComment(written string) string {
	quoted := iniQuoted().FindString(written)
	rest := iniComment().ReplaceAllString(written[len(quoted):], "")
	if quoted != "" && strings.TrimSpace(rest) == "" {
		return quoted[1 : len(quoted)-1]
	}
	return strings.TrimSpace(quoted + rest)
}
