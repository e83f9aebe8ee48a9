package ui

import "testing"

func TestReviewTakesANewReason(t *testing.T) {
	const why = "No two processes ever take the same job."
	s := newShop(t)
	s.scaleOut()
	s.serve()
	s.get("review?id=" + s.mutex).has(`name="why"`)
	s.post("review", "verb", "reaffirm", "id", s.mutex, "why", why)
	if got := s.stored(s.mutex).Why; got != why {
		t.Errorf("got the reason %q", got)
	}
	s.get("conclusion?id=" + s.mutex).lacks(`name="why"`)
}
