package cite

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// definition is a place where code gives a name a value.
type definition struct {
	line       int
	expression string
	literals   []literal
}

var (
	// assigns matches from the end of a name to the start of its value, past any type.
	assigns = lazy.Regexp(`^["'\]]?\s*(?::\s*[\w.\[\]<>|&' ]+?\s*=|(?:[\w.\[\]]+|\{[\w\s;]+\})\s*=|:=|\?=|=>|=|:-?)(\s*)`)
	// defaults matches where a value stands in for a variable that is not set.
	defaults = lazy.Regexp(`^["']\s*,\s*|^["']?[)\]]*\s*(?:\?\?|\|\||or\b)\s*`)
	spaced   = lazy.Regexp(`(?:#\s*define|^\s*ENV|^\s*ARG)\s+$`)
	// computed matches arithmetic on a name, whose value kedge does not know.
	computed = lazy.Regexp(`[\pL_][\w.]*\s*[*+/]|[*+/-]\s*[\pL_]`)
	timeUnit = lazy.Regexp(`(?i)second|minute|hour|milli|micro|days?\b|[kmg]i?b\b`)
)

// Settings files and scripts write strings without quotes.
func hasBareStrings(file string) bool {
	return keyfile.Reads(file) || among(path.Ext(file), ".sh .bash .mk") || strings.HasSuffix(file, "file")
}

func definitionsIn(file, content, name string) (all []definition) {
	for start := range occurrences(content, name) {
		before, _ := around(content, start, len(name))
		rest := content[start+len(name) : min(len(content), start+len(name)+240)]
		lead := assigns().FindString(rest)
		switch {
		case lead != "" && !text.HasAnyPrefix(rest[len(lead):], "=", ":"):
			if strings.Contains(lead, "\n") && !strings.Contains(lead, "=") {
				// What is indented below a key is no value of its own.
				continue
			}
		case defaults().MatchString(rest):
			lead = defaults().FindString(rest)
		case strings.HasPrefix(rest, " ") && (isFlag(name) || spaced().MatchString(before)):
			lead = " "
		default:
			continue
		}
		expression := expressionAt(rest[len(lead):])
		if isFlag(name) {
			expression, _, _ = strings.Cut(expression, " ")
		}
		line := 1 + strings.Count(content[:start], "\n")
		all = append(all, definition{line, expression, literalsIn(expression, hasBareStrings(file))})
	}
	return all
}

// expressionAt returns the start of some code, up to where a value ends.
func expressionAt(rest string) string {
	depth := 0
	var quote rune
	for i, r := range rest {
		switch {
		case quote != 0:
			if r == quote || r == '\n' {
				quote = 0
			}
		case strings.ContainsRune("\"'`", r):
			quote = r
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r) && depth > 0:
			depth--
		case depth == 0 && strings.ContainsRune(")]},;\n", r):
			return text.Line(rest[:i])
		}
	}
	return text.Line(rest)
}

func definedIn(files *source.Files, file, name string) bool {
	content, _ := codeOf(files, file)
	for start := range occurrences(content, name) {
		before, after := around(content, start, len(name))
		if modifiers().MatchString(before) && !strings.ContainsAny(before, `"'`) && strings.HasPrefix(strings.TrimLeft(after, " :"), "=") {
			return true
		}
	}
	return false
}

func (d definition) has(value literal) bool {
	return slices.ContainsFunc(d.literals, func(l literal) bool { return l.plain == value.plain })
}

func findValue(s *subject, m mention) (vault.Citation, bool) {
	// A plain word is looked up only in the files that the passage is about.
	distinctive := isCompound(m.text) || m.quoted && len(m.text) > 3 && strings.ToUpper(m.text) == m.text && isIdentifier(m.text)
	plain := len(s.about) > 0 && len(m.text) > 3 && (isIdentifier(m.text) || isFlag(m.text))
	if !distinctive && !plain || s.Fenced {
		return vault.Citation{}, false
	}
	values := s.valuesIn(m.sentence)
	if len(values) == 0 {
		return vault.Citation{}, false
	}
	files := slices.Values(s.about)
	if distinctive {
		files = s.locate(m.text)
	}
	for file := range files {
		if classOf(file) != inSource && !slices.Contains(s.about, file) {
			continue
		}
		content, _ := codeOf(s.files, file)
		for _, d := range definitionsIn(file, content, m.text) {
			if value, given := d.given(values, m.text); given {
				return vault.Citation{Name: m.text, Value: vault.Loose(value), File: file}, true
			}
		}
	}
	return vault.Citation{}, false
}

