// Package claude is the host Claude Code: its hooks, transcripts, files and settings.
package claude

import (
	"os"

	"kedge/hooks/internal/host"
)

const (
	configVariable  = "CLAUDE_CONFIG_DIR"
	projectVariable = "CLAUDE_PROJECT_DIR"
)

// Host implements host.Host and host.Installer.
type Host struct{}

// Profile implements host.Host.
func (Host) Profile() host.Profile {
	return host.Profile{
		Name:             "claude",
		Title:            "Claude Code",
		Command:          "claude",
		Variables:        []string{configVariable},
		KeyVariable:      "ANTHROPIC_API_KEY",
		Histories:        HistoriesDir(),
		TranscriptHint:   "the .jsonl files under ~/.claude/projects",
		ScratchFolders:   []string{"tool-results"},
		ScratchFiles:     []string{workflowJournal},
		MainInstructions: []string{mainFile, hiddenMainFile},
		MemoryFolder:     memoryFolder,
		MemoryIndex:      "MEMORY.md",
		ThinkingSetting:  "showThinkingSummaries",
		AddServer:        "claude mcp add kedge -- kedge mcp",
		RemovePlugin:     "claude plugin uninstall kedge",
	}
}

// Caller implements host.Hooks.
func (Host) Caller(meta map[string]any) host.Caller {
	session := os.Getenv("CLAUDE_CODE_SESSION_ID")
	callID, _ := meta["claudecode/toolUseId"].(string)
	return host.Caller{
		Agent:   session != "" || os.Getenv("CLAUDECODE") == "1",
		Session: session,
		CallID:  callID,
		Dir:     os.Getenv(projectVariable),
	}
}
