package keyfile

import (
	"path"
	"strings"

	"kedge/internal/lazy"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var (
	hclLocal = lazy.Regexp(`^local \. ([\w-]+)$`)
	// Other dotted words, such as t3.micro, are more likely text than a reference.
	hclReference = lazy.Regexp(`^(var|local|each)\.[\w-]+$`)
)

// hclWords is an expression without its layout, comments and commas.
func hclWords(written string) string {
	tokens, _ := hclsyntax.LexExpression([]byte(written), "", hcl.InitialPos)
	var words []string
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenComment, hclsyntax.TokenNewline, hclsyntax.TokenComma, hclsyntax.TokenEOF:
		default:
			words = append(words, string(token.Bytes))
		}
	}
	joined := strings.Join(words, " ")
	// "${x}" is the old way to write x.
	if strings.HasPrefix(joined, `" ${ `) && strings.HasSuffix(joined, ` } "`) {
		return strings.TrimSuffix(strings.TrimPrefix(joined, `" ${ `), ` } "`)
	}
	return joined
}

// sameHCL compares an expression with a check's text, which may lack the quotes of a template.
func sameHCL(written, want string) bool {
	words := hclWords(written)
	return words == hclWords(want) || words == hclWords(`"`+want+`"`)
}

// parseHCLValue returns nil if text is not an expression.
func parseHCLValue(text string) hclsyntax.Expression {
	if checkHCLLimits(text) != nil {
		return nil
	}
	node, problems := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	return node
}

// isHCLExpression reports whether a check's text can only have come from an expression.
func isHCLExpression(want string) bool {
	switch parseHCLValue(want).(type) {
	case *hclsyntax.FunctionCallExpr, *hclsyntax.ConditionalExpr, *hclsyntax.ForExpr, *hclsyntax.SplatExpr:
		return true
	}
	return hclReference().MatchString(want) || strings.Contains(want, "${")
}

// local follows local.x to its value. A variable is never followed, since whoever
// uses the module may set it.
func (f *File) local(node expression) (value any, found bool) {
	if f.format.family != hclFamily {
		return nil, false
	}
	seen := map[string]bool{}
	for {
		reference := hclLocal().FindStringSubmatch(hclWords(node.text))
		if reference == nil {
			return node, len(seen) > 0
		}
		name := reference[1]
		definitions := f.definitions(name)
		if len(definitions) != 1 || seen[name] {
			return nil, false
		}
		seen[name] = true
		next, isExpression := definitions[0].(expression)
		if !isExpression {
			return definitions[0], true
		}
		node = next
	}
}

// definitions returns the values that the file's module gives a local, or none if it cannot be read.
func (f *File) definitions(local string) (values []any) {
	names, err := f.module()
	if err != nil {
		return nil
	}
	for _, name := range names {
		root, err := Root(f.files, name)
		if err != nil {
			return nil
		}
		for _, block := range occurrences(Children(root)["locals"]) {
			if value, defined := Children(block)[local]; defined {
				values = append(values, value)
			}
		}
	}
	return values
}

// module lists the files that share their locals with this one.
func (f *File) module() (names []string, err error) {
	isTerraform := func(name string) bool { return path.Ext(name) == ".tf" || path.Ext(name) == ".tofu" }
	if !isTerraform(f.name) {
		return []string{f.name}, nil
	}
	entries, err := f.files.List(path.Dir(f.name))
	for _, entry := range entries {
		if isTerraform(entry) {
			names = append(names, path.Join(path.Dir(f.name), entry))
		}
	}
	return names, err
}
