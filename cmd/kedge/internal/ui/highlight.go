package ui

import (
	"html"
	"html/template"
	"slices"
	"strings"

	"kedge/internal/text"
	"kedge/vault/boundary"
)

// highlight is said as it was written, with the first place of each quote
// marked. It is empty if no quote is there.
func highlight(said string, quotes ...string) template.HTML {
	marked, _ := mark(template.HTML(html.EscapeString(text.Clean(said))), quotes)
	return marked
}

// highlightMarkdown is highlight for formatted text. It is empty if formatting
// would hide a quote, as it does with one that runs over a list's numbers.
func highlightMarkdown(said string, quotes ...string) template.HTML {
	_, plain := mark(template.HTML(html.EscapeString(said)), quotes)
	if plain == 0 {
		return ""
	}
	formatted, err := markdown(said)
	if err != nil {
		return ""
	}
	marked, found := mark(formatted, quotes)
	if found < plain {
		return ""
	}
	return marked
}

// mark finds quotes in the text between the tags of safe markup, and counts
// them. A quote that crosses tags is marked piece by piece.
func mark(markup template.HTML, quotes []string) (marked template.HTML, found int) {
	if len(quotes) == 0 {
		return "", 0
	}
	var tags, runs []string
	for rest := string(markup); rest != ""; {
		run, after, _ := strings.Cut(rest, "<")
		tag := after[:strings.IndexByte(after, '>')+1]
		runs = append(runs, html.UnescapeString(run))
		tags = append(tags, tag)
		rest = after[len(tag):]
	}
	spans := spansOf(strings.Join(runs, ""), quotes)
	if len(spans) == 0 {
		return "", 0
	}
	var out strings.Builder
	offset := 0
	for i, run := range runs {
		done := 0
		for _, span := range spans {
			start := max(span[0]-offset, done)
			end := min(span[1]-offset, len(run))
			if start < end && strings.Trim(run, "\n") != "" {
				out.WriteString(html.EscapeString(run[done:start]))
				out.WriteString("<mark>" + html.EscapeString(run[start:end]) + "</mark>")
				done = end
			}
		}
		out.WriteString(html.EscapeString(run[done:]))
		if tags[i] != "" {
			out.WriteString("<" + tags[i])
		}
		offset += len(run)
	}
	return template.HTML(out.String()), len(spans)
}

func spansOf(said string, quotes []string) (spans [][2]int) {
	for _, quote := range quotes {
		if start, end := boundary.FindQuote(said, quote); end > 0 {
			spans = append(spans, [2]int{start, end})
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	return spans
}
