package claude

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/hooks/plugin"
)

// SettingsFiles implements host.Installer.
func (Host) SettingsFiles(project string) []string {
	return []string{
		filepath.Join(ConfigDir(), "settings.json"),
		filepath.Join(project, ".claude", "settings.json"),
		filepath.Join(project, ".claude", "settings.local.json"),
	}
}

// Events implements host.Installer. The versions matter because before 2.1.101,
// one unknown event makes the client ignore the whole file.
func (Host) Events() []host.Event {
	event := func(name, since string, seconds int) host.Event {
		return host.Event{Name: name, Means: name, Since: since, Timeout: seconds}
	}
	return []host.Event{
		event(host.SessionStart, "v1.0.62", 5),
		event(host.UserPromptSubmit, "v1.0.54", 5),
		event(host.SubagentStart, "v2.0.43", 5),
		event(host.PostToolUse, "v1.0.38", 5),
		event(host.PostToolUseFailure, "v2.0.76", 5),
		event(host.Stop, "v1.0.38", 5),
		event(host.StopFailure, "v2.1.78", 5),
		event(host.SubagentStop, "v1.0.41", 5),
		event(host.PreCompact, "v1.0.48", 20),
		event(host.PostCompact, "v2.1.76", 5),
		event(host.SessionEnd, "v1.0.85", 5),
	}
}

// Settings implements host.Installer.
func (Host) Settings() host.Settings {
	return host.Settings{
		Strict:         true,
		AssumedVersion: "v2.0.76",
		AllowKey:       []string{"permissions", "allow"},
		AllowRules: []string{
			"Bash(kedge search:*)", "Bash(kedge show:*)", "Bash(kedge why:*)", "Bash(kedge list:*)",
			"Bash(kedge pack:*)", "Bash(kedge check:*)", "Bash(kedge impact:*)",
			"mcp__kedge__search", "mcp__kedge__show", "mcp__kedge__why", "mcp__kedge__pack",
		},
		Thinking:   host.Setting{Key: Host{}.Profile().ThinkingSetting, Value: true},
		WhenSilent: "trust the folder when it asks, and restart a session that began before the install",
		Blocker:    blocker,
		HasPlugin:  hasPlugin,
	}
}

func blocker(lookup host.Lookup) string {
	const key = "disableAllHooks"
	if lookup(key) == true {
		return key
	}
	return ""
}

func hasPlugin(lookup host.Lookup) bool {
	plugins, _ := lookup("enabledPlugins").(map[string]any)
	for name, enabled := range plugins {
		if strings.HasPrefix(name, "kedge@") && enabled == true {
			return true
		}
	}
	return false
}

// Server implements host.Installer. The client keeps MCP servers in its state
// file, not in its settings.
func (Host) Server(project, command string) host.Server {
	server := host.Server{
		File:  ConfigDir() + ".json",
		Key:   []string{"mcpServers", "kedge"},
		Value: map[string]any{"type": "stdio", "command": command, "args": []string{"mcp"}},
	}
	if os.Getenv(configVariable) != "" {
		server.File = filepath.Join(ConfigDir(), ".claude.json")
	}
	if project != "" {
		server.Key = []string{"projects", filepath.ToSlash(project), "mcpServers", "kedge"}
	}
	return server
}

// Skills implements host.Installer. They are the plugin's.
func (Host) Skills() (dir string, files fs.FS) {
	return filepath.Join(ConfigDir(), "skills"), plugin.Skills
}
