package ui

import (
	"testing"

	"kedge/vault"
)

func TestAPatternAddedLaterMasksThePage(t *testing.T) {
	f := newFixture(t)
	id := f.add(vault.Proposal{Kind: vault.Decision, Claim: "Customer ACME-884213 pays late & by <cheque>."})
	f.Config.Capture.Redact = []string{`ACME-\d+`}
	f.serve()
	f.get("conclusion?id="+id).has("[REDACTED] pays late").lacks("884213", "<cheque>")
}
