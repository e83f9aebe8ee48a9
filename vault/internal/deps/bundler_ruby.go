package deps

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"kedge/vault/internal/code"
)

// rubyCall is a call of one of the methods that declare gems or say where they come from.
type rubyCall struct {
	method string
	// values are the positional arguments, with arrays flattened.
	values []string
	// computed is true if more of them follow that only running the code would give.
	computed bool
	// options are the keyword arguments. A computed one is rubyComputed.
	options map[string]string
	// conditional is true for a call that may not run.
	conditional bool
	// source is the `git`, `github` or `path` block that the call is in.
	source *rubyCall
}

const rubyComputed = "#{}"

// rubyFile is what can be seen of a Gemfile or a gemspec without running it.
type rubyFile struct {
	calls []rubyCall
	// unknown is the first method called that may declare gems out of sight.
	unknown string
}

var (
	gemMethods     = []string{"gem", "gemspec", "eval_gemfile", "git", "github", "path"}
	gemspecMethods = []string{"add_dependency", "add_runtime_dependency", "add_development_dependency"}
	// The block of one of these always runs.
	gemBlocks = []string{"group", "source", "platform", "platforms", "install_if", "env", "git", "github", "path", "Gem"}
	// These run other code, or hand the Gemfile to it.
	rubyEvaluators = []string{
		"eval", "instance_eval", "instance_exec", "class_eval", "send", "__send__", "public_send", "method",
		"self", "binding", "dependencies", "@dependencies",
	}
	// These may start a statement, and declare nothing. A required file can declare
	// a gem only through a method that it defines, and a call of that is noticed.
	rubyHarmless = strings.Fields(`ruby git_source plugin require require_relative puts warn print raise abort fail exit
		if unless elsif else case when in then while until for begin rescue ensure end do def class module
		return next break true false nil not defined? lambda proc`)
)

// rubyBlock is an open `do`, brace, `if` or the like.
type rubyBlock struct {
	conditional bool
	source      *rubyCall
}

type rubyParser struct {
	rubyFile
	tokens []rubyToken
	blocks []rubyBlock
	// assigned counts the assignments to each variable, and has the methods and parameters too.
	assigned map[string]int
	// literals has the variables that are assigned one string, once.
	literals map[string]string
}

func parseRuby(content string) (rubyFile, error) {
	tokens, err := rubyTokens(code.Strip("Gemfile.rb", content))
	if err != nil {
		return rubyFile{}, err
	}
	p := &rubyParser{tokens: tokens, blocks: []rubyBlock{{}}, assigned: map[string]int{}, literals: map[string]string{}}
	p.findVariables()
	start := 0
	for i, token := range tokens {
		p.noteCall(i, start)
		p.noteBlock(i, start)
		if len(p.blocks) == 0 {
			break
		}
		if p.endsStatement(i) || token.is("do", "{", "then", "else", "begin") {
			start = i + 1
		}
		if token.is("|") && p.at(start).is("|") && i > start {
			start = i + 1
		}
	}
	if len(p.blocks) != 1 {
		return rubyFile{}, errors.New("its blocks do not match up")
	}
	return p.rubyFile, nil
}

// at is the token at an index. Beyond either end it is a line break.
func (p *rubyParser) at(i int) rubyToken {
	if i < 0 || i >= len(p.tokens) {
		return rubyToken{text: "\n"}
	}
	return p.tokens[i]
}

func (p *rubyParser) endsStatement(i int) bool {
	if !p.at(i).is("\n") {
		return p.at(i).is(";")
	}
	for i > 0 && p.at(i).is("\n") {
		i--
	}
	return p.at(i).kind != rubyLabel && !p.at(i).is(",", "(", "[", "=>", "=", ".", "+", "&&", "||")
}

func (p *rubyParser) findVariables() {
	inParameters := false
	for i, token := range p.tokens {
		switch {
		case token.is("def") || token.is("|") && p.at(i-1).is("do", "{"):
			inParameters = true
		case token.is("|", "\n", ";"):
			inParameters = false
		case token.kind != rubyName:
		case inParameters || p.at(i+1).is("||", "+", "<") || p.at(i+1).is(",") && p.at(i-1).is("\n"):
			p.assigned[token.text]++
		case p.at(i+1).is("=") && !p.at(i-1).is("."):
			p.assigned[token.text]++
			if p.at(i+2).kind == rubyText && p.at(i+3).is("\n", ";") {
				p.literals[token.text] = p.at(i + 2).text
			}
		}
	}
	for name, count := range p.assigned {
		if count > 1 || p.isChangedInPlace(name) {
			delete(p.literals, name)
		}
	}
}

func (p *rubyParser) isChangedInPlace(name string) bool {
	for i, token := range p.tokens {
		if token.is(name) && p.at(i+1).is(".", "[") {
			return true
		}
	}
	return false
}

