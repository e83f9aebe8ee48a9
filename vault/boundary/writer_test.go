package boundary_test

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"kedge/config/lean"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

type action = func(*boundary.Writer, *vault.Conclusion) error

func write(b *testbox.Box, do func(*boundary.Writer) error) error {
	return boundary.Write(b.Context(), b.Project(), lean.Capture{}, do)
}

// change applies an action to a conclusion, in a transaction of its own.
func change(b *testbox.Box, id string, do action) error {
	return write(b, func(w *boundary.Writer) error {
		c, err := w.Resolve(id)
		if err != nil {
			return err
		}
		return do(w, c)
	})
}

// standing is a conclusion's status, scope and folder.
func standing(c *vault.Conclusion) string {
	return string(c.Status) + " " + string(c.Scope) + " " + filepath.Base(filepath.Dir(c.Path))
}

func TestWriteStoresNothingAfterAnError(t *testing.T) {
	b := testbox.New(t)
	failure := errors.New("changed my mind")
	err := write(b, func(w *boundary.Writer) error {
		_, err := w.Propose(decision(mutex), person)
		b.Must(err)
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
	b.Lacks(b.ReadAll(string(b.Vault)), "mutex")
}

func TestWriterSeesItsOwnChanges(t *testing.T) {
	b := testbox.New(t)
	b.Must(write(b, func(w *boundary.Writer) error {
		first, err := w.Propose(decision(mutex), person)
		b.Must(err)
		second, err := w.Propose(decision(mutex), person)
		if second.New || second.ID != first.ID {
			t.Errorf("got %+v, want a repeat of %s", second, first.ID)
		}
		return err
	}))
}

func TestReviewAndUndo(t *testing.T) {
	const unchanged = "unreviewed project conclusions"
	tests := []struct {
		name string
		do   action
		want string
	}{
		{"keep", (*boundary.Writer).Keep, "kept project conclusions"},
		{"drop", (*boundary.Writer).Drop, "dropped project retired"},
		{"share", (*boundary.Writer).Share, "kept shared conclusions"},
		{"lapse", func(w *boundary.Writer, c *vault.Conclusion) error { return w.Lapse(c.ID) }, "lapsed project retired"},
		{"move", func(w *boundary.Writer, c *vault.Conclusion) error { return w.Move(c, vault.InUser) }, "kept user conclusions"},
		{"retract", func(w *boundary.Writer, c *vault.Conclusion) error { return w.Retract(c.ID, "own") }, "dropped project retired"},
		{"retract another's", func(w *boundary.Writer, c *vault.Conclusion) error { return w.Retract(c.ID, "other") }, unchanged},
		{"edit", func(w *boundary.Writer, c *vault.Conclusion) error {
			_, err := w.Edit(c, []byte("---\nkind: decision\n---\n# Jobs take a row lock.\n"))
			return err
		}, "kept project conclusions"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			id := add(b, decision(mutex), boundary.Source{Origin: vault.ByAgent, Session: "own"})
			var undo *boundary.Undo
			b.Must(change(b, id, func(w *boundary.Writer, c *vault.Conclusion) error {
				undo = w.Undoable()
				return test.do(w, c)
			}))
			if got := standing(b.Get(id)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			b.Must(write(b, func(w *boundary.Writer) error {
				w.Reverse(undo)
				return nil
			}))
			c := b.Get(id)
			if standing(c) != unchanged || c.Claim != mutex {
				t.Errorf("after the undo, %q is %q", c.Claim, standing(c))
			}
		})
	}
}

func TestSettle(t *testing.T) {
	for both, want := range map[bool]vault.Status{true: vault.Kept, false: vault.Superseded} {
		b := testbox.New(t)
		old := b.Keep(mutex)
		rival := add(b, decision("Postgres holds an advisory lock.", supersedes(old)), agent)
		b.Must(change(b, rival, func(w *boundary.Writer, c *vault.Conclusion) error { return w.Settle(c, both) }))
		c := b.Get(old)
		if c.Status != want || c.Contested {
			t.Errorf("both %t: got %s, contested %t; want %s", both, c.Status, c.Contested, want)
		}
	}
}

func TestShareLogsWhatItReplacesThroughPrivateConclusions(t *testing.T) {
	b := testbox.New(t)
	shared := b.Keep(mutex)
	b.Must(change(b, shared, (*boundary.Writer).Share))
	private := add(b, decision("Postgres holds an advisory lock.", supersedes(shared)), keeper)
	latest := add(b, decision("The lease lives in "+b.Path("etcd.conf"), supersedes(private)), keeper)
	b.Must(change(b, latest, (*boundary.Writer).Share))

	b.Lacks(b.Read(b.Get(latest).Path), b.Home)
	b.Lacks(b.ReadAll(b.Path(".kedge/log")), private)
	c := b.Get(shared)
	if standing(c) != "superseded shared retired" || !slices.Contains(c.SupersededBy, latest) {
		t.Errorf("got %q, superseded by %v", standing(c), c.SupersededBy)
	}
}

func TestForgetRemovesTheWordsAndKeepsThemOut(t *testing.T) {
	b := testbox.New(t)
	from := saidIn(vault.ByModel, "r1", mutex)
	b.Must(b.Project().WriteAnchor(from.Anchors[0]))
	proposal := decision(mutex)
	proposal.Evidence = []vault.Evidence{{Quote: mutex}}
	id := add(b, proposal, from)
	b.Must(change(b, id, (*boundary.Writer).Forget))

	b.Lacks(b.ReadAll(string(b.Vault)), "mutex")
	_, err := b.Propose(proposal, from)
	if !errors.Is(err, boundary.ErrUnwanted) {
		t.Errorf("got %v, want %v", err, boundary.ErrUnwanted)
	}
}

func TestMarkStoresAnAnchorAConclusionAndItsConcept(t *testing.T) {
	b := testbox.New(t)
	mark := boundary.Mark{Decided: "Use a mutex instead of River because one worker runs", Concept: "jobs"}
	var result boundary.Result
	b.Must(write(b, func(w *boundary.Writer) (err error) {
		result, err = w.Mark(mark, person)
		return err
	}))
	c := b.Get(result.ID)
	if len(c.Rejected) != 1 || c.Rejected[0].Option != "River" {
		t.Errorf("got rejected options %+v, want River", c.Rejected)
	}
	anchor := b.Project().FindAnchor(c.Evidence[0].Anchor)
	if anchor == nil || !anchor.Mark {
		t.Errorf("got anchor %+v, want a mark", anchor)
	}
	cat, _ := b.Judge()
	if cat.Concept("jobs") == nil {
		t.Error("the concept was not stored")
	}
}
