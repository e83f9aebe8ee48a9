// Package offer reads what an agent put to a person, and which part of it a reply
// takes up. It goes by layout, labels and punctuation, so it works in any language.
package offer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/internal/text"
)

// Option is an item of a list.
type Option struct {
	// Line is verbatim. Title names the option, and Detail is what was said for or against it.
	Line, Title, Detail string
}

// List is a run of numbered, lettered or bulleted items.
type List struct {
	// Lead is the line that introduces it, and Heading the last heading above.
	Lead, Heading string
	// Word stands before each label, as "Option" does. It is in lower case.
	Word    string
	Style   Style
	Options []Option
}

// Style is how a list labels its items.
type Style int

// The styles.
const (
	Bullets Style = iota
	Numbers
	Letters
)

var (
	labelled = lazy.Regexp(`^(?:(\pL{2,}) ?\(?([1-9])|(\pL{2,}) (?:\(?([A-H])|\(([a-h]))|(\p{Han}+)([A-H]))(?:[.):]\s|[）：、]|\s[—–-]|\s\(|$)|^\(?([1-9A-Ha-h])(?:[.):]\s|[）：、])`)
	titleEnd = lazy.Regexp(`: |：| [—–-] |\. |。`)
	// remark is what follows a label that is the subject of a sentence, as in "(a) is simpler".
	remark = lazy.Regexp(`^(is|was|has|would|means) [^?]*$`)
	// loneLabel is a table's cell that holds a label and nothing else.
	loneLabel = lazy.Regexp(`^(\pL{2,} )?\(?[1-9A-Ha-h]$`)
	bold      = lazy.Regexp(`\*\*(.+?)\*\*`)
)

// Lists returns the lists of two items or more in a message, in the order in which they end.
func Lists(markdown string) []*List {
	var r reader
	fenced := false
	for line := range strings.SplitSeq(markdown, "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		} else if !fenced {
			r.read(line)
		}
	}
	return slices.DeleteFunc(r.lists, func(l *List) bool { return len(l.Options) < 2 })
}

type reader struct {
	lists         []*List
	lead, heading string
	// open is the list whose last item the next lines may describe.
	open *List
}

func (r *reader) read(line string) {
	trimmed := strings.TrimSpace(line)
	bulleted := text.HasAnyPrefix(trimmed, "- ", "* ", "• ")
	marked := strings.TrimLeft(trimmed, "#-• ")
	marked = strings.TrimPrefix(marked, "* ")
	inTable := strings.HasPrefix(marked, "|")
	if inTable {
		marked = rowAsItem(marked)
	}
	plain := prose.Plain(marked)
	switch label := labelled().FindStringSubmatch(plain); {
	case plain == "" || inTable && label == nil:
	case label != nil && !remark().MatchString(strings.TrimPrefix(plain, label[0])):
		word := strings.ToLower(cmp.Or(label[1], label[3], label[6]))
		style, position := positionOf(cmp.Or(label[2], label[4], label[5], label[7], label[8]))
		r.add(word, style, position, optionOf(trimmed, marked, strings.TrimPrefix(plain, strings.TrimRight(label[0], "("))))
	case r.describes(line, bulleted):
		last := &r.open.Options[len(r.open.Options)-1]
		if last.Title == "" {
			last.Title = trimStop(plain)
		} else if len(last.Detail) < detailLength {
			last.Detail = strings.TrimPrefix(last.Detail+"; "+trimStop(plain), "; ")
		}
	case bulleted:
		position := 0
		if r.open != nil && r.open.Style == Bullets {
			position = len(r.open.Options)
		}
		r.add("", Bullets, position, optionOf(trimmed, marked, plain))
	default:
		r.open = nil
		r.lead = plain
		if strings.HasPrefix(trimmed, "#") {
			r.heading = plain
		}
	}
}

// rowAsItem spells a row of a table as a list would: its label, its title, and the rest as its detail.
func rowAsItem(row string) string {
	var cells []string
	for cell := range strings.SplitSeq(strings.Trim(row, "|"), "|") {
		cells = append(cells, trimStop(prose.Plain(cell)))
	}
	if len(cells) > 1 && loneLabel().MatchString(strings.TrimSuffix(cells[0], ")")) {
		cells[1] = strings.TrimSuffix(cells[0], ")") + ") " + cells[1]
		cells = cells[1:]
	}
	return cells[0] + ": " + strings.Join(cells[1:], "; ")
}

// detailLength is about as much as a reason can be and still be read.
const detailLength = 160

// describes reports whether a line belongs to the item above it.
func (r *reader) describes(line string, bulleted bool) bool {
	if r.open == nil {
		return false
	}
	if unicode.IsSpace(rune(line[0])) || bulleted && r.open.Style != Bullets {
		return true
	}
	// An item that is only a heading is explained by the paragraph below it.
	last := r.open.Options[len(r.open.Options)-1]
	return last.Detail == "" && text.HasAnyPrefix(last.Line, "#", "**") && !strings.HasPrefix(line, "#") && !prose.CuesIn(line).Has(prose.Asks)
}

// add continues the latest list of a style, which other lists may be nested in, or starts one.
func (r *reader) add(word string, style Style, position int, option Option) {
	outer := r.open
	r.open = nil
	if position == 0 {
		r.open = &List{Lead: r.lead, Heading: r.heading, Word: word, Style: style}
		if outer != nil && outer.Style != style {
			// A list inside an item is about that item.
			r.open.Lead = outer.Options[len(outer.Options)-1].Title
		}
	}
	for i := len(r.lists) - 1; i >= 0 && r.open == nil; i-- {
		if l := r.lists[i]; l.Word == word && l.Style == style && len(l.Options) == position {
			r.open = l
			r.lists = slices.Delete(r.lists, i, i+1)
		}
	}
	if r.open != nil {
		r.open.Options = append(r.open.Options, option)
		r.lists = append(r.lists, r.open)
	}
}

func positionOf(label string) (Style, int) {
	if first := unicode.ToLower(rune(label[0])); unicode.IsLetter(first) {
		return Letters, int(first - 'a')
	}
	return Numbers, int(label[0] - '1')
}

// optionOf takes as the title what is in bold at the start, or else the first clause.
func optionOf(line, marked, words string) Option {
	// An option of a question tool may bring a label of its own.
	words = trimStop(labelled().ReplaceAllString(trimStop(words), ""))
	words = strings.TrimPrefix(words, "- ")
	title := words
	if end := titleEnd().FindStringIndex(words); end != nil && !opensQuote(words[:end[0]]) {
		title = words[:end[0]]
	}
	if match := bold().FindStringSubmatch(marked); match != nil && !prose.CuesIn(words).Has(prose.Asks) {
		stressed := trimStop(labelled().ReplaceAllString(match[1], ""))
		rest, leads := strings.CutPrefix(words, stressed)
		if leads && stressed != "" && text.HasAnyPrefix(rest, " (", " -", " —", ":", ".") {
			title = stressed
		}
	}
	detail := strings.TrimPrefix(trimStop(words[len(title):]), "- ")
	if inner, opened := strings.CutPrefix(detail, "("); opened && strings.Index(inner, ")") == len(inner)-1 {
		detail = strings.TrimSuffix(inner, ")")
	}
	return Option{Line: line, Title: trimStop(title), Detail: detail}
}

func opensQuote(words string) bool {
	return strings.Count(words, "`")%2 == 1 || strings.Count(words, `"`)%2 == 1
}

func trimStop(s string) string { return strings.Trim(s, " .:;—–。：") }
