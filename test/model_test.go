//go:build unix

package test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kedge/hooks"
	"kedge/internal/testbox"
	"kedge/vault"
)

func quoting(claim string, quotes ...string) fields {
	var evidence []fields
	for _, quote := range quotes {
		evidence = append(evidence, fields{"quote": quote})
	}
	return fields{"kind": "decision", "claim": claim, "basis": "stated", "evidence": evidence}
}

func replies(reply fields) answer {
	data, _ := json.Marshal(reply)
	return completes(string(data), "stop", 0)
}

// mailProject has a session that names a constant, a key and a runtime, and touches files that must not be shown.
func (b box) mailProject() *testbox.Session {
	b.Write("mail/send.go", "package mail\n\nconst maxAttempts = 7\n\n// sendBatch waits between tries.\nfunc sendBatch() { pause(backoffTable) }\n")
	b.Write("deploy.yaml", "mailer:\n  replicas: 1\n  smtp_password: Zq8vR2mXw9LpT4kd\n")
	b.Write("payroll/rates.go", "package payroll\n\nconst bonusRate = 41\n")
	b.Write(".nvmrc", "20.11.0\n")
	b.Write("CLAUDE.md", strings.Repeat("Tabs, please.\n", 2000)+"@docs/mail.md\n")
	b.Write("docs/mail.md", "Bounced mail is never sent again.\n")
	b.Commit()
	b.Write("scratch.go", "package main\n\nconst draftLimit = 99\n")
	b.kedge("config", "set", "capture.exclude_paths", "payroll/")
	s := b.Session().User("Why does bounced mail stop after maxAttempts? Mind bonusRate, draftLimit and the smtp password.")
	for _, file := range []string{"deploy.yaml", "payroll/rates.go", "scratch.go"} {
		s.Tool("Read", fields{"file_path": filepath.Join(b.Project().Checkout.Root, file)}, "", false)
	}
	return s.Agent("`sendBatch` gives up at `maxAttempts`, and the mailer replicas run on Node.")
}

func TestAModelIsShownWhatItNeedsAndNoMore(t *testing.T) {
	for _, excerpts := range []string{"true", "false"} {
		b := newBox(t)
		s := b.mailProject()
		long := strings.Repeat("The relay blocks a sender that insists. ", 10) + "It says so in its terms."
		b.add(fields{
			"claim": "Bounced mail stops after maxAttempts.", "why": long, "fix": "Clear the bounce list.",
			"rejected": []fields{{"option": "Trying for a day", "because": "It ties up a worker."}},
			"premises": keyPremise("One mailer runs.", "deploy.yaml", "mailer.replicas", "1"),
		}, fields{"claim": "Invoices are numbered yearly."})
		server := b.withServer(concludes())
		b.kedge("config", "set", "distiller.excerpts", excerpts)
		b.end(s)
		request := userText(server.then(works)[0])
		b.Has(request, "It says so in its terms.", "Clear the bounce list.", "Trying for a day: It ties up a worker.", "One mailer runs.", "kept, holds",
			"Bounced mail is never sent again.", `"value":"maxAttempts = 7"`, `"key":"mailer.replicas","value":"1"`, `"key":"node","value":"~20.11.0"`)
		b.Lacks(request, "Invoices", "Tabs, please", "Zq8vR2mXw9LpT4kd", "= 41", "= 99")
		if shown := strings.Contains(request, "pause(backoffTable)"); shown != (excerpts == "true") {
			t.Errorf("with excerpts %s the request is %s", excerpts, request)
		}
	}
}

func TestEveryCandidateIsACheckThatHolds(t *testing.T) {
	b := newBox(t)
	s := b.mailProject()
	server := b.withServer(concludes())
	b.end(s)
	var premises []fields
	for line := range strings.Lines(userText(server.then(works)[0])) {
		if strings.HasPrefix(line, `- {"kind"`) {
			premises = append(premises, fields{"text": line, "check": json.RawMessage(line[2:])})
		}
	}
	id := b.add(fields{"claim": "Mail is retried.", "premises": premises})[0]
	if c := b.Get(id); len(c.Premises) != 3 || c.Verdict != vault.Holds {
		t.Error(b.kedge("show", id))
	}
}

