//go:build unix

package test

import "testing"

func TestARuleSaidInOneClientReachesTheOthersAndGoesOutOfDateInAll(t *testing.T) {
	b := newBox(t)
	codex := b.withCodex()
	gemini := b.withGemini()
	claude := b.withClient()
	b.kedge("install", "--yes", "--host", "claude", "--host", "codex", "--host", "gemini")
	b.Write("src/config.ts", "export const WEBHOOK_TIMEOUT_MS = 8000;\n")
	b.Commit()
	b.codex(codex, "Always keep WEBHOOK_TIMEOUT_MS at 8000, because the carrier hangs up after ten seconds.")
	b.kedge("watch", "--once")
	firstRequest := map[string]func() string{
		"codex":  func() string { return b.codex(codex, "Good morning")[0] },
		"gemini": func() string { return b.gemini(gemini, "Good morning")[0] },
		"claude": func() string { return b.claude(claude, "Good morning")[0] },
	}
	for _, host := range []string{"gemini", "claude"} {
		request := firstRequest[host]()
		b.Has(request, "the carrier hangs up after ten seconds")
		b.Lacks(request, "OUTDATED [", "NO LONGER HOLDS [")
	}
	b.Write("src/config.ts", "export const WEBHOOK_TIMEOUT_MS = 20000;\n")
	for _, request := range firstRequest {
		b.Has(request(), "keep WEBHOOK_TIMEOUT_MS at 8000", "20000")
	}
}
