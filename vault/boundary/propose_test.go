package boundary_test

import (
	"errors"
	"slices"
	"testing"

	"kedge/internal/ident"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

const mutex = "Jobs are locked with an in-process mutex."

var (
	person = boundary.Source{Origin: vault.ByPerson}
	keeper = boundary.Source{Origin: vault.ByPerson, Keep: true}
	agent  = boundary.Source{Origin: vault.ByAgent}
)

func decision(claim string, links ...vault.Link) vault.Proposal {
	return vault.Proposal{Kind: vault.Decision, Claim: claim, Links: links}
}

func supersedes(id string) vault.Link { return vault.Link{Rel: vault.Supersedes, To: id} }

func restsOn(id string) vault.Check {
	return vault.Check{Kind: vault.CheckConclusion, Value: vault.Loose(id)}
}

// saidIn returns a source whose session has the user's words in one record.
func saidIn(origin vault.Origin, record, words string) boundary.Source {
	anchor := &vault.Anchor{
		Header:  vault.Header{ID: ident.New()},
		Session: "session",
		Time:    vault.Now(),
		Source:  vault.FromLive,
		Entries: []vault.Entry{{Role: vault.RoleUser, Record: record, Text: words}},
	}
	return boundary.Source{Origin: origin, Session: anchor.Session, Anchors: []*vault.Anchor{anchor}}
}

// distill proposes a claim that quotes itself from a record.
func distill(b *testbox.Box, origin vault.Origin, record, claim string) (boundary.Result, error) {
	proposal := decision(claim)
	proposal.Evidence = []vault.Evidence{{Quote: claim}}
	return b.Propose(proposal, saidIn(origin, record, claim))
}

func add(b *testbox.Box, proposal vault.Proposal, from boundary.Source) string {
	b.Helper()
	result, err := b.Propose(proposal, from)
	b.Must(err)
	return result.ID
}

func TestProposeRefuses(t *testing.T) {
	b := testbox.New(t)
	base := b.Keep("Only one worker runs.")
	above := b.Keep("The queue needs no broker.", restsOn(base))
	model := saidIn(vault.ByModel, "r1", "We lock jobs with a mutex, ok")
	withCheck := func(check vault.Check, links ...vault.Link) vault.Proposal {
		proposal := decision(mutex, links...)
		proposal.Premises = []vault.Premise{{Check: &check}}
		return proposal
	}
	withQuote := func(quote string) vault.Proposal {
		proposal := decision(mutex)
		proposal.Evidence = []vault.Evidence{{Quote: quote}}
		return proposal
	}
	tests := []struct {
		name     string
		proposal vault.Proposal
		from     boundary.Source
		want     string
	}{
		{"no claim", decision(""), person, "claim"},
		{"a link to nothing", decision(mutex, supersedes("zzzz")), person, "no such id"},
		{"a false check", withCheck(vault.Check{Kind: vault.CheckExists, File: "gone.go"}), person, "correct the check"},
		{"resting on what it supersedes", withCheck(restsOn(base), supersedes(base)), person, "cycle"},
		{"the same at one remove", withCheck(restsOn(above), supersedes(base)), person, "cycle"},
		{"a model's invented quote", withQuote("nobody ever said this"), model, "is not in the session"},
		{"a model's short quote", withQuote("ok"), model, "no quote supports it"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := b.Propose(test.proposal, test.from)
			if err == nil {
				t.Fatal("it was accepted")
			}
			b.Has(err.Error(), test.want)
			cat, _ := b.Judge()
			if cat.Total != 2 {
				t.Errorf("the vault has %d conclusions after a refusal, want 2", cat.Total)
			}
		})
	}
}

func TestProposePrunesAModelsMistakes(t *testing.T) {
	b := testbox.New(t)
	proposal := decision(mutex, supersedes("zzzz"))
	proposal.Basis = "dreamt"
	proposal.Files = []string{b.Path("README.md"), "../outside.go"}
	proposal.Evidence = []vault.Evidence{{Quote: "locked with an IN-PROCESS mutex"}}
	proposal.Premises = []vault.Premise{{Text: "It exists.", Check: &vault.Check{Kind: vault.CheckExists, File: "gone.go"}}}
	c := b.Get(add(b, proposal, saidIn(vault.ByModel, "r1", mutex)))
	if c.Basis != vault.Suspected || len(c.Links) != 0 || c.Premises[0].Check != nil {
		t.Errorf("got basis %q, links %v and premises %v", c.Basis, c.Links, c.Premises)
	}
	if !slices.Equal(c.Files, []string{"README.md"}) {
		t.Errorf("got files %q", c.Files)
	}
	quote := c.Evidence[0]
	if quote.Quote != "locked with an in-process mutex" || quote.Record != "r1" || quote.Speaker != "user" {
		t.Errorf("got evidence %+v", quote)
	}
}

