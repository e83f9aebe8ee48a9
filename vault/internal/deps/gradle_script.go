package deps

import (
	"slices"
	"strings"

	"kedge/vault/internal/code"
	"kedge/vault/internal/source"
)

// gradleScript is a script as a flat list of statements.
type gradleScript struct {
	file       string
	statements []gradleStatement
	// variables has the assignments to each dotted name.
	variables map[string][]gradleAssignment
}

// gradleStatement is a statement with the blocks around it.
type gradleStatement struct {
	script *gradleScript
	tokens gradleTokens
	// blocks has what precedes each enclosing brace, outermost first.
	blocks []gradleTokens
}

type gradleAssignment struct {
	gradleStatement
	// value is empty if it cannot be read.
	value gradleTokens
	// local is true for a variable that other scripts do not see.
	local bool
}

func readGradleScript(files *source.Files, name string) (*gradleScript, error) {
	return source.Parse(files, "Gradle script", name, func(content string) (*gradleScript, error) {
		return parseGradleScript(name, content)
	})
}

func parseGradleScript(name, content string) (*gradleScript, error) {
	tokens, err := lexGradle(code.Strip(name, content))
	if err != nil {
		return nil, err
	}
	s := &gradleScript{file: name, variables: map[string][]gradleAssignment{}}
	for _, statement := range tokens.statements() {
		s.add(statement, nil)
	}
	return s, nil
}

// add records a statement and then those within it.
func (s *gradleScript) add(tokens gradleTokens, blocks []gradleTokens) {
	if len(tokens) == 0 {
		return
	}
	if tokens.is(0, "if", "for", "while", "else") && len(blocks) < maxGradleNesting {
		s.addBranch(tokens, blocks)
		return
	}
	if tokens.is(0, "when") && tokens.is(len(tokens)-1, "{") {
		s.addArms(tokens, blocks)
		return
	}
	statement := gradleStatement{script: s, tokens: tokens, blocks: blocks}
	s.statements = append(s.statements, statement)
	s.addAssignment(statement)
	s.addBlocks(tokens, nil, blocks)
}

// addBranch makes a condition a block, whether or not its body has braces.
func (s *gradleScript) addBranch(tokens gradleTokens, blocks []gradleTokens) {
	start := 1
	if tokens.is(1, "(") {
		start = 2
	}
	end := start
	for end < len(tokens) && !tokens.is(end, "else") {
		end++
	}
	s.addBody(tokens[start:end], append(slices.Clip(blocks), tokens[:start]))
	s.add(tokens[end:], append(slices.Clip(blocks), gradleTokens{{kind: gradleWord, text: "else"}}))
}

// addArms records what follows each arrow in Kotlin's when.
func (s *gradleScript) addArms(tokens gradleTokens, blocks []gradleTokens) {
	last := len(tokens) - 1
	inner := append(slices.Clip(blocks), tokens[:last])
	for _, arm := range tokens[last].items.statements() {
		start := 0
		for i := range arm {
			if start == 0 && arm.is(i, "-") && arm.is(i+1, ">") {
				start = i + 2
			}
		}
		s.addBody(arm[start:], inner)
	}
}

// addBody records one statement, or several in braces.
func (s *gradleScript) addBody(body gradleTokens, blocks []gradleTokens) {
	if !body.is(0, "{") {
		s.add(body, blocks)
		return
	}
	for _, statement := range body[0].items.statements() {
		s.add(statement, blocks)
	}
}

// addBlocks records the statements in braces, also where those are an argument.
// outer is what precedes the brackets that the tokens are in.
func (s *gradleScript) addBlocks(tokens, outer gradleTokens, blocks []gradleTokens) {
	for i, token := range tokens {
		if token.kind != gradleGroup {
			continue
		}
		header := tokens[:i]
		if outer != nil {
			header = outer
		}
		if token.text != "{" {
			s.addBlocks(token.items, header, blocks)
			continue
		}
		s.addBody(tokens[i:], append(slices.Clip(blocks), header))
	}
}

func (s *gradleScript) addAssignment(statement gradleStatement) {
	t := statement.tokens
	for t.is(0, "private", "internal", "public", "const", "static", "final") {
		t = t[1:]
	}
	declares := t.is(0, "def", "val", "var", "String")
	if declares {
		t = t[1:]
	}
	name, rest := t.reference()
	if declares && rest.is(0, ":") && len(rest) > 2 {
		rest = rest[2:]
	}
	a := gradleAssignment{gradleStatement: statement, local: declares}
	switch {
	case rest.is(0, "=") && !rest.is(1, "=", "~"):
		a.value = rest[1:]
	case rest.is(0, "+") && rest.is(1, "="), rest.is(0, "<") && rest.is(1, "<"):
		// It is added to, so its value is unknown.
	case strings.HasSuffix(name, ".put"), strings.HasSuffix(name, ".putAll"), strings.HasSuffix(name, ".add"):
		name = name[:strings.LastIndexByte(name, '.')]
	case rest.is(0, "by") && rest.is(1, "extra") && rest.is(2, "(", "{"):
		a.value = rest[2].items
		a.local = false
	case rest.is(0, "by") && rest.is(1, "project", "settings", "extra", "rootProject"):
		// The variable stands for the property of its name.
		return
	case rest.is(0, "by"):
		// Any other delegate computes the value.
	case rest.is(0, "(") && (name == "set" || name == "setProperty"):
		arguments := rest[0].items.split(",")
		if len(arguments) != 2 || arguments[0][0].kind != gradleText {
			return
		}
		name = arguments[0][0].text
		a.value = arguments[1]
	default:
		return
	}
	for _, header := range slices.Backward(statement.blocks) {
		if header.is(len(header)-2, "object") {
			name = header[len(header)-1].text + "." + name
			a.local = false
		}
	}
	s.assign(name, a)
}

