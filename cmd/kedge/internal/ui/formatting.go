package ui

import (
	"html"
	"html/template"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	rendering "github.com/yuin/goldmark/renderer/html"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"kedge/internal/lazy"
)

// Stored text is untrusted. This parser does not know HTML, links or images, so
// those stay the characters that were written, and the output has no address in it.
// Nor does it know quotations, which would take the sign from ">= 5".
var formatter = sync.OnceValue(func() goldmark.Markdown {
	// The policy forbids the style attribute that aligned cells would get.
	tables := extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewListParser(), 1),
				util.Prioritized(typedMarkers{parser.NewListItemParser()}, 2),
				util.Prioritized(parser.NewCodeBlockParser(), 3),
				util.Prioritized(parser.NewATXHeadingParser(), 4),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 5),
				util.Prioritized(parser.NewParagraphParser(), 6),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 1),
				util.Prioritized(boldOnly{parser.NewEmphasisParser()}, 2),
			),
			parser.WithParagraphTransformers(util.Prioritized(evenTables{extension.NewTableParagraphTransformer()}, 1)),
		)),
		goldmark.WithRendererOptions(
			rendering.WithHardWraps(),
			rendering.WithWriter(literally{rendering.DefaultWriter}),
			renderer.WithNodeRenderers(util.Prioritized(tables, 1), util.Prioritized(typedMarkers{}, 2)),
		),
	)
})

// typedMarkers keeps each item's own number or sign, where a browser would count from one or draw a bullet.
type typedMarkers struct{ parser.BlockParser }

func (t typedMarkers) Open(parent ast.Node, block source.Reader, state parser.Context) (ast.Node, parser.State) {
	line, _ := block.PeekLine()
	item, next := t.BlockParser.Open(parent, block, state)
	if item != nil {
		item.SetAttributeString("marker", strings.Fields(string(line))[0])
	}
	return item, next
}

func (typedMarkers) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindListItem, renderItem)
}

func renderItem(to util.BufWriter, _ []byte, item ast.Node, entering bool) (ast.WalkStatus, error) {
	markup := "</div></li>\n"
	if entering {
		marker, _ := item.AttributeString("marker")
		typed, _ := marker.(string)
		markup = "<li><span>" + html.EscapeString(typed) + "</span> <div>"
	}
	_, err := to.WriteString(markup)
	return ast.WalkContinue, err
}

// evenTables leaves a table as text if one of its bars may be part of a cell.
type evenTables struct{ parser.ParagraphTransformer }

func (e evenTables) Transform(paragraph *ast.Paragraph, block source.Reader, state parser.Context) {
	widths := map[int]bool{}
	for row := range strings.Lines(string(paragraph.Lines().Value(block.Source()))) {
		cells := strings.Split(row, "|")
		if len(cells) == 1 {
			continue
		}
		widths[len(cells)] = true
		for _, cell := range cells {
			if strings.Count(cell, "`")%2 == 1 || strings.HasSuffix(cell, `\`) {
				return
			}
		}
		if len(widths) > 1 || strings.Contains(row, "||") {
			return
		}
	}
	e.ParagraphTransformer.Transform(paragraph, block, state)
}

// boldOnly reads ** at the edge of a word, and leaves __init__, src/**/*.go and 2*3*4 as they are.
type boldOnly struct{ parser.InlineParser }

func (b boldOnly) Parse(parent ast.Node, block source.Reader, state parser.Context) ast.Node {
	line, _ := block.PeekLine()
	rest, doubled := strings.CutPrefix(string(line[:min(len(line), 3)])+" ", "**")
	if !doubled {
		return nil
	}
	before := block.PrecendingCharacter()
	inGlob := before == '/' || rest[0] == '/' || rest[0] == '*'
	afterWord := before < unicode.MaxASCII && !unicode.IsSpace(before) && !unicode.IsPunct(before)
	if inGlob || afterWord && util.IsAlphaNumeric(rest[0]) {
		return nil
	}
	return b.InlineParser.Parse(parent, block, state)
}

// literally keeps backslashes and entities, as in C:\Users\.ssh.
type literally struct{ rendering.Writer }

func (l literally) Write(to util.BufWriter, words []byte) { l.RawWrite(to, words) }

// A heading in stored text must not pass for one of the page's own.
var demoteHeadings = strings.NewReplacer(
	"<h1>", "<h4>", "</h1>", "</h4>",
	"<h2>", "<h4>", "</h2>", "</h4>",
	"<h3>", "<h4>", "</h3>", "</h4>",
)

var (
	language = lazy.Regexp(`<pre><code class="language-([^"]*)">`)
	anyTag   = lazy.Regexp(`<[^>]*>`)
	// ruler is the line under a table's head.
	ruler = lazy.Regexp(`(?m)^[ \t:|-]*\|[ \t:|-]*$`)
)

// formatted is some words as Markdown. It is empty if that would lose any of them.
func formatted(said string) template.HTML {
	var out strings.Builder
	if formatter().Convert([]byte(said), &out) != nil {
		return ""
	}
	markup := language().ReplaceAllString(demoteHeadings.Replace(out.String()), "<pre><small>$1</small> <code>")
	if substance(html.UnescapeString(anyTag().ReplaceAllString(markup, ""))) != substance(said) {
		return ""
	}
	return template.HTML(markup)
}

// substance is a text without what formatting may turn into a shape: bold, code, headings and a table's lines.
func substance(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("*`#|", r) {
			return -1
		}
		return r
	}, ruler().ReplaceAllString(s, ""))
}
