package diff

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"kedge/internal/redact"
)

func patchOf(f *File) string {
	var out strings.Builder
	for _, line := range f.Lines {
		out.WriteString(string(line.Sign) + strings.TrimSpace(line.Text) + "|")
	}
	return out.String()
}

func TestCompare(t *testing.T) {
	for _, test := range []struct{ name, before, after, want string }{
		{"a changed line", "a\nb\nc\n", "a\nx\nc\n", " a|-b|+x| c|"},
		{"white space", "a b\r\nc\r\n", "\n\ta   b\n\nc", " a   b| c|"},
		{"a new file", "", "a\n", "+a|"},
		{"a deleted file", "a\n", "", "-a|"},
		{"repeated lines", "x\n}\n}\n}\ny\n", "p\n}\n}\n}\nq\n", "-x|+p| }| }| }|-y|+q|"},
		{"a moved line", "a\nb\nc\nd\n", "b\nc\nd\na\n", "-a| b| c| d|+a|"},
	} {
		if got := patchOf(Compare("f", "f", test.before, test.after)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAnAcceptedEditIsNoLongerAChange(t *testing.T) {
	first := Compare("f", "f", "a\nb\nc\nd\n", "a\nB\nc\nd\n").Edits()
	rest := Compare("f", "f", "a\nb\nc\nd\n", "a\nB\nc\nD\n").Accept(func(edit string) bool { return slices.Contains(first, edit) })
	if got := patchOf(rest); got != " a| B| c|-d|+D|" {
		t.Errorf("got %q", got)
	}
	if changed, total := rest.Extent(); changed != 1 || total != 4 {
		t.Errorf("%d of %d lines changed", changed, total)
	}
}

func TestALineInTheMiddleOfAKeyIsMasked(t *testing.T) {
	key := func(middle string) string {
		body := strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n", 5)
		return "-----BEGIN PRIVATE KEY-----\n" + body + middle + "\n" + body + "-----END PRIVATE KEY-----\n"
	}
	f := Compare("f", "f", key("oldsecretpart")+"limit = 1\n", key("newsecretpart")+"limit = 2\n")
	f.Redact(redact.BuiltIn)
	if got := patchOf(f); strings.Contains(got, "secretpart") || strings.Contains(got, "MIIE") || !strings.Contains(got, "+limit = 2") {
		t.Errorf("got %q", got)
	}
}

func TestFindQuote(t *testing.T) {
	const before = "func refund(order Order) error {\n\tgateway.Refund(order.ID, 30)\n\tlog(order)\n\tflush()\n}\n"
	const after = "func refund(order Order) error {\n\tif refunded[order.ID] {\n\t\treturn nil\n\t}\n\tflush()\n" +
		"\tgateway.Refund(order.ID, 45)\n\tlog(order)\n\tflush()\n}\n"
	hunks := Compare("f", "f", before, after).Hunks()
	for quote, want := range map[string]error{
		"if refunded[order.ID] {":                nil,
		"+  if   refunded[order.ID] {":           nil,
		"-gateway.Refund(order.ID, 30)":          nil,
		"refunded[order.ID]":                     nil,
		"if refunded[order.ID] {\nreturn nil\n}": nil,
		"":                                       ErrNotChanged,
		"if alreadyRefunded(order) {":            ErrNotChanged,
		"if refunded[order.ID] {\ninvented()":    ErrNotChanged,
		"func refund(order Order) error {":       ErrNotChanged,
		"-if refunded[order.ID] {":               ErrNotChanged,
		"return nil":                             ErrScrap,
		"}":                                      ErrScrap,
		"+":                                      ErrScrap,
		"45":                                     ErrScrap,
		"flush()":                                ErrScrap,
		"gateway.Refund(order.ID":                ErrScrap,
	} {
		if _, err := FindQuote(hunks, quote); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", quote, err, want)
		}
	}
}

func TestAMarkStandsWhileItsChangeDoes(t *testing.T) {
	const before = "open()\nlock(jobs)\nwork(jobs)\nsave(jobs)\n"
	for _, test := range []struct{ name, after, quote string }{
		{"added", before + "retry(jobs)\n", "retry(jobs)"},
		{"removed", "open()\nwork(jobs)\nsave(jobs)\n", "lock(jobs)"},
		{"moved", "open()\nwork(jobs)\nsave(jobs)\nlock(jobs)\n", "+lock(jobs)"},
	} {
		f := Compare("f", "f", before, test.after)
		quoted, err := FindQuote(f.Hunks(), test.quote)
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		mark, _ := f.Mark(quoted.Line)
		for content, want := range map[string]bool{test.after: true, "// other\n" + test.after: true, before: false, "// other\n" + before: false} {
			if _, stands := mark.In(content); stands != want {
				t.Errorf("%s: in %q it is %v", test.name, content, stands)
			}
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add("a\nb\nlimit = 10\n", "b\na\nlimit = 20\n", "+limit = 20")
	f.Fuzz(func(t *testing.T, before, after, quote string) {
		file := Compare("f", "f", before, after)
		for content, other := range map[*string]Sign{&before: Added, &after: Removed} {
			lines := slices.DeleteFunc(slices.Clone(file.Lines), func(line Line) bool { return line.Sign == other })
			if !slices.Equal(keysOf(lines), keysOf(split(*content, Same))) {
				t.Fatalf("the comparison does not give back %q", *content)
			}
		}
		file.Redact(redact.BuiltIn)
		quoted, err := FindQuote(file.Hunks(), quote)
		if err != nil {
			return
		}
		mark, _ := file.Mark(quoted.Line)
		if _, stands := mark.In(before); stands || quoted.Line.Sign == Same {
			t.Fatalf("%q was taken for a change", quote)
		}
	})
}