func TestANoteIsJudgedByItsBestQuote(t *testing.T) {
	const offer = "Two ways to hold the export lock:\n1. A lock file on the shared disk.\n2. An advisory lock in Postgres.\nWhich?"
	const aside = "The changelog needs a new heading for March."
	for _, c := range []struct {
		name, claim    string
		quotes, stored []string
		told           string
	}{
		{"a stray quote", "The export lock is an advisory lock in Postgres.", []string{"nobody ever said these words", "An advisory lock in Postgres"},
			[]string{"An advisory lock in Postgres"}, "is not in the session"},
		{"a terse reply", "The export lock is an advisory lock in Postgres.", []string{"2"}, []string{"2"}, ""},
		{"an unrelated quote beside a good one", "The export lock is an advisory lock in Postgres.", []string{aside, "An advisory lock in Postgres"},
			[]string{"An advisory lock in Postgres"}, "has nothing to do with the claim"},
		{"an invented claim", "Passwords are hashed with MD5.", []string{aside}, nil, "no quote supports it"},
		{"an invented claim on a terse reply", "Passwords are hashed with MD5.", []string{"2"}, nil, "no quote supports it"},
		{"one word in common", "Customers get a new invoice by post every week.", []string{aside}, nil, "no quote supports it"},
	} {
		b := newBox(t)
		server := b.withServer(concludes())
		// The reply is distilled apart from the message that it answers.
		s := b.Session().User("Exports collide.").Agent(offer)
		b.end(s)
		server.then(concludes(quoting(c.claim, c.quotes...)))
		b.fire(hooks.SessionEnd, s.User("2").Agent(aside), nil)
		printed := b.kedge("distill")
		b.Has(server.then(works)[0], "advisory lock in Postgres")
		var stored []string
		for _, note := range b.list() {
			for _, e := range note.Evidence {
				stored = append(stored, e.Quote)
			}
		}
		if !slices.Equal(stored, c.stored) {
			t.Errorf("%s: stored %q, and printed %s", c.name, stored, printed)
		}
		b.Has(printed, c.told)
		b.Has(b.kedge("status"), c.told)
	}
}

func TestANoteStaysWhenItsReplacementIsRefused(t *testing.T) {
	b := newBox(t)
	server := b.withServer(concludes(quoting("Exports use the pooler.", "exports go through the pooler")))
	s := b.Session().User("From now on exports go through the pooler.")
	b.end(s)
	old := b.list()[0].ID
	replacement := quoting("Exports use the direct port.", "words that nobody said")
	replacement["links"] = []fields{{"rel": "supersedes", "to": old}}
	server.then(replies(fields{"conclusions": []fields{replacement}, "retract": []string{old}}))
	b.end(s.User("Hm, maybe not."))
	if got := b.list(); len(got) != 1 || got[0].ID != old {
		t.Error(b.kedge("list", "--all"))
	}
	b.Has(b.kedge("status"), "Retract "+old, "Exports use the direct port.")
	b.kedge("forget", old)
	b.Lacks(b.ReadAll(b.Project().Path("state")), "direct port")
}

func TestAbsenceIsACheckOnlyOfAPathThatWasNamed(t *testing.T) {
	b := newBox(t)
	b.Write("app.go", "package app\n")
	b.Write("other.go", "package app\n")
	note := quoting("The app is deployed without a container.", "we deploy the app without a container")
	note["premises"] = []fields{
		{"text": "No Dockerfile.", "check": fields{"kind": "absent", "file": "Dockerfile"}},
		{"text": "No cgo.", "check": fields{"kind": "lacks", "file": "app.go", "value": "cgo"}},
		{"text": "No chart.", "check": fields{"kind": "absent", "file": "helm/Chart.yaml"}},
		{"text": "No plugins.", "check": fields{"kind": "lacks", "file": "other.go", "value": "plugin"}},
	}
	b.withServer(concludes(note))
	b.end(b.Session().User("There is no Dockerfile, and `app.go` is pure Go: we deploy the app without a container."))
	var checked []bool
	for _, premise := range b.list()[0].Premises {
		checked = append(checked, premise.Check != nil)
	}
	if !slices.Equal(checked, []bool{true, true, false, false}) {
		t.Error(b.kedge("list", "--json"))
	}
	b.Has(b.kedge("status"), "never named that path")
}

