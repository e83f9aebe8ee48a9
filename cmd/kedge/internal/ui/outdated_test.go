package ui

import (
	"testing"

	"kedge/vault"
)

func TestAnOutdatedNoteShowsWhatWasFoundAndCanBeConfirmed(t *testing.T) {
	f := newFixture(t)
	f.Config.Capture.Redact = []string{"735[0-9]+"}
	f.file("src/config.ts", "export const WEBHOOK_TIMEOUT_MS = 8000;\n")
	id := f.add(vault.Proposal{Kind: vault.Decision, Claim: "WEBHOOK_TIMEOUT_MS stays at 8000."})
	f.serve()
	f.get("conclusion?id="+id).has("Cites", "WEBHOOK_TIMEOUT_MS = 8000").lacks("badge outdated")

	f.file("src/config.ts", "export const WEBHOOK_TIMEOUT_MS = 735190;\n")
	f.get("conclusion?id=" + id).has("badge outdated").lacks("735190")

	f.file("src/config.ts", "export const WEBHOOK_TIMEOUT_MS = 20000;\n")
	for _, route := range []string{"", "search?verdict=outdated", "conclusion?id=" + id, "review"} {
		f.get(route).has("badge outdated").has("20000")
	}
	f.get("graph?at=" + id).has("badge outdated")
	f.get("review").has("because it is outdated", "Confirm it with the new value")
	f.post("review", "verb", "reaffirm", "id", id).has("is now 20000")
	f.get("conclusion?id=" + id).has("stays at 20000").lacks("badge outdated")
}
