package hooks

import "kedge/hooks/internal/claude"

// ConfigDir is Claude Code's own folder.
//
// Deprecated: It knows only one host.
func ConfigDir() string { return claude.ConfigDir() }

// Histories holds a folder of Claude Code's transcripts for each folder that a
// session was started in.
//
// Deprecated: It knows only one host. Use PastSessions.
func Histories() string { return claude.HistoriesDir() }

// HistoryDir holds the transcripts of the Claude Code sessions that were started in dir.
//
// Deprecated: It knows only one host. Use PastSessions.
func HistoryDir(dir string) string { return claude.HistoryDir(dir) }

// SubagentDir holds the transcripts of a Claude Code session's subagents.
//
// Deprecated: It knows only one host. Use capture.Target.WithSubagents.
func SubagentDir(transcript string) string { return claude.SubagentDir(transcript) }

// SettingsFiles lists the files from which Claude Code takes hooks for a project:
// the user's, the project's shared one and its local one.
//
// Deprecated: It knows only one host. Use install.Inspect.
func SettingsFiles(dir string) []string { return claude.Host{}.SettingsFiles(dir) }

// DecodeReply reads what a hook binary printed for Claude Code.
//
// Deprecated: It knows only one host.
func DecodeReply(printed []byte) Reply { return Reply(claude.Host{}.DecodeReply(printed)) }
