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
		{"Which store?\n1. Should refunds be retried on a timeout?\n2. Do guest carts expire?", "1. yes, do it twice\n2. no", "on a timeout: yes, do it twice"},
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

func TestAPickIsResolvedHoweverItsOptionsWereLaidOut(t *testing.T) {
	const table = "Two options for the invoice queue:\n\n| | Store | Trade-off |\n|---|---|---|\n" +
		"| A | RabbitMQ | Ops must run it |\n| B | A Postgres table | One transaction |\n\nWhich?"
	const nested = "Before I begin:\n\n1. **Invoice queue storage**\n   - (a) RabbitMQ: ops must run it\n   - (b) A Postgres table: one transaction\n2. May I rename the worker?"
	const recapped = "Options for the invoice queue:\n\n## Option (a) — RabbitMQ\n\nOps must run it.\n\n## Option (b) — A Postgres table\n\nOne transaction.\n\n" +
		"## In short\n\n- (a) is quicker.\n- (b) is safer.\n\nWhich?"
	for name, talk := range map[string]func(*testbox.Session){
		"table":    func(s *testbox.Session) { s.Agent(table).User("B") },
		"nested":   func(s *testbox.Session) { s.Agent(nested).User("b") },
		"recapped": func(s *testbox.Session) { s.Agent(recapped).User("let's do b then") },
		"earlier": func(s *testbox.Session) {
			s.Agent(table).User("how big is it?").Agent("About a thousand a day.").User("ok do b")
		},
	} {
		b := newBox(t)
		got := b.distilled(func(s *testbox.Session) { talk(s.User("Invoices get lost.")) })
		if len(got) != 1 || !strings.HasSuffix(got[0].Claim, ": A Postgres table.") || !slices.Equal(rejectedIn(got[0]), []string{"RabbitMQ"}) {
			t.Errorf("%s: got %s", name, b.kedge("list", "--json"))
			continue
		}
		b.Has(got[0].Claim, "nvoice queue")
	}
}

func TestWhatWasCarriedOutIsANoteOnlyIfTheDiffLacksIt(t *testing.T) {
	const cleanup = "Two options for the stuck build cache:\n1. Wipe it with `make distclean`: slow\n2. Touch the stamp file: quick\nWhich?"
	const gate = "Uploads are safe as they are. If you want more, one option is to refuse `legacyUpload` calls from guest accounts. Say so and I will."
	for _, test := range []struct{ offer, reply, tool, want string }{
		{"Done.", "Let's keep the banner text but widen the sidebar on the cart page", "Edit", ""},
		{"Done.", "Let's keep the banner text on the cart page, because legal approved it", "Edit", "banner text"},
		{"Done.", "Let's use Stripe for the cart payments", "Edit", "Stripe"},
		{cleanup, "1", "Bash", ""},
		{cleanup, "2", "Edit", "Touch the stamp file"},
		{gate, "yes, do that for legacyupload", "Edit", "Refuse `legacyUpload` calls from guest accounts."},
	} {
		b := newBox(t)
		b.Write("cart.go", "package cart\n")
		input := fields{"file_path": filepath.Join(b.Project().Checkout.Root, "cart.go")}
		if test.tool == "Bash" {
			input = fields{"command": "make distclean"}
		}
		got := ""
		for _, c := range b.distilled(func(s *testbox.Session) {
			s.User("Go on.").Agent(test.offer).User(test.reply).Tool(test.tool, input, "ok", false)
		}) {
			got += c.Claim
		}
		if !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", test.reply, got, test.want)
		}
	}
}

func TestAPickDoesNotMergeIntoTheNoteBeforeIt(t *testing.T) {
	b := newBox(t)
	got := b.distilled(func(s *testbox.Session) {
		s.User("Go on.").Agent("I will write the fixtures by hand.").User("No, invoice fixtures must never be written by hand.")
		s.Agent("A generator library can build the invoice fixtures. The options:\n\nA) Faker: popular\nB) Mimesis: quick\n\nWhich?").User("B")
	})
	if len(got) != 2 {
		t.Fatal(b.kedge("list"))
	}
	b.Has(b.kedge("list"), "build the invoice fixtures: Mimesis")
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
	s := fixed(false).Agent("**Fix:** exports now open a direct connection.")
	b.end(s)
	if got := b.list(); len(got) != 1 || got[0].Kind != vault.Gotcha || !strings.HasPrefix(got[0].Claim, "The root cause") {
		t.Fatal(b.kedge("list"))
	}
	b.Has(b.list()[0].Fix, "Exports now open a direct connection.")
	if b.end(s.User("Exports still hang.")); len(b.list()) != 0 {
		t.Errorf("a disproved cause is live: %s", b.kedge("list"))
	}
}
