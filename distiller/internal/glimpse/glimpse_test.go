package glimpse_test

import (
	"slices"
	"strings"
	"testing"

	"kedge/distiller/internal/glimpse"
)

func TestConstants(t *testing.T) {
	talk := glimpse.Of("Keep maxTries low. The upload limit matters, and so does a port.")
	for line, want := range map[string]string{
		"const maxTries = 7":                             "maxTries = 7",
		"\tmaxTries    = 7 // an eighth is too late":     "maxTries = 7",
		"export const UPLOAD_LIMIT: number = 20 * 1024;": "UPLOAD_LIMIT: number = 20 * 1024",
		"static final String UPLOAD_LIMIT = \"big\";\r":  `UPLOAD_LIMIT = "big"`,
		"maxTries = 7 + extra":                           "",
		"port = 80":                                      "",
		"const otherLimit = 3":                           "",
	} {
		got := ""
		for _, check := range talk.Constants("a.go", line+"\n") {
			got += string(check.Value)
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}

func TestQuoted(t *testing.T) {
	got := glimpse.Of("Keep `io.Pipe()` and `defer done()` in `sendBatch`.").Quoted(map[string]string{
		"a.go": "func sendBatch() { io.Pipe(); defer done() }", "b.go": "defer done()", "a_test.go": "io.Pipe()",
	})
	if len(got) != 1 || got[0].File != "a.go" || got[0].Value != "io.Pipe()" {
		t.Errorf("got %v", got)
	}
}

func TestExcerptsPutTheMostTalkedOfFirst(t *testing.T) {
	got := glimpse.Of("drainQueue calls sendMail, and sendMail blocks").Excerpts(map[string]string{
		"a.go": "package a\n\nfunc drainQueue() {}\n" + strings.Repeat("\n", 20) + "func neverNamed() {}\n",
		"b.py": "# Blocks for a minute.\ndef sendMail():\n    pass\n",
	})
	want := []string{"b.py:1\n| # Blocks for a minute.\n| def sendMail():\n| pass", "a.go:3\n| func drainQueue() {}"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLinesAreThoseThatBearOnTheTalk(t *testing.T) {
	talk := glimpse.Of("Should invoices be rounded per line?")
	const rule = "Invoices are rounded once."
	if got := talk.Lines([]string{strings.Repeat("Tabs, not spaces.\n", 500), rule}); !slices.Equal(got, []string{"| " + rule}) {
		t.Errorf("long documents gave %q", got)
	}
	if got := talk.Lines([]string{"Tabs, not spaces.", rule}); !slices.Equal(got, []string{"| " + rule, "| Tabs, not spaces."}) {
		t.Errorf("short documents gave %q", got)
	}
}
