package ui

import (
	"strings"
	"testing"
	"time"

	"kedge/vault"
	"kedge/vault/boundary"
)

func TestAnEditedQuoteIsShownAsEdited(t *testing.T) {
	const words = "Keep the invoices for seven years."
	f := newFixture(t)
	anchor := f.anchor(turn("a1", time.Hour, said(vault.RoleUser, words)))
	id := f.add(vault.Proposal{Kind: vault.Decision, Claim: "Invoices are kept.", Evidence: []vault.Evidence{{Quote: words}}}, anchor)
	f.serve()
	f.get("conclusion?id=" + id).has(words).lacks("edited since")

	c := f.stored(id)
	markdown := strings.ReplaceAll(string(must(c.Markdown())), "seven", "two")
	f.write(func(w *boundary.Writer) error {
		_, err := w.Edit(c, []byte(markdown))
		return err
	})
	f.await("conclusion?id="+id, "edited since it was said").has("two years")
}
