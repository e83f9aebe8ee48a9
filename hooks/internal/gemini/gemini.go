// Package gemini is the host Gemini CLI: its hooks, transcripts, files and settings.
//
// A transcript is a log of changes, not of messages: a message is written again
// as it grows, and a compaction copies the messages that it keeps. No hook
// announces a compaction or a subagent, so both are read from the files.
package gemini

import (
	"cmp"
	"os"
	"path/filepath"

	"kedge/hooks/internal/host"
)

const homeVariable = "GEMINI_CLI_HOME"

// Host implements host.Host and host.Installer.
type Host struct{}

// Profile implements host.Host.
func (Host) Profile() host.Profile {
	return host.Profile{
		Name:             "gemini",
		Title:            "Gemini CLI",
		Command:          "gemini",
		Variables:        []string{homeVariable},
		KeyVariable:      "GEMINI_API_KEY",
		Histories:        historiesDir(),
		TranscriptHint:   "the session-* files under ~/.gemini/tmp/*/chats",
		OlderTranscripts: "session-*.json",
		MainInstructions: []string{mainFile},
		AddServer:        "gemini mcp add --scope user kedge kedge mcp",
	}
}

// Caller implements host.Hooks. The client tells neither a command nor a server its session.
func (Host) Caller(map[string]any) host.Caller {
	return host.Caller{Agent: os.Getenv("GEMINI_CLI") == "1"}
}

// clientDir is the client's own folder.
func clientDir() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv(homeVariable), home), ".gemini")
}
