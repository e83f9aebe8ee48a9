package keyfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"kedge/internal/jsonscan"
)

// The parser calls itself for each bracket and for some operators, and a stack
// overflow cannot be recovered from.
const (
	maxHCLSize      = 1 << 20
	maxHCLOperators = 20_000
)

var (
	errHCLSize      = errors.New("it is larger than the limit of 1 MiB for HCL")
	errHCLOperators = fmt.Errorf("it has more than the limit of %d operators", maxHCLOperators)
)

var hclClosers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

func parseHCL(content string) ([]any, error) {
	if err := checkHCLLimits(content); err != nil {
		return nil, err
	}
	file, problems := hclsyntax.ParseConfig([]byte(content+"\n"), "", hcl.InitialPos)
	for _, problem := range problems {
		// The problem's detail may quote the file.
		if problem.Severity == hcl.DiagError && problem.Subject != nil {
			return nil, fmt.Errorf("line %d: %s", problem.Subject.Start.Line, problem.Summary)
		}
	}
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok || problems.HasErrors() {
		return nil, errors.New("it is not HCL")
	}
	return []any{hclSource(content + "\n").body(body)}, nil
}

func checkHCLLimits(content string) error {
	if len(content) > maxHCLSize {
		return errHCLSize
	}
	tokens, _ := hclsyntax.LexConfig([]byte(content), "", hcl.InitialPos)
	var expected []hclsyntax.TokenType
	operators := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenTemplateControl:
			operators++
		}
		if closer, opens := hclClosers[token.Type]; opens {
			expected = append(expected, closer)
		} else if len(expected) > 0 && expected[len(expected)-1] == token.Type {
			expected = expected[:len(expected)-1]
		}
		switch {
		case len(expected) > jsonscan.MaxDepth:
			return jsonscan.ErrDeep
		case operators > maxHCLOperators:
			return errHCLOperators
		}
	}
	return nil
}

// hclSource is the text that a syntax tree was parsed from.
type hclSource string

func (s hclSource) body(body *hclsyntax.Body) map[string]any {
	members := map[string]any{}
	for name, attribute := range body.Attributes {
		members[name] = s.value(attribute.Expr)
	}
	for _, block := range body.Blocks {
		parent := members
		name := block.Type
		for _, label := range block.Labels {
			parent = section(parent, name)
			name = label
		}
		add(parent, name, s.body(block.Body))
		if block.Type == "dynamic" && len(block.Labels) == 1 {
			// It stands for any number of blocks of that name.
			add(members, name, expression{})
		}
	}
	return members
}

// value evaluates nothing: whatever is not a literal is kept as it is written.
func (s hclSource) value(node hclsyntax.Expression) any {
	written := string(s[node.Range().Start.Byte:node.Range().End.Byte])
	switch node := node.(type) {
	case *hclsyntax.LiteralValueExpr:
		return hclLiteral(node.Val, written)
	case *hclsyntax.UnaryOpExpr:
		if digits, isNumber := s.literal(node.Val).(number); isNumber && node.Op == hclsyntax.OpNegate {
			return "-" + digits
		}
	case *hclsyntax.ParenthesesExpr:
		return s.value(node.Expression)
	case *hclsyntax.ScopeTraversalExpr:
		// A single word, such as the type "string", refers to nothing.
		if len(node.Traversal) == 1 {
			return written
		}
	case *hclsyntax.TemplateExpr:
		if text, isLiteral := s.text(node); isLiteral {
			return text
		}
	case *hclsyntax.TupleConsExpr:
		list := make([]any, len(node.Exprs))
		for i, item := range node.Exprs {
			list[i] = s.value(item)
		}
		return list
	case *hclsyntax.ObjectConsExpr:
		return s.object(node)
	}
	return expression{text: written}
}

// literal is nil for any other kind of expression.
func (s hclSource) literal(node hclsyntax.Expression) any {
	if _, isLiteral := node.(*hclsyntax.LiteralValueExpr); !isLiteral {
		return nil
	}
	return s.value(node)
}

func hclLiteral(value cty.Value, written string) any {
	switch value.Type() {
	case cty.String:
		return value.AsString()
	case cty.Number:
		return number(written)
	case cty.Bool:
		return value.True()
	}
	return nil
}

func (s hclSource) text(template *hclsyntax.TemplateExpr) (text string, isLiteral bool) {
	var joined strings.Builder
	for _, part := range template.Parts {
		piece, isText := s.literal(part).(string)
		if !isText {
			return "", false
		}
		joined.WriteString(piece)
	}
	return joined.String(), true
}

func (s hclSource) object(object *hclsyntax.ObjectConsExpr) map[string]any {
	members := map[string]any{}
	for _, item := range object.Items {
		var name any = expression{}
		if key, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); ok && !key.ForceNonLiteral {
			name = s.value(key.Wrapped)
		}
		if _, computed := name.(expression); computed {
			members[otherNames] = expression{}
		} else {
			add(members, Spell(name), s.value(item.ValueExpr))
		}
	}
	return members
}
