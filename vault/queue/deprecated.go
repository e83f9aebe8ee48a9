package queue

import "kedge/vault"

// Wake starts a watcher unless one runs.
//
// Deprecated: It passes on only Claude Code's variables. Use hooks.Wake.
func Wake(home vault.Home) error { return StartWatcher(home, []string{"CLAUDE_CONFIG_DIR"}) }
