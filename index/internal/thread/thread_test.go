package thread_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"kedge/index/corpus"
	"kedge/index/internal/thread"
	"kedge/vault"
)

// quote quotes a session of alternating turns from its first exchange on.
func quote(turns ...string) string {
	var passages []*corpus.Passage
	for pair := range slices.Chunk(turns, 2) {
		id := fmt.Sprint(len(passages))
		passages = append(passages, &corpus.Passage{ID: id, Anchor: id, Time: time.Unix(int64(len(passages)), 0), Parts: []vault.Entry{
			{Role: vault.RoleUser, Record: "u" + id, Text: pair[0]}, {Role: vault.RoleAssistant, Record: "a" + id, Text: pair[1]},
		}})
	}
	runs, _ := thread.Follow(passages, func(p *corpus.Passage) bool { return p.ID == "0" }).Quote("voucher expiry", 1000)
	var texts []string
	for _, run := range runs {
		texts = append(texts, run.Text)
	}
	return strings.Join(texts, " | ")
}

func TestQuote(t *testing.T) {
	const asked, answer = "When is a voucher's expiry?", "A voucher lapses after 30 days."
	for name, c := range map[string]struct {
		turns []string
		want  string
	}{
		"an answer":         {[]string{asked, "Let me check. " + answer}, asked + " | " + answer},
		"no answer":         {[]string{asked, "Let me check."}, ""},
		"another matter":    {[]string{asked, answer, "Never use default exports.", "Understood."}, asked + " | " + answer},
		"overruled advice":  {[]string{asked, answer, "No, a voucher must never lapse.", "Vouchers stay valid."}, asked + " | No, a voucher must never lapse. | Vouchers stay valid."},
		"a bare revision":   {[]string{asked, answer, "Sort by date.", "Sorted.", "Make it 60 instead.", "Done."}, asked + " | " + answer + " | Make it 60 instead."},
		"a new error":       {[]string{asked, answer, "Error: voucher lapses in nil pointer", "The pointer is fixed."}, asked + " | " + answer},
		"the same sentence": {[]string{asked, answer + "\n" + answer}, asked + " | " + answer},
	} {
		if got := quote(c.turns...); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
