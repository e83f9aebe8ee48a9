//go:build unix

package test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"kedge/hooks"
	"kedge/internal/testbox"
)

const (
	loggerOptions = "1. winston: familiar.\n2. pino: fast.\n\nI recommend winston because the team knows it. Which one?"
	refusedWith   = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
)

// argue adds more of the agent's reasoning than a pack can hold.
func argue(s *testbox.Session) *testbox.Session {
	p := newProse()
	for range 120 {
		s.Agent("The root cause is " + p.words(5) + ", because " + p.words(8) + " silently fails.")
	}
	return s
}

func TestARestoreGivesEachReplyWithWhatItAnswered(t *testing.T) {
	b := newBox(t)
	options := []fields{{"label": "Redis", "description": "quick"}, {"label": "Postgres", "description": "one server"}}
	question := fields{"questions": []fields{{"question": "Where do jobs live?", "options": options}}}
	s := b.Session().User("Set up the service").
		Agent(loggerOptions).User("2").
		Agent("Want me to cap the retries of the billing client at 7?").User("yes").
		Agent("I'll store the cart in a cookie.").User("No, on the server.").
		Tool("AskUserQuestion", question, `User has answered your questions: "Where do jobs live?"="Postgres".`, false).
		Bash("npm install left-pad", refusedWith+"we vendor such things", true).
		Agent("Done.").User("thanks, looks great").
		User("2031-01-02 10:11:12 ERROR the token must never be empty\n    at run (a.js:1:2)")
	pack := b.compact(argue(s))
	b.inOrder(pack,
		`User: 2 [picks "pino: fast"; not "winston"]`,
		`User: yes [in reply to "Want me to cap the retries of the billing client at 7?"]`,
		`User: No, on the server. [in reply to "I'll store the cart in a cookie."]`,
		`User: Postgres [in reply to "Where do jobs live?"; that is "one server"; not "Redis"]`,
		`User: we vendor such things [refusing Bash npm install left-pad]`,
		"Agent: The root cause")
	b.Lacks(pack, "recommend winston", "looks great", "token must never")
}

func TestTheBudgetGoesToThePersonThenToWhatWasRuledOut(t *testing.T) {
	b := newBox(t)
	s := b.Session().User("Find the double charge").
		Agent("Clock skew is not the cause. Both hosts read one time source.")
	rule := "Never touch the payments schema" + strings.Repeat(", nor the ledger of that quarter", 6) + "."
	argue(s).User(rule)
	for budget, want := range map[string][3]bool{"460": {true}, "560": {true, true}, "2000": {true, true, true}} {
		b.Setenv("KEDGE_RECALL_COMPACT_BUDGET", budget)
		pack := b.compact(s)
		got := [3]bool{
			strings.Contains(pack, rule),
			strings.Contains(pack, "Ruled out: Clock skew is not the cause. Both hosts read one time source."),
			strings.Contains(pack, "root cause"),
		}
		if got != want {
			t.Errorf("in %s units: got %v, want %v:\n%s", budget, got, want, pack)
		}
	}
}

func TestAnInstructionComesOnlyWithWhatOverridesIt(t *testing.T) {
	b := newBox(t)
	p := newProse()
	s := b.Session().User("Tidy the service").User("Always indent with tabs.")
	for n := range 200 {
		s.User("Never rename " + p.words(8) + ".")
		if n == 100 {
			s.User("I prefer spaces to indent.").User("Indent with tabs only in Go.")
		}
	}
	b.inOrder(b.compact(s), "Always indent with tabs.", "Indent with tabs only in Go.")

	back := b.Session().User("Pick a tool").User("Use yarn here.").User("Use pnpm here.").User("Use yarn here.")
	b.inOrder(b.compact(back), "Use pnpm here.", "Use yarn here.")
}

func TestTheWordsOfAWithdrawnNoteAreNotRestored(t *testing.T) {
	const said = "Always lock jobs with a mutex, because a database lock costs a round trip."
	for name, withdraw := range map[string]func(b box, id string){
		"dropped": func(b box, id string) { b.kedge("drop", id) },
		"superseded": func(b box, id string) {
			b.add(fields{"claim": "Jobs take a row lock.", "links": []fields{{"rel": "supersedes", "to": id}}})
		},
		"broken": func(b box, id string) {
			b.add(fields{"claim": b.Get(id).Claim, "premises": keyPremise("One runs.", "values.yaml", "replicas", "1")})
			b.Write("values.yaml", "replicas: 3\n")
		},
	} {
		for _, marked := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " marked=", marked), func(t *testing.T) {
				b := newBox(t)
				b.Write("values.yaml", "replicas: 1\n")
				s := b.Session().User("Look at the queue").Agent("It has one worker.")
				if marked {
					b.fire(hooks.Stop, s.User("Bill in cents."), nil)
					b.Setenv("CLAUDE_CODE_SESSION_ID", s.ID)
					b.kedge("mark", said)
					b.Setenv("CLAUDE_CODE_SESSION_ID", "")
				} else {
					b.end(s.User(said + "\nBill in cents."))
				}
				b.Has(b.compact(s), "with a mutex")
				for _, c := range b.list() {
					if strings.Contains(c.Claim, "mutex") {
						withdraw(b, c.ID)
					}
				}
				pack := b.compact(s)
				b.Has(pack, "Bill in cents.")
				for line := range strings.Lines(pack) {
					if !strings.HasPrefix(line, "NO LONGER HOLDS") {
						b.Lacks(line, "mutex")
					}
				}
			})
		}
	}
}

func TestALongSessionKeepsItsEarlyRulesAndItsLatestTurns(t *testing.T) {
	b := newBox(t)
	p := newProse()
	s := b.Session()
	for n := range 700 {
		s.User("Add the " + p.words(4) + ".").Agent("The " + p.words(12) + ".")
		switch n {
		case 40:
			s.User("Never touch the payments schema.")
		case 200:
			s.Agent(loggerOptions).User("2")
		}
	}
	s.User("Now port the exporter.")
	b.kedge("import", s.Path)
	wanted := []string{"Never touch the payments schema.", `User: 2 [picks "pino`, "Now port the exporter."}
	// On a slow machine the outline takes more than one restore to make.
	b.eventually("the early turns", func() bool { return strings.Contains(b.compact(s), wanted[0]) })
	b.inOrder(b.compact(s), wanted...)
	b.inOrder(b.compact(s.User("Leave the importer alone.")), append(wanted, "Leave the importer alone.")...)

	outline := b.Project().Path("cache", "outline-"+s.ID)
	b.Lacks(b.Read(outline), "payments")
	b.Must(os.WriteFile(outline, []byte(`[{"id": 7`), 0o600))
	b.Has(b.compact(s), "Leave the importer alone.")
}
