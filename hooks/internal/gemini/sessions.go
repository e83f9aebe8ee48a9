package gemini

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/jsonl"
	"kedge/internal/disk"
	"kedge/internal/text"
)

const (
	chatsFolder = "chats"
	// headerSize is enough for the fields that every transcript begins with.
	headerSize = 1 << 10
	// maxConfig is the size limit of the client's own small files.
	maxConfig = 16 << 20
)

// historiesDir holds a history folder for each folder that a session was started in.
func historiesDir() string { return filepath.Join(clientDir(), "tmp") }

// header returns a field from the start of a transcript.
func header(transcript, field string) string {
	f, _, err := jsonl.Open(transcript)
	if err != nil {
		return ""
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, headerSize))
	return gjson.GetBytes(start, field).Str
}

// Owns implements host.Files. A copy elsewhere is known by its header.
func (Host) Owns(transcript string) bool {
	inHistory := strings.HasPrefix(transcript, historiesDir()+string(filepath.Separator))
	return inHistory || header(transcript, "projectHash") != ""
}

// IsDocument implements host.Documents.
func (Host) IsDocument(transcript string) bool {
	return strings.EqualFold(filepath.Ext(transcript), ".json")
}

// Begin implements host.Beginner. No line names the folder of its session.
func (Host) Begin(transcript string) host.State {
	chats := filepath.Dir(transcript)
	if filepath.Base(chats) != chatsFolder {
		chats = filepath.Dir(chats)
	}
	if filepath.Base(chats) != chatsFolder {
		return host.State{}
	}
	return host.State{dirKey: startedIn(filepath.Dir(chats), "")}
}

// SessionOf implements host.Files. A subagent's transcript is in a folder that is named for its session.
func (Host) SessionOf(transcript string, _ host.Record) string {
	if header(transcript, "kind") == "subagent" {
		return filepath.Base(filepath.Dir(transcript))
	}
	name := strings.TrimSuffix(filepath.Base(transcript), filepath.Ext(transcript))
	return cmp.Or(header(transcript, "sessionId"), name)
}

func subagentDir(transcript string) string {
	session := cmp.Or(safeID(header(transcript, "sessionId")), "unknown")
	return filepath.Join(filepath.Dir(transcript), session)
}

// StartedIn implements host.Files. The client tells no command which session runs it,
// but writes each call down before it runs, so that is taken to be the one written last.
func (h Host) StartedIn(session string) (dir string) {
	if session != "" {
		return ""
	}
	var latest time.Time
	for _, history := range h.Histories("") {
		for _, name := range disk.Names(history.Path) {
			if written := disk.Modified(filepath.Join(history.Path, name)); written.After(latest) {
				latest = written
				dir = history.Dir
			}
		}
	}
	return dir
}

// Subagent implements host.Files.
func (Host) Subagent(transcript, agent string) string {
	return filepath.Join(subagentDir(transcript), agent+".jsonl")
}

// Parent implements host.Files.
func (Host) Parent(transcript string) string {
	if header(transcript, "kind") != "subagent" {
		return ""
	}
	dir := filepath.Dir(transcript)
	for _, name := range slices.Backward(disk.Names(filepath.Dir(dir))) {
		path := filepath.Join(filepath.Dir(dir), name)
		if strings.HasSuffix(name, ".jsonl") && subagentDir(path) == dir {
			return path
		}
	}
	return ""
}

// Subagents implements host.Files.
func (Host) Subagents(transcript string) (paths []string) {
	dir := subagentDir(transcript)
	for _, name := range disk.Names(dir) {
		if strings.HasSuffix(name, ".jsonl") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// Histories implements host.Files.
func (Host) Histories(root string) (found []host.History) {
	for _, name := range disk.Names(historiesDir()) {
		history := filepath.Join(historiesDir(), name)
		chats := filepath.Join(history, chatsFolder)
		if len(disk.Names(chats)) == 0 {
			continue
		}
		if dir := startedIn(history, root); dir != "" {
			found = append(found, host.History{Path: chats, Dir: dir})
		}
	}
	return found
}

// startedIn returns the folder whose sessions a history folder holds, or "". Older
// clients named it by a hash, which can only be compared with root and the known folders.
func startedIn(history, root string) string {
	marker, _ := disk.Read(filepath.Join(history, ".project_root"), maxConfig)
	if dir := strings.TrimSpace(text.Decode(marker)); filepath.IsAbs(dir) {
		return dir
	}
	name := filepath.Base(history)
	if root != "" && name == hashOf(root) {
		return root
	}
	for dir, known := range projects().ForEach {
		if filepath.IsAbs(dir.Str) && (name == known.Str || name == hashOf(dir.Str)) {
			return dir.Str
		}
	}
	return ""
}

// projects maps each start folder to the name of its history folder.
func projects() gjson.Result {
	data, _ := disk.Read(filepath.Join(clientDir(), "projects.json"), maxConfig)
	return gjson.Get(text.Decode(data), "projects")
}

func hashOf(dir string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(dir))) }
