package codex

import (
	"cmp"
	"io"
	"io/fs"
	"iter"
	"os"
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
	sessionsFolder = "sessions"
	archiveFolder  = "archived_sessions"
	// headSize holds a header up to the model's instructions, which take most of it.
	headSize = 8 << 10
	// lateStart is how long after a session's last line a subagent may yet start another.
	lateStart = time.Hour
)

// thread is what the first line of a rollout says.
type thread struct {
	id, session, parent, dir string
	began                    time.Time
	subagent                 bool
	// side is true for the client's own work, such as judging an approval.
	side bool
}

func threadOf(header gjson.Result) thread {
	source := header.Get("source.subagent")
	t := thread{
		id:     header.Get("id").Str,
		parent: firstOf(header, "parent_thread_id", "source.subagent.thread_spawn.parent_thread_id"),
		dir:    header.Get("cwd").Str,
		began:  timeOf(header),
	}
	t.session = cmp.Or(header.Get("session_id").Str, t.parent, t.id)
	t.subagent = t.parent != "" || source.Exists()
	purpose := cmp.Or(source.Str, source.Get("other").Str)
	t.side = slices.Contains([]string{"compact", "memory_consolidation", "guardian"}, purpose)
	return t
}

// readThread is empty for a file that is no rollout.
func readThread(path string) thread {
	f, _, err := jsonl.Open(path)
	if err != nil {
		return thread{}
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, headSize))
	line := gjson.Parse(strings.TrimPrefix(string(head), text.BOM))
	if line.Get("type").Str != "session_meta" {
		return thread{}
	}
	return threadOf(line.Get("payload"))
}

func isRollout(name string) bool {
	return strings.HasPrefix(name, "rollout-") && strings.HasSuffix(name, ".jsonl")
}

// isDate is true for the folder of a year, a month or a day.
func isDate(name string) bool {
	return (len(name) == 2 || len(name) == 4) && strings.Trim(name, "0123456789") == ""
}

// direction is the way that a search goes through time.
type direction int

const (
	earlier direction = -1
	later   direction = 1
)

// rollouts yields those that began before or after one, nearest first. All
// projects share one tree, so a search opens only the days that it gets to.
func rollouts(from string, way direction) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path := from; ; path = filepath.Dir(path) {
			dir := filepath.Dir(path)
			if !walk(dir, filepath.Base(path), way, yield) || !isDate(filepath.Base(dir)) {
				return
			}
		}
	}
}

// walk yields the rollouts in a folder that lie past a name, or all if that is empty.
func walk(dir, past string, way direction, yield func(string) bool) bool {
	names := disk.Names(dir)
	slices.SortFunc(names, func(a, b string) int { return int(way) * strings.Compare(a, b) })
	for _, name := range names {
		path := filepath.Join(dir, name)
		more := true
		switch {
		case past != "" && strings.Compare(name, past) != int(way):
		case isDate(name):
			more = walk(path, "", way, yield)
		case isRollout(name):
			more = yield(path)
		}
		if !more {
			return false
		}
	}
	return true
}

// rolloutBefore returns the last rollout that a thread began before another one, or "".
func rolloutBefore(from, id string) string { return find(rollouts(from, earlier), id) }

func find(paths iter.Seq[string], id string) string {
	for path := range paths {
		if strings.Contains(filepath.Base(path), id) {
			return path
		}
	}
	return ""
}

// StartedIn implements host.Files.
func (Host) StartedIn(session string) string {
	latestFirst := func(yield func(string) bool) {
		walk(filepath.Join(settingsDir(""), sessionsFolder), "", earlier, yield)
	}
	return readThread(find(latestFirst, session)).dir
}

// Owns implements host.Files. It knows a copy by its name or, failing that, its first line.
func (Host) Owns(transcript string) bool {
	return isRollout(filepath.Base(transcript)) || readThread(transcript).id != ""
}

// SessionOf implements host.Files.
func (Host) SessionOf(transcript string, first host.Record) string {
	name := strings.TrimSuffix(filepath.Base(transcript), ".jsonl")
	return cmp.Or(first.Session, readThread(transcript).session, name)
}

// Subagent implements host.Files. The name holds the time of the start, so it is "" until the file exists.
func (Host) Subagent(transcript, agent string) string {
	return find(rollouts(transcript, later), agent)
}

// Parent implements host.Files.
func (Host) Parent(transcript string) string {
	if own := readThread(transcript); own.session != own.id {
		return rolloutBefore(transcript, own.session)
	}
	return ""
}

// Subagents implements host.Files.
func (Host) Subagents(transcript string) (paths []string) {
	own := readThread(transcript)
	info, err := os.Stat(transcript)
	if err != nil || own.id == "" {
		return nil
	}
	family := map[string]bool{own.id: true}
	for path := range rollouts(transcript, later) {
		t := readThread(path)
		if family[t.parent] {
			family[t.id] = true
			paths = append(paths, path)
		} else if t.began.After(info.ModTime().Add(lateStart)) {
			break
		}
	}
	return paths
}

// Histories implements host.Files. Each is one file, since no folder belongs to a project.
func (Host) Histories(string) (found []host.History) {
	for _, folder := range []string{sessionsFolder, archiveFolder} {
		root := filepath.Join(settingsDir(""), folder)
		_ = fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, _ error) error {
			path := filepath.Join(root, name)
			if !isRollout(filepath.Base(path)) {
				return nil
			}
			if t := readThread(path); !t.side && filepath.IsAbs(t.dir) {
				found = append(found, host.History{Path: path, Dir: t.dir})
			}
			return nil
		})
	}
	return found
}
