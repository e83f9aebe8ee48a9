//go:build unix

package test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kedge/internal/testbox"
	"kedge/vault"
)

const queueOptions = `Three options for the invoice queue:

1. **RabbitMQ**: retries come built in, but ops must run it.
2. **A Postgres table**: one transaction covers the job and its row.
3. **Cron polling**: an invoice can wait a minute.

I recommend RabbitMQ because retries come built in. Which do you want?`

func rejectedIn(c *vault.Conclusion) (options []string) {
	for _, rejected := range c.Rejected {
		options = append(options, rejected.Option)
	}
	return options
}

func TestATerseReplyIsResolvedAgainstItsOptions(t *testing.T) {
	for reply, chosen := range map[string]string{
		"2": "A Postgres table", "the second one": "A Postgres table", "not 1, do 3": "Cron polling", "postgres": "A Postgres table",
		"die zweite": "A Postgres table", "第二个": "A Postgres table", "yes": "RabbitMQ",
		"what would 2 cost?": "", "run the tests first": "", "we have 3 invoices stuck": "",
	} {
		b := newBox(t)
		got := b.distilled(func(s *testbox.Session) { s.User("Invoices get lost.").Agent(queueOptions).User(reply) })
		if chosen == "" {
			if len(got) > 0 {
				t.Errorf("%q gave %q", reply, got[0].Claim)
			}
			continue
		}
		if len(got) != 1 {
			t.Fatalf("%q gave %s", reply, b.kedge("list"))
		}
		c := got[0]
		b.Has(c.Claim, "invoice queue", chosen)
		if lost := rejectedIn(c); len(lost) != 2 || slices.Contains(lost, chosen) || c.Rejected[0].Because == "" || c.Why == "" {
			t.Errorf("%q gave the reason %q and rejected %+v", reply, c.Why, c.Rejected)
		}
		if first := c.Evidence[0]; first.Quote != reply || first.Speaker != "user" || c.Basis != vault.Stated {
			t.Errorf("%q is quoted as %+v, and %s", reply, first, c.Basis)
		}
	}
}

func TestAPickIsFoundAcrossDistillingsAndIsAboutWhatWasEdited(t *testing.T) {
	b := newBox(t)
	b.Write("fila.go", "package fila\n")
	s := b.Session().User("As faturas somem.").Agent("Onde guardar a fila de faturas?\n\nA) Em memória: some ao reiniciar.\nB) Numa tabela: sobrevive.\n\nQual?")
	b.end(s)
	b.end(s.User("b").Tool("Edit", fields{"file_path": filepath.Join(b.Project().Checkout.Root, "fila.go")}, "ok", false))
	got := b.list()
	if len(got) != 1 || got[0].Claim != "Onde guardar a fila de faturas: Numa tabela." || !slices.Equal(got[0].Files, []string{"fila.go"}) {
		t.Errorf("got %s", b.kedge("list", "--json"))
	}
}

func TestEachAnswerToAQuestionToolIsANote(t *testing.T) {
	b := newBox(t)
	question := func(words, one, other string) fields {
		options := []fields{{"label": one, "description": "Why " + one + " fits."}, {"label": other, "description": "What " + other + " costs."}}
		return fields{"question": words, "options": options}
	}
	got := b.distilled(func(s *testbox.Session) {
		s.User("Plan the export.").Tool("AskUserQuestion", fields{"questions": []fields{
			question("Which format should the ledger export use?", "Parquet (Recommended)", "CSV"),
			question("Wie lange bleiben Belege gespeichert?", "Zehn Jahre", "Ein Jahr"),
			question("Who may download a ledger?", "Admins", "Everyone"),
			question("Ready to proceed?", "Yes", "No"),
		}}, `User has answered your questions: "Which format should the ledger export use?"="CSV", "Wie lange bleiben Belege gespeichert?"="Zehn Jahre", `+
			`"Who may download a ledger?"="what do others do?", "Ready to proceed?"="Yes". You can now continue with the user's answers in mind.`, false)
	})
	var notes []string
	for _, c := range got {
		notes = append(notes, c.Claim+" "+c.Why+" Not "+strings.Join(rejectedIn(c), ", "))
	}
	slices.Sort(notes)
	want := []string{
		"Which format should the ledger export use: CSV. What CSV costs. Not Parquet",
		"Wie lange bleiben Belege gespeichert: Zehn Jahre. Why Zehn Jahre fits. Not Ein Jahr",
	}
	if !slices.Equal(notes, want) {
		t.Errorf("got %q", notes)
	}
}

func TestRepliesStandAloneOrAreNoNote(t *testing.T) {
	for _, test := range []struct{ offer, reply, want string }{
		{"I will validate the coupon in the checkout handler.", "no, not in the handler", "validate the coupon in the checkout handler"},
		{"Two things.\n1. Should archived carts be searchable?\n2. Do guest carts expire?", "1. no\n2. after 30 days", "Do guest carts expire: after 30 days."},
		{"Coupons race because each pod caches coupon totals. Want me to move coupon totals into the database?", "yes", "Move coupon totals into the database."},
		{"Want me to rename the cart loader helper?", "yes", ""},
		{"The tests pass. Want me to commit and push?", "yes", ""},
		{"I could split the module.", "I don't like this approach", ""},
		{"Done.", "Never push to the release branch, because it deploys at once.", "Never push to the release branch"},
	} {
		b := newBox(t)
		var claims []string
		for _, c := range b.distilled(func(s *testbox.Session) { s.User("Go on.").Agent(test.offer).User(test.reply) }) {
			claims = append(claims, c.Claim)
		}
		if got := strings.Join(claims, "\n"); !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%q after %q: got %q, want %q", test.reply, test.offer, got, test.want)
		}
	}
}

func TestACauseNeedsAFixThatWorked(t *testing.T) {
	const cause = "You are right, I was wrong about that. The root cause is that the pooler turns off prepared statements for exports."
	b := newBox(t)
	b.Write("pool.go", "package pool\n")
	fixed := func(failed bool) *testbox.Session {
		s := b.Session().User("Why do exports hang?").Agent(cause)
		s.Tool("Edit", fields{"file_path": filepath.Join(b.Project().Checkout.Root, "pool.go")}, "ok", false)
		return s.Tool("Bash", fields{"command": "go test ./..."}, "done", failed)
	}
	b.end(b.Session().User("Why do exports hang?").Agent(cause))
	b.end(fixed(true))
	if len(b.list("--all")) != 0 {
		t.Fatal(b.kedge("list", "--all"))
	}
	s := fixed(false)
	b.end(s)
	if got := b.list(); len(got) != 1 || got[0].Kind != vault.Gotcha || !strings.HasPrefix(got[0].Claim, "The root cause") {
		t.Fatal(b.kedge("list"))
	}
	if b.end(s.User("Exports still hang.")); len(b.list()) != 0 {
		t.Errorf("a disproved cause is live: %s", b.kedge("list"))
	}
}
