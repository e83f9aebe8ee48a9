package reply

import (
	"strings"
	"testing"

	"kedge/internal/offer"
)

const loggers = "1. winston: familiar.\n2. pino: fast.\n\nI recommend winston. Which one?"

func titles(options []offer.Option) string {
	var all []string
	for _, option := range options {
		all = append(all, option.Title)
	}
	return strings.Join(all, ",")
}

func TestWhatAReplyAnswers(t *testing.T) {
	const findings = "I found two faults:\n1. A leak in the pool.\n2. A typo in the help.\n\nShall I go on?"
	const asked = "Where do jobs live?\n1. **Redis**: quick\n2. **Redis cluster**: safe\n\n"
	for _, row := range []struct{ message, turn, to, chosen, declined string }{
		{loggers, "2", "", "pino", "winston"},
		{loggers, "the second one please", "", "pino", "winston"},
		{loggers, "pino", "", "pino", "winston"},
		{loggers, "not 1", "", "", "winston"},
		{loggers, "can you explain 2?", "2. pino: fast.", "", ""},
		{"A) Warten\nB) Abbrechen\n\nWas nun?", "B", "", "Abbrechen", "Warten"},
		{findings, "go on and fix 1, the other can wait", "", "A leak in the pool", ""},
		{"Retries can stop at 7. Shall I?", "yes", "Retries can stop at 7. Shall I?", "", ""},
		{"I'll store the cart in a cookie.", "No, on the server.", "I'll store the cart in a cookie.", "", ""},
		{"I mocked the clock. The tests pass.", "Don't mock anything", "I mocked the clock.", "", ""},
		{"We'll use a longer timeout.", "No mocks.", "", "", ""},
		{"We'll use a longer timeout.", "Use this name for the flag: --wait", "", "", ""},
		{asked, `"Where do jobs live?"="Redis cluster"`, "Where do jobs live?", "Redis cluster", "Redis"},
		{asked, `"Where do jobs live?"="Not in Redis"`, "Where do jobs live?", "", ""},
	} {
		r := Read(row.turn, []string{row.message})[0]
		got := [3]string{r.To, titles(r.Chosen), titles(r.Declined)}
		if want := [3]string{row.to, row.chosen, row.declined}; got != want {
			t.Errorf("%q: got %q, want %q", row.turn, got, want)
		}
	}
}

func TestALabelFindsItsOptionsInAnEarlierMessage(t *testing.T) {
	r := Read("let's do 2", []string{loggers, "Both are installed."})[0]
	if titles(r.Chosen) != "pino" {
		t.Errorf("got %+v, want pino", r)
	}
}

func TestForce(t *testing.T) {
	for turn, want := range map[string]Force{
		"thanks, looks great":                          None,
		"2031-01-02 10:11:12 ERROR must never be null": None,
		"why is the build slow?":                       Passing,
		"run the linter":                               Passing,
		"Stop at 7 retries":                            Task,
		"Add a page that lists invoices":               Task,
		"The header should stay fixed":                 Choice,
		"I don't like that name, any others?":          Choice,
		"b":                                            Choice,
		`"Which queue?"="River"`:                       Choice,
		"Never push to main":                           Rule,
	} {
		if got := Weigh(turn); got != want {
			t.Errorf("%q: got %d, want %d", turn, got, want)
		}
	}
}

func TestPastedTextIsLeftOut(t *testing.T) {
	const trace = "TypeError: x must be set\n    at run (a.js:1:2)\n    at main (b.js:3:4)\n"
	for turn, want := range map[string]string{
		"It fails:\n" + trace + "Leave the parser alone.":              "It fails:\n…\nLeave the parser alone.",
		"See\n```\n" + trace + "```\nand fix it":                       "See\n…\nand fix it",
		"Call it so:\n```go\nCharge(id)```":                            "Call it so:\n```go\nCharge(id)\n```",
		"Two things:\n- keep the ids\n  - even old ones":               "Two things:\n- keep the ids\n  - even old ones",
		"pool.go:12: we should close this":                             "pool.go:12: we should close this",
		"Look\n" + strings.Repeat(trace, 5000) + "Keep the old names.": "Look\n…\nKeep the old names.",
	} {
		if got := ownWords(turn); got != want {
			t.Errorf("%.60q: got %.200q, want %q", turn, got, want)
		}
	}
}

func TestALongPageKeepsItsEndsAndItsRules(t *testing.T) {
	filler := strings.Repeat("The depot has a gate and a yard. ", 60)
	got := ownWords("Build this. " + filler + "Prices must be in cents. " + filler + "Start with the cart.")
	want := "Build this. The depot has a gate and a yard. … Prices must be in cents. … Start with the cart."
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("not 1, do b\n```\nERROR x", loggers)
	f.Fuzz(func(t *testing.T, turn, message string) {
		if len(Read(turn, []string{message})) == 0 {
			t.Error("a turn gave no reply")
		}
	})
}