func (p *rubyParser) noteCall(i, start int) {
	token := p.at(i)
	if token.kind != rubyName || p.at(i-1).is("def") {
		return
	}
	hasReceiver := p.at(i-1).is(".", "::")
	isVariable := p.assigned[token.text] > 0
	hasArguments := p.at(i+1).kind == rubyText || p.at(i+1).kind == rubyOpaque
	isGemMethod := !hasReceiver && token.is(gemMethods...)
	switch {
	case token.is(gemspecMethods...) || isGemMethod && (!isVariable || hasArguments || i == start && p.startsArguments(i+1)):
		p.calls = append(p.calls, p.call(i, start))
	case p.unknown != "" || isVariable && !hasReceiver:
	case token.is(rubyEvaluators...):
		p.unknown = token.text
	case hasReceiver || !unicode.IsLower(rune(token.text[0])) || token.is(rubyHarmless...) || token.is(gemBlocks...):
	case i == start || p.at(i-1).is("&&", "||", "and", "or", "?", ":"):
		p.unknown = token.text
	}
}

// startsArguments tells `gem gem` from `gem = ...` where a variable has the name of a method.
func (p *rubyParser) startsArguments(i int) bool {
	return p.at(i).kind != rubyPunctuation || p.at(i).is("(", "*", "\n")
}

func (p *rubyParser) noteBlock(i, start int) {
	token := p.at(i)
	block := p.blocks[len(p.blocks)-1]
	switch {
	case p.at(i - 1).is("."):
	case token.is("end", "}"):
		p.blocks = p.blocks[:len(p.blocks)-1]
	case token.is("do") && p.at(start).is("while", "until", "for"):
	case token.is("do", "{"):
		block.conditional = block.conditional || !p.at(start).is(gemBlocks...)
		if p.at(start).is("git", "github", "path") {
			source := p.call(start, start)
			block.source = &source
		}
		p.blocks = append(p.blocks, block)
	case token.is("case", "begin", "def", "class", "module", "for"),
		token.is("if", "unless", "while", "until") && (i == start || p.expectsValue(i)):
		block.conditional = true
		p.blocks = append(p.blocks, block)
	}
}

// expectsValue tells the `if` of `a = if b` from the one that follows a statement.
func (p *rubyParser) expectsValue(i int) bool {
	before := p.at(i - 1)
	return before.kind == rubyLabel || before.is("=", "(", ",", "=>", "\n", "||", "&&")
}

// call reads the call whose method is at i, in the statement that begins at start.
func (p *rubyParser) call(i, start int) rubyCall {
	block := p.blocks[len(p.blocks)-1]
	call := rubyCall{method: p.at(i).text, options: map[string]string{}, source: block.source}
	arguments, end := p.arguments(i + 1)
	isStatement := i == start || i == start+2 && p.at(i-1).is(".")
	call.conditional = block.conditional || !isStatement || p.at(end).is("if", "unless")
	for _, argument := range arguments {
		switch {
		case len(argument) == 0:
		case argument[0].kind == rubyLabel:
			call.options[argument[0].text], _ = p.literal(argument[1:])
		case len(argument) > 2 && argument[0].kind == rubyText && argument[1].is("=>", ":"):
			call.options[argument[0].text], _ = p.literal(argument[2:])
		default:
			p.addValues(&call, argument)
		}
	}
	return call
}

// arguments splits at the commas of a call, and returns the index that follows it.
func (p *rubyParser) arguments(i int) (arguments [][]rubyToken, end int) {
	depth := 0
	enclosed := p.at(i).is("(")
	if enclosed {
		i++
	}
	var argument []rubyToken
	for ; i < len(p.tokens); i++ {
		token := p.at(i)
		if depth == 0 && enclosed && token.is(")") {
			return append(arguments, argument), i + 1
		}
		if depth == 0 && !enclosed && (p.endsStatement(i) || token.is("if", "unless", "do", "end", "else", "}", ")")) {
			break
		}
		switch {
		case token.is("\n"):
			continue
		case token.is(",") && depth == 0:
			arguments = append(arguments, argument)
			argument = nil
			continue
		case token.is("(", "[", "{"):
			depth++
		case token.is(")", "]", "}"):
			depth--
		}
		argument = append(argument, token)
	}
	return append(arguments, argument), i
}

func (p *rubyParser) addValues(call *rubyCall, argument []rubyToken) {
	if argument[0].is("[") && argument[len(argument)-1].is("]") {
		for _, element := range argument[1 : len(argument)-1] {
			if !element.is(",") {
				p.addValue(call, []rubyToken{element})
			}
		}
		return
	}
	p.addValue(call, argument)
}

func (p *rubyParser) addValue(call *rubyCall, tokens []rubyToken) {
	value, known := p.literal(tokens)
	call.computed = call.computed || !known
	if !call.computed {
		call.values = append(call.values, value)
	}
}

// literal is the value of a string, or of a variable that can only be one string.
func (p *rubyParser) literal(tokens []rubyToken) (value string, known bool) {
	if len(tokens) != 1 {
		return rubyComputed, false
	}
	if tokens[0].kind == rubyText {
		return tokens[0].text, true
	}
	value, known = p.literals[tokens[0].text]
	if !known || tokens[0].kind != rubyName {
		return rubyComputed, false
	}
	return value, true
}

func (c rubyCall) declaresGem() bool {
	return c.method == "gem" || slices.Contains(gemspecMethods, c.method)
}
