package ui

import (
	"cmp"
	"html/template"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"kedge/cmd/kedge/internal/review"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

var helpers = template.FuncMap{
	"markdown": markdown, "inline": inline, "clean": text.Clean, "clip": text.Clip,
	"short": ident.Short, "count": text.Count, "number": number, "ago": text.Ago,
	"date":     func(t time.Time) string { return text.ShortDate(t.Local()) },
	"moment":   func(t time.Time) string { return text.ShortDate(t.Local()) + t.Local().Format(", 15:04") },
	"standing": standing, "sign": sign, "failures": failures, "relation": relation,
}

// Stored text is untrusted. This parser does not know HTML, links or images, so
// those stay the characters that were written, and the output has no address in it.
var formatter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewThematicBreakParser(), 1),
				util.Prioritized(parser.NewListParser(), 2),
				util.Prioritized(parser.NewListItemParser(), 3),
				util.Prioritized(parser.NewCodeBlockParser(), 4),
				util.Prioritized(parser.NewATXHeadingParser(), 5),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
				util.Prioritized(parser.NewBlockquoteParser(), 7),
				util.Prioritized(parser.NewParagraphParser(), 8),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 1),
				util.Prioritized(boldOnly{parser.NewEmphasisParser()}, 2),
			),
		)),
		// The policy forbids the style attribute that aligned cells would get.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
		goldmark.WithRendererOptions(html.WithHardWraps(), html.WithWriter(literally{html.DefaultWriter})),
	)
})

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
type literally struct{ html.Writer }

func (l literally) Write(to util.BufWriter, words []byte) { l.RawWrite(to, words) }

// A heading in stored text must not pass for one of the page's own.
var demoteHeadings = strings.NewReplacer(
	"<h1>", "<h4>", "</h1>", "</h4>",
	"<h2>", "<h4>", "</h2>", "</h4>",
	"<h3>", "<h4>", "</h3>", "</h4>",
)

func markdown(stored string) (template.HTML, error) {
	var out strings.Builder
	err := formatter().Convert([]byte(text.Clean(stored)), &out)
	return template.HTML(demoteHeadings.Replace(out.String())), err
}

// inline is one line of stored text, with only its code spans set apart.
func inline(line string) template.HTML {
	var out strings.Builder
	parts := strings.Split(template.HTMLEscapeString(text.Clean(line)), "`")
	for i, part := range parts {
		switch {
		case i%2 == 0:
			out.WriteString(part)
		case i == len(parts)-1:
			out.WriteString("`" + part)
		default:
			out.WriteString("<code>" + part + "</code>")
		}
	}
	return template.HTML(out.String())
}

const retired = "retired"

// standing is the one word that a conclusion is coloured by.
func standing(c *vault.Conclusion) string {
	switch reason := review.ReasonFor(c); {
	case !c.Status.Live():
		return retired
	case c.Verdict == vault.Broken || reason == "" || reason == review.Unreviewed:
		return string(c.Verdict)
	default:
		return string(reason)
	}
}

var signs = map[string]string{
	"holds": "✓", "broken": "✕", "reopened": "↺", "contested": "⇄", "outdated": "≠",
	"due": "◷", "unreviewed": "○", retired: "–", "concept": "◇",
}

// sign is a shape that says what a colour says.
func sign(word string) string { return cmp.Or(signs[word], "?") }

// failures lists what the checks of a conclusion's broken or overdue premises found.
func failures(c *vault.Conclusion) (found []string) {
	for _, premise := range c.AllPremises() {
		if c.Status.Live() && (premise.Verdict == vault.Broken || premise.Due) {
			found = append(found, premise.Found)
		}
	}
	return vault.Distinct(found)
}

func relation(rel string) string { return strings.ReplaceAll(rel, "_", " ") }

// number groups the digits of a count: 12,345.
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
