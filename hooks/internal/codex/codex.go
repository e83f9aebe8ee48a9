// Package codex is the host Codex CLI.
package codex

import (
	"kedge/hooks/internal/claude"
	"kedge/hooks/internal/host"
)

// Host is Codex CLI.
type Host struct{ claude.Host }

// Profile implements host.Host.
func (Host) Profile() host.Profile {
	return host.Profile{Name: "codex", Title: "Codex CLI", Command: "codex"}
}

// Owns implements host.Files.
func (Host) Owns(string) bool { return false }