func TestAModelAmendsANoteAndNamesItsConcepts(t *testing.T) {
	for _, kept := range []bool{false, true} {
		b := newBox(t)
		b.Write("deploy.yaml", "mailer:\n  replicas: 1\n")
		first := quoting("The mailer takes no lock.", "the mailer takes no lock")
		first["why"] = "It is simpler."
		first["premises"] = []fields{{"text": "One mailer runs."}}
		first["rejected"] = []fields{{"option": "A row lock"}}
		first["about"] = []string{"mailer", "blockchain"}
		server := b.withServer(concludes(first))
		b.end(b.Session().User("Agreed, the mailer takes no lock."))
		old := b.list()[0].ID
		b.Has(b.kedge("concept"), "mailer")
		b.Lacks(b.kedge("concept"), "blockchain")
		if kept {
			b.kedge("keep", old)
		}
		better := quoting("", "the mailer needs no lock since a second replica would send twice anyway")
		better["amends"] = old[:6]
		better["why"] = "A second replica would send twice anyway."
		better["premises"] = keyPremise("Only one mailer runs.", "deploy.yaml", "mailer.replicas", "1")
		server.then(concludes(better))
		b.end(b.Session().User("Note that the mailer needs no lock since a second replica would send twice anyway."))
		b.kedge("distill", "--redo")
		live := b.list()
		at := slices.IndexFunc(live, func(c *vault.Conclusion) bool { return c.ID != old })
		if at < 0 || len(b.list("--all")) != 2 || b.Get(old).Status.Live() != kept || b.Get(old).Contested {
			t.Fatalf("kept %t: %s", kept, b.kedge("list", "--all"))
		}
		c := live[at]
		if c.Claim != "The mailer takes no lock." || c.Why != better["why"] || len(c.Premises) != 1 || c.Verdict != vault.Holds ||
			len(c.Rejected) != 1 || len(c.Evidence) != 2 || !slices.Equal(c.Linked(vault.About), []string{"mailer"}) {
			t.Errorf("kept %t: %s", kept, b.kedge("show", c.ID, "--json"))
		}
		b.kedge("keep", c.ID)
		if b.Get(old).Status != vault.Superseded {
			t.Error(b.kedge("list", "--all"))
		}
	}
}

func TestALaterBatchClosesWhatAnEarlierOneLeftOpen(t *testing.T) {
	b := newBox(t)
	server := b.withServer(replies(fields{"conclusions": []fields{}, "handover": fields{"waiting": "whether to commit the cleanup"}}))
	s := b.Session().User("Tidy the mailer.").Agent("Tidied. Tell me whether to commit the cleanup.")
	b.fire(hooks.Stop, s, nil)
	b.kedge("distill")
	b.Has(b.start(), "commit the cleanup")
	server.then(concludes())
	b.end(s.User("Yes.").Agent("Committed."))
	b.Lacks(b.start(), "commit the cleanup")
}

func TestAnAmendmentNeedsAQuoteOnlyForWhatIsNew(t *testing.T) {
	b := newBox(t)
	old := b.add(fields{"claim": "Run the smoke suite with -count=1."})[0]
	better := quoting("", "a cached pass says nothing about the container")
	better["amends"] = old
	better["why"] = "A cached pass says nothing about the container."
	concept := fields{"name": "container", "type": "thingamajig", "definition": "what a cached pass says nothing about"}
	b.withServer(replies(fields{"conclusions": []fields{better}, "concepts": []fields{concept}}))
	b.end(b.Session().User("Why?").Agent("Because a cached pass says nothing about the container."))
	b.Has(b.kedge("list", "--json"), "A cached pass says nothing")
	b.Has(b.kedge("concept", "container"), "says nothing about")
}

func TestARequestFitsASmallWindow(t *testing.T) {
	b := newBox(t)
	s := b.mailProject()
	for n := range 12 {
		b.add(fields{"claim": "Bounced mail rule " + strings.Repeat("x", n+1), "why": strings.Repeat("The relay blocks bounced mail. ", 12)})
		s.User("And the bounced mail?").Agent(strings.Repeat("`sendBatch` retries bounced mail. ", 120))
	}
	b.withServer(concludes())
	b.kedge("config", "set", "distiller.context_tokens", "4096")
	b.fire(hooks.SessionEnd, s, nil)
	var plan []struct {
		Tokens int
		User   string
	}
	b.json(&plan, "distill", "--dry-run")
	if len(plan) < 2 {
		t.Fatalf("got %d requests", len(plan))
	}
	for _, request := range plan {
		b.Has(request.User, "The relay blocks")
		if request.Tokens > 4096*3/4 {
			t.Errorf("a request of %d tokens leaves no room for its reply", request.Tokens)
		}
	}
}
