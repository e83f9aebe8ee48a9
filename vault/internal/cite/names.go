package cite

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"kedge/internal/lazy"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/internal/source"
)

// maxRead is how many files are read to find where a name is declared.
const maxRead = 60

// evidence says how surely a place in the code makes a name the project's own.
type evidence int

const (
	absent evidence = iota
	// used may be a name of a library or a tool, whose advice outlives its use here.
	used
	// assigned is a constant, a field, a key, a variable of the environment or a whole string.
	assigned
	// declared is a function or a type.
	declared
)

// occurrences yields the offsets at which a name stands whole.
func occurrences(content, name string) iter.Seq[int] {
	// A hyphen continues a name that has one: --force is not in --force-all.
	continues := func(b byte) bool { return isWordByte(b) || b == '-' && strings.Contains(name, "-") }
	return func(yield func(int) bool) {
		for from := 0; name != ""; {
			at := strings.Index(content[from:], name)
			if at < 0 {
				return
			}
			start := from + at
			from = start + len(name)
			open := start == 0 || !continues(name[0]) || !continues(content[start-1])
			closed := from == len(content) || !continues(name[len(name)-1]) || !continues(content[from])
			if open && closed && !yield(start) {
				return
			}
		}
	}
}

// around returns what stands before and after a name on its line, up to a limit.
func around(content string, start, length int) (before, after string) {
	before = content[max(0, start-160):start]
	after, _, _ = strings.Cut(content[start+length:min(len(content), start+length+160)], "\n")
	return before[strings.LastIndexByte(before, '\n')+1:], after
}

var (
	declaration = lazy.Regexp(`(?i)\b(func|def|defp|defmodule|defmacro|fn|fun|function\*?|sub|class|struct|interface|type|enum|trait|protocol|` +
		`module|object|record|message|service|table|define|macro_rules!)\s+(\([^)]*\)\s*|self\.|if not exists )?$`)
	// modifiers are the words and types that may open a line that declares something.
	modifiers   = lazy.Regexp(`^[\s"'@$:-]*([\w.<>\[\],?*&:()]+\s+)*[*&$]*(self\.|this\.)?$`)
	statement   = lazy.Regexp(`\b(return|await|new|throw|raise|else|yield|go|defer|if|case|not|and|or|in|import|from|use|assert|with|echo)\s`)
	assignment  = lazy.Regexp(`^["'?!]?\s*(:=|\?=|=[^=]|=$|:([^:]|$))|^\s+[\w.*\[\]]+\s*(=[^=]|\x60|$)|^\s*\{\s*get\b`)
	environment = lazy.Regexp(`(?i)(\$\{?|env\.|secrets\.|vars\.)$`)
	flagLine    = lazy.Regexp(`(?i)flag|option|argument|\barg|switch|param`)
)

func evidenceAt(content string, start int, name string) evidence {
	before, after := around(content, start, len(name))
	opens := modifiers().MatchString(before) && !statement().MatchString(before)
	typed := strings.TrimSpace(before) != "" && !strings.ContainsAny(before, "(:")
	signature := strings.HasPrefix(after, "(") && !text.ContainsAny(after, "=>", "function", "func(") &&
		(typed || strings.HasSuffix(strings.TrimSpace(after), "{"))
	whole := before != "" && after != "" && before[len(before)-1] == after[0] && strings.Contains("\"'`", after[:1])
	switch {
	case declaration().MatchString(before), opens && signature, opens && strings.Contains(before, "export "):
		return declared
	case opens && (assignment().MatchString(after) || typed && after == ";"), whole, environment().MatchString(before):
		return assigned
	}
	return used
}

func evidenceIn(files *source.Files, file, name string) (best evidence) {
	content, _ := codeOf(files, file)
	for _, spelling := range spellings(name) {
		for start := range occurrences(content, spelling) {
			if isFlag(name) {
				best = max(best, flagEvidence(content, start, spelling))
			} else {
				best = max(best, evidenceAt(content, start, spelling))
			}
		}
	}
	return best
}

func isFlag(name string) bool { return strings.HasPrefix(name, "--") && len(name) > 3 }

// flagEvidence tells a flag that the project defines from one that it passes to a tool.
func flagEvidence(content string, start int, spelling string) evidence {
	before, after := around(content, start, len(spelling))
	if flagLine().MatchString(before) || spelling[0] == '-' && strings.TrimSpace(before) == "" && text.HasAnyPrefix(after, ")", "|") {
		return assigned
	}
	return used
}

// spellings lists how code may write a name. A flag is often defined without its dashes.
func spellings(name string) []string {
	if !isFlag(name) {
		return []string{name}
	}
	return []string{name, `"` + name[2:] + `"`, `'` + name[2:] + `'`}
}

var literalName = lazy.Regexp(`^[./]?[\w-]+([./:-][\w-]+)+$|^/[\w-]{3,}$`)

