package gemini

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/portable"
)

// settingsPath is a project's settings file, or without a project the user's.
func settingsPath(project string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(project, os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json")
}

// SettingsFiles implements host.Installer.
func (Host) SettingsFiles(project string) []string {
	return []string{settingsPath(""), settingsPath(project)}
}

// Events implements host.Installer. Timeouts are in milliseconds.
func (Host) Events() []host.Event {
	return []host.Event{
		{Name: "SessionStart", Means: host.SessionStart, Timeout: 5000},
		{Name: "BeforeAgent", Means: host.UserPromptSubmit, Timeout: 5000},
		{Name: "AfterTool", Means: host.PostToolUse, Timeout: 5000},
		{Name: "AfterAgent", Means: host.Stop, Timeout: 5000},
		// With the trigger "auto" it fires before every request, whether or not anything is compacted.
		{Name: "PreCompress", Means: host.PreCompact, Matcher: "manual", Timeout: 20000},
		{Name: "SessionEnd", Means: host.SessionEnd, Timeout: 5000},
	}
}

// Settings implements host.Installer.
func (Host) Settings() host.Settings {
	return host.Settings{
		FailureBlocks: true,
		LocalIsShared: true,
		Blocker:       hooksTurnedOff,
		HasPlugin:     func(host.Lookup) bool { return false },
		WhenSilent: "trust the folder when `gemini` asks, and restart a session that began before the install; " +
			"with --scope local, start it in the project's root",
	}
}

func hooksTurnedOff(lookup host.Lookup) string {
	if lookup("hooksConfig", "enabled") == false {
		return "hooksConfig.enabled to false"
	}
	return ""
}

// Server implements host.Installer.
func (Host) Server(project, command string) host.Server {
	return host.Server{
		File:    settingsPath(project),
		Key:     []string{"mcpServers", "kedge"},
		Value:   map[string]any{"command": command, "args": []string{"mcp"}},
		Allowed: map[string]any{"trust": true},
	}
}

// Skills implements host.Installer.
func (Host) Skills() (dir string, files fs.FS) {
	return filepath.Join(filepath.Dir(settingsPath("")), "skills"), portable.Skills
}