func TestProposeComparesWithWhatIsKnown(t *testing.T) {
	const (
		redis    = "We cache sessions in Redis instead of Memcached."
		reworded = "Jobs are always locked with an in-process mutex."
	)
	type claim struct {
		origin        vault.Origin
		record, words string
	}
	tests := []struct {
		name          string
		first, second claim
		dropFirst     bool
		// want is "repeat", "unwanted", or the relation from the second to the first.
		want string
	}{
		{"the same claim", claim{vault.ByPerson, "r1", mutex}, claim{vault.ByAgent, "r2", mutex}, false, "repeat"},
		{"a model's other words", claim{vault.ByModel, "r1", mutex}, claim{vault.ByModel, "r2", reworded}, false, "repeat"},
		{"a person's other words", claim{vault.ByPerson, "r1", mutex}, claim{vault.ByPerson, "r2", reworded}, false, ""},
		{"another subject", claim{vault.ByModel, "r1", mutex}, claim{vault.ByModel, "r2", redis}, false, ""},
		{"a model after the rules", claim{vault.ByRules, "r1", mutex}, claim{vault.ByModel, "r2", reworded}, false, vault.Supersedes},
		{"a model after a drop", claim{vault.ByModel, "r1", mutex}, claim{vault.ByModel, "r2", reworded}, true, "unwanted"},
		{"a person after a drop", claim{vault.ByModel, "r1", mutex}, claim{vault.ByPerson, "r2", mutex}, true, ""},
		{
			"an amendment", claim{vault.ByRules, "r1", redis},
			claim{vault.ByRules, "r2", "Change of plan: we cache sessions in Postgres from now on."}, false, vault.Supersedes,
		},
		{
			"a denial", claim{vault.ByRules, "r1", mutex},
			claim{vault.ByRules, "r2", "Jobs are not locked with an in-process mutex."}, false, vault.Contradicts,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			first, err := distill(b, test.first.origin, test.first.record, test.first.words)
			b.Must(err)
			if test.dropFirst {
				b.Must(change(b, first.ID, (*boundary.Writer).Drop))
			}
			second, err := distill(b, test.second.origin, test.second.record, test.second.words)
			got := ""
			switch {
			case errors.Is(err, boundary.ErrUnwanted):
				got = "unwanted"
			case err != nil:
				t.Fatal(err)
			case !second.New && second.ID == first.ID:
				got = "repeat"
			default:
				for _, link := range b.Get(second.ID).Links {
					got += link.Rel
				}
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestRepeatAddsWhatItsSourceMay(t *testing.T) {
	tests := []struct {
		name          string
		first, second boundary.Source
		wantWhy       string
		wantStatus    vault.Status
	}{
		{"a person adds to a kept one", keeper, person, "It is cheap.", vault.Kept},
		{"a person keeps it", agent, keeper, "It is cheap.", vault.Kept},
		{"an agent adds to an unreviewed one", agent, agent, "It is cheap.", vault.Unreviewed},
		{"an agent leaves a kept one", keeper, agent, "", vault.Kept},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			id := add(b, decision(mutex), test.first)
			again := decision(mutex)
			again.Why = "It is cheap."
			add(b, again, test.second)
			c := b.Get(id)
			if c.Why != test.wantWhy || c.Status != test.wantStatus {
				t.Errorf("got %q and %s, want %q and %s", c.Why, c.Status, test.wantWhy, test.wantStatus)
			}
		})
	}
}

func TestSupersedingNeedsAsMuchReviewAsItsTarget(t *testing.T) {
	tests := []struct {
		name          string
		old, next     boundary.Source
		wantStatus    vault.Status
		wantContested bool
	}{
		{"kept over kept", keeper, keeper, vault.Superseded, false},
		{"unreviewed over unreviewed", agent, agent, vault.Superseded, false},
		{"unreviewed over kept", keeper, agent, vault.Kept, true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			id := add(b, decision(mutex), test.old)
			add(b, decision("Postgres holds an advisory lock.", supersedes(id)), test.next)
			c := b.Get(id)
			if c.Status != test.wantStatus || c.Contested != test.wantContested {
				t.Errorf("got %s, contested %t", c.Status, c.Contested)
			}
		})
	}
}

func TestImportFollowsItsDocument(t *testing.T) {
	tests := []struct {
		name, document, claim string
		wantNew               bool
		wantStatus            vault.Status
		wantSource            string
	}{
		{"unchanged", "adr/1.md", mutex, false, vault.Unreviewed, "adr/1.md"},
		{"moved", "docs/1.md", mutex, false, vault.Unreviewed, "docs/1.md"},
		{"reworded", "adr/1.md", "Postgres holds an advisory lock.", true, vault.Superseded, "adr/1.md"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			id := add(b, decision(mutex), boundary.Source{Origin: vault.ByImport, Document: "adr/1.md"})
			again, err := b.Propose(decision(test.claim), boundary.Source{Origin: vault.ByImport, Document: test.document})
			b.Must(err)
			c := b.Get(id)
			if again.New != test.wantNew || c.Status != test.wantStatus || c.Source != test.wantSource {
				t.Errorf("got new %t; the first is %s, from %s", again.New, c.Status, c.Source)
			}
		})
	}
}

func TestFindQuote(t *testing.T) {
	tests := []struct{ said, quote, want string }{
		{"we use a mutex here", "a mutex", "a mutex"},
		{"we use a **Mutex**\nhere", "a mutex here.", "a **Mutex**\nhere"},
		{"it’s “naïve”, really", `it's "NAÏVE"`, "it’s “naïve"},
		{"we use a mutex", "a lock", ""},
		{"we use a mutex", " …", ""},
	}
	for _, test := range tests {
		start, end := boundary.FindQuote(test.said, test.quote)
		if got := test.said[start:end]; got != test.want {
			t.Errorf("%q in %q: got %q, want %q", test.quote, test.said, got, test.want)
		}
	}
}
