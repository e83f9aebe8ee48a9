package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/portable"
)

// settingsDir is the folder of a project's settings, or without a project of the user's.
func settingsDir(project string) string {
	if project != "" {
		return filepath.Join(project, ".codex")
	}
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
}

func configPath(project string) string { return filepath.Join(settingsDir(project), "config.toml") }

// SettingsFiles implements host.Installer.
func (Host) SettingsFiles(project string) []string {
	return []string{filepath.Join(settingsDir(""), "hooks.json"), filepath.Join(settingsDir(project), "hooks.json")}
}

// Events implements host.Installer. The client ignores an event that it does not know.
// The user's trust covers a hook's timeout too, so a change here asks everyone for it again.
func (Host) Events() []host.Event {
	event := func(name string, seconds int) host.Event {
		return host.Event{Name: name, Means: name, Timeout: seconds}
	}
	return []host.Event{
		event(host.SessionStart, 5),
		event(host.UserPromptSubmit, 5),
		event(host.SubagentStart, 5),
		event(host.PostToolUse, 5),
		event(host.Stop, 5),
		event(host.SubagentStop, 5),
		event(host.PreCompact, 20),
		event(host.PostCompact, 5),
		// The client warns of a longer timeout for these two.
		{Name: "Interrupt", Means: host.StopFailure, Timeout: 3},
		event(host.SessionEnd, 3),
	}
}

// Settings implements host.Installer.
func (Host) Settings() host.Settings {
	const advice = "start `codex`, trust the folder, and approve kedge's hooks under \"Hooks need review\" or /hooks"
	return host.Settings{
		Strict:        true,
		LocalIsShared: true,
		Thinking:      host.Setting{File: configPath(""), Key: "model_reasoning_summary", Value: "auto"},
		Blocker:       unknownTopLevelKey,
		HasPlugin:     func(host.Lookup) bool { return false },
		WhenSilent:    "restart a session that began before you trusted them, and see that features.hooks is not false",
		Trust: &host.Trust{
			Advice:   advice,
			File:     configPath(""),
			Recorded: trustRecorded,
			Args:     []string{"app-server"},
			Requests: trustRequests,
			Verdicts: trustVerdicts,
		},
	}
}

// unknownTopLevelKey finds a key that makes the client ignore the whole of hooks.json.
func unknownTopLevelKey(lookup host.Lookup) (first string) {
	root, _ := lookup().(map[string]any)
	for key := range root {
		if key != "hooks" && key != "description" && (first == "" || key < first) {
			first = key
		}
	}
	return first
}

func trustRecorded(lookup host.Lookup, h host.Handler) bool {
	// The key has the event in snake case.
	var event strings.Builder
	for i, letter := range h.Event {
		if i > 0 && unicode.IsUpper(letter) {
			event.WriteByte('_')
		}
		event.WriteRune(unicode.ToLower(letter))
	}
	key := fmt.Sprintf("%s:%s:%d:%d", h.File, &event, h.Group, h.Index)
	state, _ := lookup("hooks", "state", key).(map[string]any)
	return state["trusted_hash"] != nil && state["enabled"] != false
}

func trustRequests(project string) []string {
	folder, _ := json.Marshal(project)
	return []string{
		`{"id":0,"method":"initialize","params":{"clientInfo":{"name":"kedge","version":"1"}}}`,
		`{"id":1,"method":"hooks/list","params":{"cwds":[` + string(folder) + `]}}`,
	}
}

func trustVerdicts(answer string) (verdicts []host.Verdict) {
	for _, hook := range gjson.Get(answer, "result.data.0.hooks").Array() {
		status := hook.Get("trustStatus").Str
		runs := status != "untrusted" && status != "modified" && hook.Get("enabled").Raw != "false"
		verdicts = append(verdicts, host.Verdict{Command: hook.Get("command").Str, Runs: runs})
	}
	return verdicts
}

// Server implements host.Installer. The client gives a server only the variables
// that its entry names, and these locate the vault, kedge's settings and the sessions.
func (Host) Server(project, command string) host.Server {
	variables := []string{"KEDGE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "CODEX_HOME"}
	return host.Server{
		File:     configPath(project),
		Key:      []string{"mcp_servers", "kedge"},
		Value:    map[string]any{"command": command, "args": []string{"mcp"}},
		Defaults: map[string]any{"env_vars": variables},
		Allowed:  map[string]any{"default_tools_approval_mode": "approve"},
	}
}

// Skills implements host.Installer.
func (Host) Skills() (dir string, files fs.FS) {
	return filepath.Join(settingsDir(""), "skills"), portable.Skills
}
