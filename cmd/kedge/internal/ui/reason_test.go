package ui

import (
	"testing"

	"kedge/vault"
)

func TestReviewTakesANewReason(t *testing.T) {
	const why = "Its entries never change."
	s := newShop(t)
	id := s.add(vault.Proposal{
		Kind: vault.Decision, Claim: "The cache needs no invalidation.", Why: "Only one worker runs.",
		Premises: s.stored(s.mutex).Premises,
	})
	s.scaleOut()
	s.serve()
	s.get("review?id=" + id).has(`name="why"`)
	s.post("review", "verb", "reaffirm", "id", id, "why", why)
	if got := s.stored(id).Why; got != why {
		t.Errorf("got the reason %q", got)
	}
	s.get("conclusion?id=" + id).lacks(`name="why"`)
}
