// Package gemini is the host Gemini CLI.
package gemini

import (
	"kedge/hooks/internal/claude"
	"kedge/hooks/internal/host"
)

// Host is Gemini CLI.
type Host struct{ claude.Host }

// Profile implements host.Host.
func (Host) Profile() host.Profile {
	return host.Profile{Name: "gemini", Title: "Gemini CLI", Command: "gemini"}
}

// Owns implements host.Files.
func (Host) Owns(string) bool { return false }
