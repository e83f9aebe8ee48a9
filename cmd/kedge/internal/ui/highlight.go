package ui

import (
	"html"
	"html/template"
	"slices"
	"strings"

	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

// span is a stretch of a text, in bytes.
type span struct {
	start, end int
	// hit is true for the one that a link leads to.
	hit bool
}

// wording is stored words, ready for the page.
type wording struct {
	Verbatim template.HTML
	// Formatted is empty if the words are shown only as they were said.
	Formatted template.HTML
}

// verbatim is said as it was written, with some spans marked.
func verbatim(said string, spans ...span) template.HTML {
	return mark([]string{said}, []string{""}, spans)
}

// formattedWith is said as Markdown, with its quotes marked. It is empty if that would hide one.
func formattedWith(said string, quotes []string) template.HTML {
	var runs, tags []string
	for rest := string(formatted(said)); rest != ""; {
		run, _, _ := strings.Cut(rest, "<")
		rest = rest[len(run):]
		tag := rest[:strings.IndexByte(rest, '>')+1]
		rest = rest[len(tag):]
		runs = append(runs, html.UnescapeString(run))
		tags = append(tags, tag)
	}
	spans := spansOf(strings.Join(runs, ""), quotes)
	if len(spans) < len(spansOf(said, quotes)) {
		return ""
	}
	return mark(runs, tags, spans)
}

// reasonIn is a part of a conclusion. Only a model's is formatted, since any other may quote a person.
func reasonIn(c *vault.Conclusion, part string) wording {
	part = text.Clean(part)
	w := wording{Verbatim: verbatim(part)}
	if c.Origin == vault.ByAgent || c.Origin == vault.ByModel {
		w.Formatted = formatted(part)
	}
	return w
}

// mark joins runs of text, each followed by a tag. A span that crosses tags is marked piece by piece.
func mark(runs, tags []string, spans []span) template.HTML {
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	offset := 0
	for i, run := range runs {
		done := 0
		for _, s := range spans {
			start := max(s.start-offset, done)
			end := min(s.end-offset, len(run))
			if start >= end || strings.TrimSpace(run) == "" {
				continue
			}
			opening := "<mark>"
			if s.hit {
				opening = `<mark id="hit">`
			}
			out.WriteString(html.EscapeString(run[done:start]) + opening + html.EscapeString(run[start:end]) + "</mark>")
			done = end
		}
		out.WriteString(html.EscapeString(run[done:]) + tags[i])
		offset += len(run)
	}
	return template.HTML(out.String())
}

// spansOf finds the first place of each quote.
func spansOf(said string, quotes []string) (spans []span) {
	for _, quote := range quotes {
		if start, end := boundary.FindQuote(said, quote); end > 0 {
			spans = append(spans, span{start: start, end: end})
		}
	}
	return spans
}

// around is a span of said with some whole words on each side.
func around(said string, s span, room int) (before, within, after string) {
	before = said[:s.start]
	if len(before) > room {
		before = before[len(before)-room:]
		before = "…" + strings.ToValidUTF8(before[strings.IndexAny(before, " \n")+1:], "")
	}
	return before, said[s.start:s.end], text.Clip(said[s.end:], room)
}
