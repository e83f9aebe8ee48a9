package git

import (
	"slices"
	"strings"
	"testing"

	"kedge/internal/text"
)

func TestBlamedLinesAreAReadersLines(t *testing.T) {
	// Each of git's lines gets the next letter as its commit.
	for content, want := range map[string][]BlamedLine{
		"one\ntwo\n":                 {{"one", "a"}, {"two", "b"}},
		"\xef\xbb\xbfone\r\ntwo\r\n": {{"one", "a"}, {"two", "b"}},
		"one\rtwo\nthree\n":          {{"one", "a"}, {"two", "a"}, {"three", "b"}},
		// The first byte of U+4E0A is that of a line feed.
		"\xff\xfex\x00\x0a\x4e\n\x00y\x00\n":   {{"x上", "a"}, {"y", "c"}},
		"\xfe\xff\x00x\x00\r\x00\n\x00y\x00\n": {{"x", "a"}, {"y", "b"}},
	} {
		var raw []BlamedLine
		for line := range strings.Lines(content) {
			raw = append(raw, BlamedLine{line, string(rune('a' + len(raw)))})
		}
		if got := decodeBlame(raw); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func FuzzBlame(f *testing.F) {
	header := strings.Repeat("a", 40) + " 1 1 1\nauthor x\n"
	f.Add(header + "\tone\r\n" + header + "\ttwo")
	f.Add(header + "\t\xff\xfex\x00\n" + header + "\t\x00\r\x00\n")
	f.Fuzz(func(t *testing.T, out string) {
		raw := parseBlame(out)
		var content strings.Builder
		for _, line := range raw {
			content.WriteString(line.Text)
		}
		var texts []string
		for _, line := range decodeBlame(raw) {
			texts = append(texts, line.Text)
			if hashOrNothing(line.Commit) != line.Commit {
				t.Errorf("%q is no commit", line.Commit)
			}
		}
		got := strings.TrimRight(strings.Join(texts, "\n"), "\n")
		want := strings.TrimRight(text.Decode([]byte(content.String())), "\n")
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
