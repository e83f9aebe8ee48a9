package boundary_test

import (
	"testing"
	"time"

	"kedge/internal/ident"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

func choice(claim string, rejected ...string) vault.Proposal {
	proposal := decision(claim)
	proposal.Basis = vault.Stated
	for _, option := range rejected {
		proposal.Rejected = append(proposal.Rejected, vault.Rejected{Option: option})
	}
	return proposal
}

// pickUp proposes as the offline rules do, from a record of its own.
func pickUp(b *testbox.Box, proposal vault.Proposal, daysAgo int) string {
	b.Helper()
	words := "The person said: " + proposal.Claim
	proposal.Evidence = []vault.Evidence{{Quote: words}}
	from := saidIn(vault.ByRules, ident.New(), words)
	from.Anchors[0].Time.Time = time.Now().AddDate(0, 0, -daysAgo)
	return add(b, proposal, from)
}

const (
	stands     = "stands"
	contested  = "contested"
	superseded = "superseded"
)

func fate(b *testbox.Box, id string) string {
	c := b.Get(id)
	switch {
	case c.Status == vault.Superseded:
		return superseded
	case c.Contested:
		return contested
	}
	return stands
}

func TestAChangeOfMind(t *testing.T) {
	rule := choice("use avro for event payloads because the schema travels with them")
	pick := choice("Which queue should the mailer use?: RabbitMQ", "SQS", "Postgres table")
	const long = "Should the nightly report job send partial results to finance when one region fails?: "
	tests := []struct {
		old, next vault.Proposal
		want      string
	}{
		{rule, choice("actually scrap avro, go with protobuf. the mobile team has tooling for it"), superseded},
		{rule, choice("let's move off Avro"), superseded},
		{rule, choice("No more avro."), superseded},
		{rule, choice("we're ditching avro for event payloads"), superseded},
		{rule, choice("switch from avro to protobuf"), superseded},
		{rule, choice("replace avro with protobuf for event payloads"), superseded},
		{rule, choice("use protobuf for event payloads, not avro"), superseded},
		{rule, choice("don't use avro anymore"), superseded},
		{rule, choice("Event payloads: protobuf", "Avro"), superseded},
		{rule, choice("drop avro, go with protobuf"), contested},
		{rule, choice("actually use protobuf for event payloads"), contested},
		{rule, choice("use json instead of avro for debug event payloads"), contested},
		{rule, choice("I've changed my mind about avro, we'll go with protobuf"), superseded},
		{rule, choice("avro is too fiddly, let's move off it"), contested},
		{rule, choice("forget about avro for now, fix the build first"), contested},
		{rule, choice("scrap avro, no wait, keep avro"), stands},
		{rule, choice("actually also use gzip for event payloads"), stands},
		{rule, choice("scrap avro for the audit archive"), stands},
		{rule, choice("for the audit archive, scrap avro and go with parquet"), stands},
		{rule, choice("use parquet instead of avro for the audit archive"), stands},
		{rule, choice("don't scrap avro"), stands},
		{rule, choice("maybe scrap avro"), stands},
		{rule, choice("should we move off avro?"), stands},
		{rule, choice("if the registry goes down again, scrap avro"), stands},
		{rule, choice("get rid of the avro test fixtures"), stands},
		{rule, choice("no more than ten avro schemas"), stands},
		{rule, choice("From now on always compress event payloads"), stands},
		{choice("never use avro for logs"), choice("no more avro"), stands},
		{choice("Event payloads are encoded with Avro."), choice("scrap avro, go with protobuf"), contested},
		{choice("scrap avro, go with protobuf"), choice("forget protobuf, back to avro"), superseded},

		{pick, choice("Which queue should the mailer use?: SQS", "RabbitMQ", "Postgres table"), superseded},
		{pick, choice("Mailer queue: SQS (Recommended)", "NATS"), superseded},
		{pick, choice("Mailer queue: Kafka", "RabbitMQ"), superseded},
		{pick, choice("Mailer queue: Kafka", "NATS"), contested},
		{pick, choice("let's move off RabbitMQ"), superseded},
		{pick, choice("Which queue should the importer use?: SQS", "RabbitMQ"), stands},
		{pick, choice("Which queue should the bulk mailer use?: SQS", "RabbitMQ"), contested},
		{choice(long+"Yes", "No"), choice(long+"No", "Yes"), superseded},
		{choice("Retry uploads?: Yes, once", "Yes, forever"), choice("Retry uploads?: Yes, forever", "Yes, once"), superseded},
		{choice("Formats to ship: CSV", "PDF"), choice("Formats to ship: CSV, XML", "PDF"), stands},
		{choice("Retry the importer?: Yes", "No"), choice("Retry the exporter?: No", "Yes"), stands},
		{choice("Upload timeout: 30 seconds", "60 seconds"), choice("Upload timeout: 60 seconds", "30 seconds"), superseded},
		{choice("Which approach do you prefer?: Inline it", "A helper"), choice("Which approach do you prefer?: Cron", "A timer"), stands},
		{choice("Welche Datenbank für Kunden?: MariaDB", "SQLite"), choice("Welche Datenbank für Kunden?: SQLite", "MariaDB"), superseded},
		{choice("Welche Datenbank für Kunden?: MariaDB", "SQLite"), choice("Welche Datenbank für Logs?: SQLite", "MariaDB"), stands},
		{choice("日志格式：纯文本", "二进制"), choice("日志格式：二进制", "纯文本"), superseded},
		{choice("Usamos Stripe para los pagos recurrentes"), choice("Mejor Adyen para los pagos recurrentes", "Stripe"), contested},
		{choice("Usamos Stripe para los pagos recurrentes"), choice("Mejor Adyen para los reembolsos manuales", "Stripe"), stands},
	}
	for _, test := range tests {
		t.Run(test.next.Claim, func(t *testing.T) {
			b := testbox.New(t)
			old := pickUp(b, test.old, 3)
			next := pickUp(b, test.next, 1)
			if got := fate(b, old); got != test.want || next == old {
				t.Errorf("%q %s, want %s; taken as a repeat: %t", test.old.Claim, got, test.want, next == old)
			}
		})
	}
}

func TestAChangeOfMindOnlyContests(t *testing.T) {
	rule := choice("use avro for event payloads")
	reversal := choice("scrap avro, go with protobuf")
	tests := map[string]func(b *testbox.Box) (old string){
		"a kept note": func(b *testbox.Box) string {
			old := add(b, rule, keeper)
			pickUp(b, reversal, 0)
			return old
		},
		"one of two notes that it may mean": func(b *testbox.Box) string {
			old := pickUp(b, rule, 3)
			pickUp(b, choice("use avro for the audit archive"), 2)
			pickUp(b, reversal, 1)
			return old
		},
		"a later note that was read first": func(b *testbox.Box) string {
			later := pickUp(b, choice("Mailer queue: SQS", "NATS"), 1)
			pickUp(b, choice("Mailer queue: NATS", "SQS"), 3)
			return later
		},
	}
	for name, story := range tests {
		t.Run(name, func(t *testing.T) {
			b := testbox.New(t)
			if got := fate(b, story(b)); got != contested {
				t.Errorf("it %s", got)
			}
		})
	}
}

func TestTheSamePickAgainIsARepeat(t *testing.T) {
	b := testbox.New(t)
	old := pickUp(b, choice("Mailer queue: SQS", "NATS"), 3)
	if next := pickUp(b, choice("Which queue for the mailer?: SQS", "Kafka"), 1); next != old {
		t.Errorf("got a new note, and the old one %s", fate(b, old))
	}
}

func TestNewsPutsOnlyTheOldNoteInDoubt(t *testing.T) {
	const claim = "keep the rate counters in memory as long as only one replica runs"
	listed := choice(claim)
	listed.Premises = []vault.Premise{{Text: "only one replica runs"}}
	news := []vault.Proposal{
		choice("scale to 4 replicas"),
		choice("Change of plan: 4 replicas run the rate counters"),
		choice("How many replicas?: 4", "2"),
	}
	for _, old := range []vault.Proposal{listed, choice(claim)} {
		for _, next := range news {
			t.Run(next.Claim, func(t *testing.T) {
				b := testbox.New(t)
				oldID := pickUp(b, old, 3)
				newsID := pickUp(b, next, 1)
				if fate(b, oldID) != contested || fate(b, newsID) != stands {
					t.Fatalf("the old note %s and the news %s", fate(b, oldID), fate(b, newsID))
				}
				b.Must(change(b, oldID, func(w *boundary.Writer, c *vault.Conclusion) error {
					_, err := w.ReaffirmWith(c, boundary.Reaffirmation{Why: "Clients stick to one host."})
					return err
				}))
				c := b.Get(oldID)
				if c.Contested || len(c.Premises) > 0 || c.Claim != "keep the rate counters in memory" || fate(b, newsID) != stands {
					t.Errorf("after reaffirming, got %+v", c)
				}
			})
		}
	}
}

func TestNewsCanBeSettledInItsFavour(t *testing.T) {
	b := testbox.New(t)
	old := pickUp(b, choice("keep the rate counters in memory because we run a single replica"), 3)
	news := pickUp(b, choice("scale to 4 replicas"), 1)
	b.Must(change(b, news, func(w *boundary.Writer, c *vault.Conclusion) error { return w.Settle(c, false) }))
	if got := fate(b, old); got != superseded {
		t.Errorf("the old note %s", got)
	}
}
