package documents

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension"
	gfmast "github.com/yuin/goldmark/extension/ast"
	source "github.com/yuin/goldmark/text"

	"kedge/internal/text"
)

// section is a heading and the prose below it, without comments and long code.
type section struct {
	title string
	level int
	// blocks are its paragraphs and list items in order; items are the list items alone.
	blocks, items []string
	// notes are the blocks that stand alone: a nested item follows its parent's
	// words, and one that points at another file or only leads up to a list is left out.
	notes []note
	// whole has every block, with code and the addresses of links.
	whole []string
	// lines are its lines as written, with links marked, and the rows of its tables as "label: value".
	// columns are the same for tables that run by column, and rows has each row's first cell.
	lines, columns, rows []string
}

// note is a block, and the code that follows it.
type note struct {
	words string
	code  []string
}

// titled is true if the heading starts with one of the names.
func (s *section) titled(names ...string) bool {
	title := strings.TrimLeftFunc(s.title, func(r rune) bool { return !unicode.IsLetter(r) })
	return text.HasAnyPrefix(strings.ToLower(title), names...)
}

// isPart is true for a heading that names a part of a record, and so is not its title.
func (s *section) isPart() bool {
	parts := slices.Concat(contextTitles, decisionTitles, []string{"context and problem statement", "metadata"})
	return fieldOf(s.title) != "" || slices.Contains(parts, strings.ToLower(s.title))
}

func (s *section) prose() string { return strings.Join(s.blocks, "\n\n") }

// sentence ends a list item, so that it can run on into the next.
func sentence(s string) string {
	if s == "" || strings.ContainsAny(s[len(s)-1:], ".:;!?") {
		return s
	}
	return s + "."
}

var (
	pointer = regexp.MustCompile(`(?i)^\PL*((see|read)( also)?\PL*)?\[[^]]*\]\([^):]*\.md\)`)
	htmlTag = regexp.MustCompile(`(?is)<!--.*?-->|</?(a|b|i|p|br|em|strong|span|div|` +
		`img|sub|sup|details|summary|table|t[rdh])\b[^>]*>`)
	markdown = goldmark.New(goldmark.WithExtensions(gfm.Table, gfm.Strikethrough))
)

// sections parses Markdown. The first has no title, and holds what precedes any heading.
func sections(content string) []*section {
	data := []byte(content)
	all := []*section{{}}
	root := markdown.Parser().Parse(source.NewReader(data))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		current := all[len(all)-1]
		switch node := node.(type) {
		case *ast.Heading:
			all = append(all, &section{title: inline(node, data), level: node.Level})
		case *ast.Paragraph, *ast.TextBlock:
			if isBoldHeading(node, data) {
				all = append(all, &section{title: strings.TrimSuffix(inline(node, data), ":"), level: 6})
			} else {
				current.addParagraph(node, data, len(all) > 2)
			}
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			current.addCode(strings.TrimSpace(string(node.Lines().Value(data))))
		case *ast.HTMLBlock:
			words := htmlTag.ReplaceAllString(string(node.Lines().Value(data)), " ")
			if node.HTMLBlockType != ast.HTMLBlockType2 {
				current.whole = append(current.whole, text.Line(words))
				current.lines = append(current.lines, text.Line(words))
			}
		case *gfmast.Table:
			current.addRows(node, data)
		}
		return ast.WalkContinue, nil
	})
	return all
}

// isBoldHeading is true for a paragraph that only names a part of a record, in bold.
func isBoldHeading(node ast.Node, data []byte) bool {
	isBold := node.ChildCount() == 1 && node.FirstChild().Kind() == ast.KindEmphasis
	if !isBold || node.Parent().Kind() != ast.KindDocument {
		return false
	}
	return (&section{title: strings.TrimSuffix(inline(node, data), ":")}).isPart()
}

