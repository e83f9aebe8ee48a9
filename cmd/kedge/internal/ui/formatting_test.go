package ui

import (
	"html"
	"strings"
	"testing"
)

func textOf(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag().ReplaceAllString(markup, ""))), " ")
}

func TestFormattingLosesNoCharacter(t *testing.T) {
	for _, said := range []string{
		"1. yes\n4. yes\n5. no",
		"3) c\n3) d\n   - e\n   + f",
		"- retries = 7\n+ retries = 3",
		"| if | then |\n|---|---|\n| a || b | stop |",
		"| if | then |\n|---|---|\n| a | b | stop |",
		"| if | then |\n|---|---|\n| a \\| b |",
		">= 5 is needed\n> quoted",
		"above\n\n---\n\n___",
		`Delete __init__.py, match src/**/*.go and **/a, take 2*3*4 or 2**3**4, see ^a\.b$ in C:\Users\.ssh &amp; <b>`,
	} {
		if got := textOf(string(formatted(said))); got != strings.Join(strings.Fields(said), " ") {
			t.Errorf("%q reads %q", said, got)
		}
	}
}

func TestWhatFormattingWouldChangeIsNotFormatted(t *testing.T) {
	for _, said := range []string{"make \\\nall", "```sh title=run\nmake\n```", "~~~\nmake\n~~~"} {
		if got := formatted(said); got != "" {
			t.Errorf("%q became %q", said, got)
		}
	}
}

func TestQuotesAreMarkedThroughFormatting(t *testing.T) {
	for _, c := range []struct{ said, quote, want string }{
		{"Use **a < b** & stop.", "a < b & stop", "<strong><mark>a &lt; b</mark></strong><mark> &amp; stop</mark>."},
		{"1. one\n4. two", "one 4. two", "<span><mark>4.</mark></span> <div><mark>two</mark>"},
		{"**strong** words", "strong>", "<strong><mark>strong</mark></strong> words"},
		{"| a | b |\n|---|---|\n| one | two |", "two", "<td><mark>two</mark></td>"},
		{"```go\nreturn nil\n```", "nil", "<small>go</small> <code>return <mark>nil</mark>"},
	} {
		if got := string(formattedWith(c.said, []string{c.quote})); !strings.Contains(got, c.want) {
			t.Errorf("%q in %q: got %q, want %q in it", c.quote, c.said, got, c.want)
		}
	}
}

func FuzzWordsKeepTheirSubstance(f *testing.F) {
	f.Add("1. **a** `b`\n\n| c | d |\n|-|-|\n| e | <f> |", "b")
	f.Add("-\n-\t\n1.", "-")
	f.Fuzz(func(t *testing.T, stored, quote string) {
		said := masker{}.text(stored)
		quotes := []string{quote}
		marked := string(verbatim(said, spansOf(said, quotes)...))
		if got := html.UnescapeString(anyTag().ReplaceAllString(marked, "")); got != said {
			t.Errorf("%q reads %q", said, got)
		}
		want := textOf(string(formatted(said)))
		if got := textOf(string(formattedWith(said, quotes))); got != "" && got != want {
			t.Errorf("marking turned %q into %q", want, got)
		}
	})
}
