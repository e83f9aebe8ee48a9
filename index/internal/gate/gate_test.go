package gate_test

import (
	"strings"
	"testing"

	"kedge/index/corpus"
	"kedge/index/internal/gate"
	"kedge/vault"
)

func strength(prompt string, note vault.Proposal) float64 {
	hit := corpus.Hit{Conclusion: &vault.Conclusion{Proposal: note}}
	return gate.Read(prompt).Weigh(gate.TextOf(hit), func(string) float64 { return 0 }).Strength
}

func TestWhatCountsForMore(t *testing.T) {
	claim := func(s string) vault.Proposal { return vault.Proposal{Claim: s} }
	for name, c := range map[string]struct {
		prompt       string
		strong, weak vault.Proposal
	}{
		"rare words":    {"update the voucher ledger list", claim("voucher ledger"), claim("update list")},
		"a phrase":      {"voucher ledger", claim("the voucher ledger is small"), claim("the ledger is one small voucher")},
		"an identifier": {"voucherLedger leaks", claim("voucherLedger leaks"), claim("a voucher in the ledger leaks")},
		"a path":        {"see billing/voucher.go", claim("billing/voucher.go is made"), claim("go with a voucher for billing")},
		"a cue":         {"voucher lapsed", vault.Proposal{Claim: "x", Cues: []string{"voucher lapsed"}}, claim("voucher lapsed")},
		"the claim":     {"voucher lapsed", claim("voucher lapsed"), vault.Proposal{Claim: "x", Why: "voucher lapsed"}},
	} {
		if strong, weak := strength(c.prompt, c.strong), strength(c.prompt, c.weak); strong <= weak {
			t.Errorf("%s: %.2f is not above %.2f", name, strong, weak)
		}
	}
}

func TestANameCountsOnce(t *testing.T) {
	if got := strength("Put a PostHog badge in the footer of the marketing site", vault.Proposal{Claim: "PostHog is off in tests."}); got > 0 {
		t.Errorf("got %.2f", got)
	}
}

func TestDirect(t *testing.T) {
	for prompt, want := range map[string]bool{
		"why did we drop Kafka?": true, "ok, why Postgres": true, "which queue did we pick?": true,
		"can you add Kafka?": false, "why " + strings.Repeat("and so on ", 10): false,
	} {
		if gate.Read(prompt).Direct != want {
			t.Errorf("%q: want %t", prompt, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("why?\n```\nError: x\n```\n# Plan\n" + strings.Repeat("日本語 é ", 200))
	f.Fuzz(func(t *testing.T, prompt string) {
		if got := strength(prompt, vault.Proposal{Claim: prompt}); !(got >= 0 && got < 1e4) {
			t.Errorf("got %v", got)
		}
	})
}
