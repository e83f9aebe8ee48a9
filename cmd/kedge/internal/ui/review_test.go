package ui

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"kedge/vault"
)

func TestReviewActsAndUndoes(t *testing.T) {
	for verb, changed := range map[string]func(*vault.Conclusion) bool{
		"keep":     func(c *vault.Conclusion) bool { return c.Status == vault.Kept },
		"drop":     func(c *vault.Conclusion) bool { return c.Status == vault.Dropped },
		"user":     func(c *vault.Conclusion) bool { return c.Scope == vault.InUser },
		"reaffirm": func(c *vault.Conclusion) bool { return len(c.Premises) == 0 },
	} {
		t.Run(verb, func(t *testing.T) {
			s := newShop(t)
			s.scaleOut()
			s.serve()
			s.get("review?id="+s.mutex).has("1 of 3", "because it is broken", `value="`+verb+`"`)
			if next := s.post("review", "verb", verb, "id", s.mutex).has("2 of 3").field("id"); next == s.mutex || !changed(s.stored(s.mutex)) {
				t.Fatalf("got %s next and %+v", next, s.stored(s.mutex))
			}
			if next := s.post("review", "verb", "undo").has("Undone.", "1 of 3").field("id"); next != s.mutex || changed(s.stored(s.mutex)) {
				t.Fatalf("after undo, got %s next and %+v", next, s.stored(s.mutex))
			}
		})
	}
}

func TestReviewSkipsAndComesBack(t *testing.T) {
	s := newShop(t)
	s.serve()
	shown := s.get("review")
	for range 3 {
		shown = s.post("review", "verb", "skip", "id", shown.field("id"))
	}
	shown.has("That is all for now", "the 3 still waiting")
	s.post("review", "verb", "restart").has("1 of 3")
}

func TestReviewSettlesAContest(t *testing.T) {
	s := newShop(t)
	rival := s.add(vault.Proposal{Kind: vault.Decision, Claim: "Workers take a row lock.", Links: []vault.Link{{Rel: vault.Contradicts, To: s.mutex}}})
	s.serve()
	s.get("review?id="+rival).has("because it is contested", `data-key="w"`, `data-key="b"`, "Against", "in-process mutex")
	s.post("review", "verb", "win", "id", rival, "from", "conclusion").has("settled in its favour", "Undo", "History", "replaced")
	s.get("conclusion?id="+s.mutex).has("retired", "Superseded by", "Workers take a row lock.")
}

func TestARefusedActionIsExplainedOnce(t *testing.T) {
	s := newShop(t)
	s.serve()
	if id := s.post("review", "verb", "win", "id", s.metrics).has("is not contested", "1 of 3").field("id"); id != s.metrics {
		t.Errorf("the review moved on to %s", id)
	}
	s.get("review").lacks("is not contested")
}

func TestAnEditIsNeverLost(t *testing.T) {
	s := newShop(t)
	s.serve()
	path := s.stored(s.billing).Path
	file, original := string(must(os.ReadFile(path))), s.get("edit?id="+s.billing).field("original")
	save := func(markdown string) reply {
		return s.post("edit", "id", s.billing, "from", "conclusion", "original", original, "markdown", strings.ReplaceAll(markdown, "\n", "\r\n"))
	}
	edited := file + "\nRead the body first.\n"
	save(strings.Replace(edited, "gotcha", "rumour", 1)).is(http.StatusUnprocessableEntity).has("rumour", "<textarea", "Read the body first.")

	s.check(os.WriteFile(path, []byte(file+"\nChanged elsewhere.\n"), 0o600))
	original = save(edited).is(http.StatusUnprocessableEntity).has("has changed since", "Read the body first.").field("original")

	save(edited).has("edited and kept", "Read the body first.")
	if c := s.stored(s.billing); c.Why != "Read the body first." || c.Status != vault.Kept {
		t.Errorf("got %q, %s", c.Why, c.Status)
	}
}
