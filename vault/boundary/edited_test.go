package boundary_test

import (
	"strings"
	"testing"

	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

const typed = "Never retry a payment more than twice."

// quoted stores a conclusion that quotes the user, and its anchor.
func quoted(b *testbox.Box) string {
	from := saidIn(vault.ByRules, "r1", typed)
	b.Must(b.Project().WriteAnchor(from.Anchors[0]))
	proposal := decision("Payments get two retries.")
	proposal.Evidence = []vault.Evidence{{Quote: typed}}
	return add(b, proposal, from)
}

func editWords(b *testbox.Box, id, old, updated string) {
	b.Helper()
	b.Must(change(b, id, func(w *boundary.Writer, c *vault.Conclusion) error {
		_, err := w.Edit(c, []byte(strings.ReplaceAll(b.Read(c.Path), old, updated)))
		return err
	}))
}

func wantSource(b *testbox.Box, id, want string) {
	b.Helper()
	if got := b.Get(id).Evidence[0]; got.Source != want {
		b.Errorf("got %+v, want the source %q", got, want)
	}
}

func TestAnEditMarksOnlyTheQuotesThatItChanges(t *testing.T) {
	for _, test := range []struct{ old, updated, want string }{
		{"two retries", "a second retry", ""},
		{"twice", "once", vault.FromEdit},
		{"Never retry", "retry", vault.FromEdit},
		{"speaker: user", "speaker: assistant", vault.FromEdit},
	} {
		b := testbox.New(t)
		id := quoted(b)
		editWords(b, id, test.old, test.updated)
		wantSource(b, id, test.want)
		editWords(b, id, "source: edited", "source: live")
		wantSource(b, id, test.want)
	}
}

func TestAnAnchorShowsAHandEditAndSharingKeepsTheMark(t *testing.T) {
	b := testbox.New(t)
	id := quoted(b)
	wantSource(b, id, "")
	path := b.Get(id).Path
	b.Write(path, strings.ReplaceAll(b.Read(path), "twice", "ten times"))
	wantSource(b, id, vault.FromEdit)
	b.Must(change(b, id, (*boundary.Writer).Share))
	b.Has(b.ReadAll(b.Path(".kedge")), "ten times", "source: edited")
}

func TestAQuoteThatKedgeItselfAlteredIsNotEdited(t *testing.T) {
	for _, test := range []struct{ quote, said string }{
		{"Never retry a…", typed},
		{"Never retry a [REDACTED] more than twice.", typed},
		{typed, "Never " + vault.ForgottenWords},
	} {
		evidence := vault.Evidence{Quote: test.quote, Speaker: "user", Record: "r1"}
		if evidence.DiffersFrom([]vault.Entry{{Role: vault.RoleUser, Record: "r1", Text: test.said}}) {
			t.Errorf("%q differs from %q", test.quote, test.said)
		}
	}
}
