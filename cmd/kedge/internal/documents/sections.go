package documents

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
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
	notes []string
	// links are the destinations of its links.
	links []string
}

func (s *section) prose() string { return strings.Join(s.blocks, "\n\n") }

// sentence ends a list item, so that it can run on into the next.
func sentence(s string) string {
	if s == "" || strings.ContainsAny(s[len(s)-1:], ".:;!?") {
		return s
	}
	return s + "."
}

// A table is read as its rows, one after another.
var (
	tableRule  = regexp.MustCompile(`\|( *:?-+:? *\|)+ \|`)
	tableMarks = strings.NewReplacer(" | | ", "; ", " | ", ", ", "| |", "; ", "|", ", ")
)

var pointer = regexp.MustCompile(`(?i)\[[^]]*\]\([^):]*\.md\)`)

// sections parses Markdown. The first has no title, and holds what precedes any heading.
func sections(markdown string) []*section {
	data := []byte(markdown)
	all := []*section{{}}
	root := goldmark.DefaultParser().Parse(source.NewReader(data))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		current := all[len(all)-1]
		switch node := node.(type) {
		case *ast.Heading:
			all = append(all, &section{title: inline(node, data), level: node.Level})
		case *ast.Paragraph, *ast.TextBlock:
			words := inline(node, data)
			if words == "" {
				break
			}
			if strings.HasPrefix(words, "|") {
				words = strings.Trim(tableMarks.Replace(tableRule.ReplaceAllString(words, "|")), " ;,")
			}
			item := node.Parent()
			if !strings.HasSuffix(words, ":") && !pointer.Match(node.Lines().Value(data)) {
				current.notes = append(current.notes, underParent(item, words, data))
			}
			if item.Kind() == ast.KindListItem && item.FirstChild() == node && item.Parent().Parent().Kind() == ast.KindDocument {
				current.items = append(current.items, words)
			}
			if item.Kind() == ast.KindListItem && len(all) > 2 {
				words = sentence(words)
			}
			current.blocks = append(current.blocks, words)
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			// Short code that a sentence leads up to is part of that sentence.
			if n := len(current.blocks); n > 0 && strings.HasSuffix(current.blocks[n-1], ":") {
				code := text.Line(string(node.Lines().Value(data)))
				if len(code) < maxClaim/2 && !strings.Contains(code, "#") {
					current.blocks[n-1] += " `" + code + "`."
				}
			}
		case *ast.Link:
			current.links = append(current.links, string(node.Destination))
		}
		return ast.WalkContinue, nil
	})
	return all
}

func underParent(item ast.Node, words string, data []byte) string {
	if item.Kind() != ast.KindListItem || item.Parent().Parent().Kind() != ast.KindListItem {
		return words
	}
	return strings.TrimRight(inline(item.Parent().Parent().FirstChild(), data), ":.") + ": " + words
}

// inline is a block's words, with code in backticks and links as their text.
func inline(block ast.Node, data []byte) string {
	var out strings.Builder
	_ = ast.Walk(block, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.CodeSpan:
			out.WriteByte('`')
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
					out.WriteByte(' ')
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return text.Line(out.String())
}

// find returns the first section below the title whose heading starts with one
// of the names, trying them in turn, or an empty one.
func find(all []*section, names ...string) *section {
	for _, name := range names {
		for _, s := range all[min(2, len(all)):] {
			if strings.HasPrefix(strings.ToLower(strings.TrimLeft(s.title, "0123456789. ")), name) {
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