// given returns the one of a definition's literals that a sentence gives, as the sentence spells it.
func (d definition) given(values []literal, name string) (string, bool) {
	says := func(l literal) int {
		return slices.IndexFunc(values, func(v literal) bool { return v.plain == l.plain })
	}
	// A sentence that spells out a product gives that product.
	product := strings.Contains(d.expression, "*") && len(d.literals) > 2
	if product && !slices.ContainsFunc(d.literals[1:], func(l literal) bool { return says(l) < 0 }) {
		return d.literals[0].plain, true
	}
	for _, l := range d.literals {
		if at := says(l); at >= 0 && l.plain != name && strings.TrimSpace(l.plain) != "" {
			return values[at].written, true
		}
	}
	return "", false
}

func citedValue(c vault.Citation) literal {
	if l := literalOf(strings.NewReplacer(",", "", " ", "", "\u00a0", "", "\u202f", "").Replace(string(c.Value))); l.numeric {
		return l
	}
	return literalOf(string(c.Value))
}

func valueInPlace(files *source.Files, c vault.Citation) State {
	content, err := codeOf(files, c.File)
	if err != nil {
		return unread(err)
	}
	was := citedValue(c)
	definitions := definitionsIn(c.File, content, c.Name)
	if slices.ContainsFunc(definitions, func(d definition) bool { return d.has(was) }) {
		return State{Standing: Stands}
	}
	for _, d := range definitions {
		if now, differs := d.other(was, c.Name); differs {
			state := changedValue(c, c.File, d.expression, now.written)
			state.Line = d.line
			return state
		}
	}
	return State{Standing: Missing}
}

// other returns the literal that surely took the place of one that a definition lacks.
func (d definition) other(was literal, name string) (literal, bool) {
	timed := timeUnit().MatchString(d.expression)
	if computed().MatchString(d.expression) && !timed && was.numeric {
		return literal{}, false
	}
	// Among several, such as a call's arguments, only the first can be taken for the value.
	literals := slices.DeleteFunc(slices.Clone(d.literals), func(l literal) bool { return l.plain == name })
	if len(literals) == 0 || strings.ContainsAny(d.expression[:1], "[{") || text.ContainsAny(d.expression, "None", "null", "nil", "=>", "?") && !was.numeric {
		return literal{}, false
	}
	now := literals[0]
	// It may be the same in another unit.
	ratio := max(now.value()/was.value(), was.value()/now.value())
	converted := timed && slices.Contains([]float64{60, 1000, 1024, 3600, 60_000}, ratio)
	return now, now.numeric == was.numeric && !converted
}

func changedValue(c vault.Citation, file, expression, now string) State {
	shown := c.Name + " = " + text.Clip(expression, 80)
	// In an env file any long value may be a secret.
	if redact.BuiltIn.Text(shown) != shown || strings.Contains(path.Base(file), ".env") && len(expression) >= 16 {
		return changed(c, file, "", "%s now gives %s another value", file, c.Name)
	}
	return changed(c, file, now, "%s now has %s", file, shown)
}

func searchValue(t *Tree, c vault.Citation) State {
	// A plain word in another file is most likely another thing.
	if isPlain(c.Name) && strings.ToUpper(c.Name) != c.Name || isFlag(c.Name) {
		return State{}
	}
	var different State
	for file, class := range t.candidates(c.Name) {
		there := c
		there.File = file
		switch state := valueInPlace(t.files, there); {
		case class != inSource:
		case state.Standing == Stands:
			return movedTo(file)
		case state.Standing == Changed && different.Standing != Changed:
			different = state
		}
	}
	if different.Standing == Changed {
		return different
	}
	if state := searchName(t, c); state.Standing != Moved {
		return state
	}
	// The name is still there, and its value comes from somewhere that kedge cannot follow.
	return State{}
}
