// Package codex is the host Codex CLI: its hooks, transcripts, files and settings.
//
// The client calls a conversation a thread, and its transcript a rollout. A
// session is a thread, the threads of its subagents, and a further rollout for
// each rewind.
package codex

import (
	"cmp"
	"os"
	"path/filepath"

	"kedge/hooks/internal/host"
)

const homeVariable = "CODEX_HOME"

// Host implements host.Host, host.Brancher and host.Installer.
type Host struct{}

// Profile implements host.Host.
func (Host) Profile() host.Profile {
	return host.Profile{
		Name:             "codex",
		Title:            "Codex CLI",
		Command:          "codex",
		Variables:        []string{homeVariable},
		KeyVariable:      "CODEX_API_KEY",
		Histories:        filepath.Join(settingsDir(""), sessionsFolder),
		TranscriptHint:   "the rollout-*.jsonl files under ~/.codex/sessions",
		MainInstructions: []string{mainFile},
		ContextBytes:     10_000,
		ThinkingSetting:  "model_reasoning_summary",
		AddServer:        "codex mcp add kedge -- kedge mcp",
	}
}

// Caller implements host.Hooks. It names no call, since one that is made from a
// script reaches the transcript only when it has ended.
func (Host) Caller(meta map[string]any) host.Caller {
	thread := os.Getenv("CODEX_THREAD_ID")
	session := os.Getenv("CODEX_SESSION_ID")
	if named, found := meta["threadId"].(string); found {
		thread = named
		session, _ = meta["sessionId"].(string)
	}
	session = cmp.Or(session, thread)
	return host.Caller{Agent: session != "", Session: session}
}
