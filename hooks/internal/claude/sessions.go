package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/text"
)

// ConfigDir is the client's own folder.
func ConfigDir() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(configVariable), filepath.Join(home, ".claude"))
}

// HistoriesDir holds a folder of transcripts for each folder that a session was started in.
func HistoriesDir() string { return filepath.Join(ConfigDir(), "projects") }

// HistoryDir holds the transcripts of the sessions that were started in dir.
func HistoryDir(dir string) string {
	slug := strings.Map(func(r rune) rune {
		if r != '_' && ident.Valid(string(r)) {
			return r
		}
		return '-'
	}, dir)
	return filepath.Join(HistoriesDir(), slug)
}

// SubagentDir holds the transcripts of a session's subagents.
func SubagentDir(transcript string) string {
	return filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents")
}

// Owns implements host.Files.
func (Host) Owns(transcript string) bool {
	return strings.HasPrefix(transcript, HistoriesDir()+string(filepath.Separator))
}

// SessionOf implements host.Files. A file that is named for a session belongs to
// that one, since its first records may be copied from another.
func (Host) SessionOf(transcript string, first host.Record) string {
	name := strings.TrimSuffix(filepath.Base(transcript), filepath.Ext(transcript))
	isUUID := len(name) == len("00000000-0000-0000-0000-000000000000") && strings.Count(name, "-") == 4
	if isUUID {
		return name
	}
	return cmp.Or(first.Session, name)
}

// StartedIn implements host.Files.
func (h Host) StartedIn(session string) string {
	for _, name := range disk.Names(HistoriesDir()) {
		first, _ := host.Sniff(h, filepath.Join(HistoriesDir(), name, ident.Safe(session)+".jsonl"))
		if filepath.IsAbs(first.Dir) {
			return first.Dir
		}
	}
	return ""
}

// workflowJournal lies among the transcripts of a workflow's agents, and is none.
const workflowJournal = "journal.jsonl"

// agentDirs lists the folder of a session's subagents, and then one for each run of a workflow.
func agentDirs(transcript string) []string {
	dirs := []string{SubagentDir(transcript)}
	workflows := filepath.Join(dirs[0], "workflows")
	for _, name := range disk.Names(workflows) {
		dirs = append(dirs, filepath.Join(workflows, name))
	}
	return dirs
}

// Subagent implements host.Files.
func (Host) Subagent(transcript, agent string) string {
	name := "agent-" + agent + ".jsonl"
	for _, dir := range agentDirs(transcript) {
		if path := filepath.Join(dir, name); disk.Exists(path) {
			return path
		}
	}
	return filepath.Join(SubagentDir(transcript), name)
}

// Parent implements host.Files.
func (Host) Parent(transcript string) string {
	dir := filepath.Dir(transcript)
	if filepath.Base(filepath.Dir(dir)) == "workflows" {
		dir = filepath.Dir(filepath.Dir(dir))
	}
	if parent := filepath.Dir(dir) + ".jsonl"; SubagentDir(parent) == dir {
		return parent
	}
	return ""
}

// Subagents implements host.Files.
func (Host) Subagents(transcript string) (paths []string) {
	for _, dir := range agentDirs(transcript) {
		for _, name := range disk.Names(dir) {
			if strings.HasSuffix(name, ".jsonl") && name != workflowJournal {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

// Histories implements host.Files. Each is a folder, which also holds the client's memory notes.
func (h Host) Histories(root string) (found []host.History) {
	base := HistoriesDir()
	for _, name := range disk.Names(base) {
		folder := filepath.Join(base, name)
		if dir := h.startedIn(folder); dir != "" {
			found = append(found, host.History{Path: folder, Dir: dir})
		}
	}
	if root == "" {
		return found
	}
	// A folder's name alone counts only if no session says otherwise: a-b and a/b share one.
	named := HistoryDir(root)
	claimed := slices.ContainsFunc(found, func(history host.History) bool { return history.Path == named })
	if !claimed && disk.Exists(named) {
		found = append(found, host.History{Path: named, Dir: root})
	}
	return found
}

// startedIn returns the first existing folder that a transcript in a history folder names,
// or else the one that is gone, unless the history folder has been renamed since.
func (h Host) startedIn(folder string) (gone string) {
	for _, name := range disk.Names(folder) {
		first, _ := host.Sniff(h, filepath.Join(folder, name))
		if filepath.IsAbs(first.Dir) && disk.Exists(first.Dir) {
			return first.Dir
		}
		if filepath.IsAbs(first.Dir) && slugOf(HistoryDir(first.Dir)) == slugOf(folder) {
			gone = first.Dir
		}
	}
	return gone
}

// slugOf is the part of a history folder's name that the client never cuts off.
func slugOf(folder string) string { return text.Head(filepath.Base(folder), 200) }
