package install

import (
	"io/fs"
	"path/filepath"
	"time"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/git"
)

// LatestSession returns the transcript of a host's latest conversation in a project,
// if that was written after kedge's hooks were. Otherwise it returns "".
func (r Registration) LatestSession(project string) (latest string) {
	if len(r.Files) == 0 {
		return ""
	}
	var since time.Time
	for _, path := range r.Files {
		if written := disk.Modified(path); written.After(since) {
			since = written
		}
	}
	h := hosts.Named(r.host)
	consider := func(path string, entry fs.DirEntry) {
		info, err := entry.Info()
		if err != nil || filepath.Ext(path) != ".jsonl" || !info.ModTime().After(since) {
			return
		}
		first, _ := host.Sniff(h, path)
		if first.Conversation && !first.Sidechain {
			latest = path
			since = info.ModTime()
		}
	}
	for _, history := range h.Histories(project) {
		if git.Find(history.Dir).Root != project || !disk.Exists(history.Dir) {
			continue
		}
		_ = filepath.WalkDir(history.Path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil {
				consider(path, entry)
			}
			return nil
		})
	}
	return latest
}

// Advice says what a person can do when the host does not run hooks that are installed.
func (r Registration) Advice() string { return hosts.Named(r.host).Settings().WhenSilent }