// assign also gives each entry of a map a name of its own.
func (s *gradleScript) assign(name string, a gradleAssignment) {
	s.variables[name] = append(s.variables[name], a)
	for _, entry := range a.value.entries() {
		if entry.is(1, ":", "to") {
			a.value = entry[2:]
			s.assign(name+"."+entry[0].text, a)
		}
	}
}

// entries returns the entries of a map that is written out.
func (t gradleTokens) entries() []gradleTokens {
	switch {
	case len(t) == 1 && t.is(0, "["):
		return t[0].items.split(",")
	case len(t) == 2 && t.is(0, "mapOf"):
		return t[1].items.split(",")
	}
	return nil
}

// assignments returns what is assigned to a name. For an entry of a map, a change
// to the whole map counts as an assignment that cannot be read.
func (s *gradleScript) assignments(name string) []gradleAssignment {
	found := slices.Clone(s.variables[name])
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || len(found) == 0 {
		return found
	}
	for _, a := range s.variables[name[:dot]] {
		if len(a.value) == 0 {
			found = append(found, a)
		}
	}
	return found
}

// These words lead to a property without being part of its name.
var gradleOwners = []string{"project", "rootProject", "ext", "extra", "properties", "providers", "settings"}

var gradlePropertyCalls = []string{"property", "findProperty", "getProperty", "gradleProperty", "get"}

// reference reads a name such as rootProject.ext.versions['okio'] from the start,
// and returns it as versions.okio with the tokens that follow.
func (t gradleTokens) reference() (name string, rest gradleTokens) {
	if len(t) == 0 || t[0].kind != gradleWord {
		return "", t
	}
	parts := []string{t[0].text}
	for rest = t[1:]; len(rest) > 0; rest = rest[1:] {
		last := len(parts) - 1
		items := rest[0].items
		isKey := len(items) == 1 && items[0].kind == gradleText
		if rest.is(0, ".") && len(rest) > 1 && rest[1].kind == gradleWord {
			rest = rest[1:]
			parts = append(parts, rest[0].text)
		} else if rest.is(0, "[") && isKey {
			parts = append(parts, items[0].text)
		} else if rest.is(0, "(") && isKey && slices.Contains(gradlePropertyCalls, parts[last]) {
			parts[last] = items[0].text
		} else if rest.is(0, "(") && len(items) == 0 && last > 0 && isGradleGetter(parts[last]) {
			parts = parts[:last]
		} else {
			break
		}
	}
	for len(parts) > 1 && slices.Contains(gradleOwners, parts[0]) {
		parts = parts[1:]
	}
	return strings.Join(parts, "."), rest
}

func isGradleGetter(name string) bool {
	return name == "get" || name == "toString" || name == "asProvider"
}

// in reports whether a block around the statement is opened with one of the words.
func (s gradleStatement) in(words ...string) bool {
	return slices.ContainsFunc(s.blocks, func(header gradleTokens) bool {
		return slices.ContainsFunc(header.words(), func(word string) bool { return slices.Contains(words, word) })
	})
}

// onlyIn reports whether the blocks around the statement are opened with no other words.
func (s gradleStatement) onlyIn(words ...string) bool {
	return !slices.ContainsFunc(s.blocks, func(header gradleTokens) bool {
		return slices.ContainsFunc(header.words(), func(word string) bool { return !slices.Contains(words, word) })
	})
}

// block is the last word before the nearest brace that is not a condition's or a loop's.
func (s gradleStatement) block() string {
	for _, header := range slices.Backward(s.blocks) {
		words := header.words()
		if len(words) == 0 {
			return ""
		}
		last := words[len(words)-1]
		if !slices.Contains([]string{"if", "else", "when", "for", "while"}, last) {
			return last
		}
	}
	return ""
}

// gradleCall is a statement such as `api(x) { ... }` or `api x, y`.
type gradleCall struct {
	// name is dotted if the call has a receiver.
	name      string
	arguments []gradleTokens
	// rest is what follows the arguments.
	rest gradleTokens
}

func (t gradleTokens) call() gradleCall {
	var c gradleCall
	c.name, c.rest = t.reference()
	if len(t) > 1 && t[0].isString() {
		// A configuration can be named by a string.
		c = gradleCall{name: "\"" + t[0].text, rest: t[1:]}
	}
	if c.rest.is(0, "(") {
		c.arguments = c.rest[0].items.split(",")
		c.rest = c.rest[1:]
	} else if !c.rest.is(0, "{") {
		end := len(c.rest)
		if c.rest.is(end-1, "{") {
			end--
		}
		c.arguments = c.rest[:end].split(",")
		c.rest = c.rest[end:]
	}
	last := len(c.arguments) - 1
	if last > 0 && c.arguments[last].is(0, "{") {
		c.rest = c.arguments[last]
		c.arguments = c.arguments[:last]
	}
	return c
}

// method is the call's name without its receiver.
func (c gradleCall) method() string { return c.name[strings.LastIndexByte(c.name, '.')+1:] }

// named returns the value of an argument written as `name: value` or `name = value`.
func (c gradleCall) named(name string) gradleTokens {
	for _, argument := range c.arguments {
		if argument[0].text == name && argument.is(1, ":", "=") {
			return argument[2:]
		}
	}
	return nil
}