// neededFor says what evidence makes a mention a citation outside the files that
// its passage is about. It is absent for one that cannot be a name.
func (s *subject) neededFor(m mention) evidence {
	switch {
	case len(m.text) < 4 || m.example:
		return absent
	case isFlag(m.text):
		return assigned
	case isCompound(m.text) && s.Fenced && strings.ToUpper(m.text) != m.text:
		// An example's own variables may be called as the project's are.
		return declared
	case isCompound(m.text):
		return assigned
	case s.Fenced:
		return absent
	case isIdentifier(m.text) && (m.called || m.quoted && unicode.IsUpper(rune(m.text[0]))):
		if strings.ToUpper(m.text) == m.text {
			return assigned
		}
		return declared
	case literalName().MatchString(strings.TrimSuffix(m.text, "/")) && (m.quoted || text.HasAnyPrefix(m.text, "/", ".")):
		return assigned
	}
	return absent
}

// locate yields the files that may have a name: those that the passage is about, and then any.
func (s *subject) locate(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, file := range s.about {
			if !yield(file) {
				return
			}
		}
		read := 0
		for file, class := range s.candidates(name) {
			read++
			if read > maxRead || class <= inTests && !yield(file) {
				return
			}
		}
	}
}

func findName(s *subject, m mention) (vault.Citation, bool) {
	needed := s.neededFor(m)
	if needed == absent {
		return vault.Citation{}, false
	}
	c := vault.Citation{Name: strings.TrimSuffix(m.text, "/")}
	best := absent
	for file := range s.locate(c.Name) {
		found := evidenceIn(s.files, file, c.Name)
		if found >= needed && slices.Contains(s.about, file) {
			c.File = file
			return c, true
		}
		// A test's strings may be anything, but for the variables that it reads.
		if classOf(file) == inTests && found < declared && strings.ToUpper(c.Name) != c.Name && !isFlag(c.Name) {
			continue
		}
		if found > best && (best < needed || classOf(file) == inSource) {
			best = found
			c.File = file
		}
		if best == declared {
			break
		}
	}
	return c, best >= needed
}

func nameInPlace(files *source.Files, c vault.Citation) State {
	content, err := codeOf(files, c.File)
	if err != nil {
		return unread(err)
	}
	for _, spelling := range spellings(c.Name) {
		for range occurrences(content, spelling) {
			return State{Standing: Stands}
		}
	}
	return State{Standing: Missing}
}

func searchName(t *Tree, c vault.Citation) State {
	state := t.goneUnlessTraced(c)
	best := absent
	read := 0
	for file, class := range t.candidates(c.Name) {
		found := evidenceIn(t.files, file, c.Name)
		switch {
		case found == absent:
		case class == inGenerated:
			if best == absent {
				state = unknown(fmt.Errorf("%s is now only in %s, which is generated or very large", c.Name, file))
			}
		case class == inTests && classOf(c.File) == inSource && found < declared && !definedIn(t.files, file, c.Name):
			// A test may well say that the old name is refused.
		case found > best:
			best = found
			state = movedTo(file)
		}
		read++
		if best == declared || best > absent && read > maxRead/4 {
			break
		}
	}
	if state.Standing == Gone {
		return t.goneUnlessUnread(c, state)
	}
	return state
}

// goneUnlessTraced allows for a name that is still there in another form: as a
// file's, as a field that a flag is derived from, or put together from parts.
func (t *Tree) goneUnlessTraced(c vault.Citation) State {
	if files := t.ending(c.Name); len(files) > 0 {
		return movedTo(files[0])
	}
	for _, form := range otherForms(c.Name) {
		for file, class := range t.candidates(form) {
			content, _ := codeOf(t.files, file)
			for range occurrences(content, form) {
				if class == inSource {
					return State{}
				}
			}
		}
	}
	return gone("`%s` is no longer in the code; it was in %s", c.Name, c.File)
}

func otherForms(name string) []string {
	last := path.Base(name)
	switch {
	case isFlag(name):
		words := strings.Split(name[2:], "-")
		pascal := ""
		for _, w := range words {
			pascal += strings.ToUpper(w[:min(1, len(w))]) + w[min(1, len(w)):]
		}
		return []string{strings.Join(words, "_") + ":", " " + pascal + " "}
	case strings.HasPrefix(name, "/"):
		return []string{"/" + last + `"`, "/" + last + `'`, "/" + last + "`", `("` + last + `"`, `('` + last + `'`}
	case strings.Contains(name, "/"):
		return []string{`"/` + last + `"`, `, "` + last + `")`, `/ "` + last + `"`, `}/` + last, `, '` + last + `')`}
	case isCompound(name) && strings.ToUpper(name) == name:
		// A setting may take its variable's name from a field, with or without a prefix.
		_, rest, _ := strings.Cut(strings.ToLower(name), "_")
		if strings.Contains(rest, "_") {
			return []string{strings.ToLower(name) + ":", rest + ":"}
		}
		return []string{strings.ToLower(name) + ":"}
	case isCompound(name) && unicode.IsUpper(rune(name[0])):
		// A product's name looks like a type's, and is also written in lower case.
		return []string{strings.ToLower(name)}
	}
	return nil
}