func (s *section) addParagraph(node ast.Node, data []byte, inBody bool) {
	words := inline(node, data)
	if words == "" {
		return
	}
	lines := marked(node, data)
	s.whole = append(s.whole, text.Line(linkMark.ReplaceAllString(lines, "$1 ($2)")))
	for line := range strings.Lines(lines) {
		s.lines = append(s.lines, text.Line(line))
	}
	item := node.Parent()
	leadsToCode := node.NextSibling() != nil && node.NextSibling().Kind() == ast.KindFencedCodeBlock
	if (!strings.HasSuffix(words, ":") || leadsToCode) && !pointer.Match(node.Lines().Value(data)) {
		s.notes = append(s.notes, note{words: underParent(item, words, data)})
	}
	if item.Kind() == ast.KindListItem && item.FirstChild() == node && item.Parent().Parent().Kind() == ast.KindDocument {
		s.items = append(s.items, words)
	}
	if item.Kind() == ast.KindListItem && inBody {
		words = sentence(words)
	}
	s.blocks = append(s.blocks, words)
}

func (s *section) addCode(code string) {
	s.whole = append(s.whole, "`"+text.Line(code)+"`")
	if n := len(s.notes); n > 0 {
		s.notes[n-1].code = append(s.notes[n-1].code, code)
	}
	// Short code that a sentence leads up to is part of that sentence.
	n := len(s.blocks)
	if n > 0 && strings.HasSuffix(s.blocks[n-1], ":") && len(code) < maxClaim/2 && !strings.Contains(code, "#") {
		s.blocks[n-1] += " `" + text.Line(code) + "`."
	}
}

// addRows reads a table as prose, one row after another, and as fields.
func (s *section) addRows(table ast.Node, data []byte) {
	var rows [][]string
	var prose []string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells, words []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, text.Line(marked(cell, data)))
			words = append(words, inline(cell, data))
		}
		if len(rows) > 0 {
			s.rows = append(s.rows, words[0])
			s.notes = append(s.notes, note{words: strings.Join(words, ", ")})
		}
		rows = append(rows, cells)
		prose = append(prose, strings.Join(words, ", "))
	}
	s.addTable(rows)
	block := strings.Trim(strings.Join(prose, "; "), " ;,")
	s.whole = append(s.whole, block)
	if !slices.ContainsFunc(slices.Concat(rows...), func(cell string) bool { return fieldOf(cell) == statusField }) {
		s.blocks = append(s.blocks, block)
	}
}

func underParent(item ast.Node, words string, data []byte) string {
	if item.Kind() != ast.KindListItem || item.Parent().Parent().Kind() != ast.KindListItem {
		return words
	}
	return strings.TrimRight(inline(item.Parent().Parent().FirstChild(), data), ":.") + ": " + words
}

// inline is a block's words, with code in backticks and links as their text.
func inline(block ast.Node, data []byte) string {
	return text.Line(linkMark.ReplaceAllString(marked(block, data), "$1"))
}

// marked is a block's lines, with links as linkMark has them and without what is struck out.
func marked(block ast.Node, data []byte) string {
	var out strings.Builder
	_ = ast.Walk(block, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.CodeSpan:
			out.WriteByte('`')
		case *ast.Link:
			if entering {
				out.WriteString("⟦")
			} else {
				out.WriteString("¦" + string(node.Destination) + "⟧")
			}
		case *ast.RawHTML:
			// A placeholder such as <name> looks like a tag.
			if tag := node.Segments.Value(data); entering && bytes.HasPrefix(tag, []byte("<br")) {
				out.WriteByte('\n')
			} else if entering {
				out.Write(htmlTag.ReplaceAll(tag, nil))
			}
		case *gfmast.Strikethrough:
			// One tilde means "about" or a home folder more often than not.
			if bytes.HasPrefix(data[max(0, node.Pos()):], []byte("~~")) {
				return ast.WalkSkipChildren, nil
			}
			out.WriteByte('~')
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.AutoLink:
			if entering {
				out.Write(node.URL(data))
			}
		case *ast.Text:
			if entering {
				out.Write(node.Segment.Value(data))
				if node.SoftLineBreak() || node.HardLineBreak() {
					out.WriteByte('\n')
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}

// find returns the first section below the title whose heading starts with one
// of the names, trying them in turn, or an empty one.
func find(all []*section, names ...string) *section {
	for _, name := range names {
		for _, s := range all[min(2, len(all)):] {
			if s.titled(name) {
				return s
			}
		}
	}
	return &section{}
}

// below returns the subsections of a section.
func below(all []*section, parent *section) (children []*section) {
	for i, s := range all {
		if s == parent {
			for _, child := range all[i+1:] {
				if child.level <= parent.level {
					break
				}
				children = append(children, child)
			}
		}
	}
	return children
}
