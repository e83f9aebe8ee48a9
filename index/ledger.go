package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"

	"kedge/internal/disk"
)

const (
	ledgerExtension = ".ledger"
	shards          = 32
	sessionsFile    = "sessions" + ledgerExtension
)

// source is what one conclusion, or one anchor, put into the index. A
// conclusion's key is its id; an anchor's is session/id.
type source struct {
	Stamp     string `json:"s"`
	Documents int    `json:"d"`
	Length    int    `json:"l"`
}

// ledger says what a generation holds. It is in shards, so that a small change reads and writes
// little of it. All of a session's anchors are in one.
type ledger struct {
	// dir is the generation's folder, or empty if there is none.
	dir    string
	loaded [shards]map[string]source
	dirty  [shards]bool
	// sessions has the stamp of each session's folder.
	sessions map[string]string
	err      error
}

func readLedger(dir string) *ledger {
	l := &ledger{dir: dir}
	l.read(sessionsFile, &l.sessions)
	return l
}

func (l *ledger) read(name string, v any) {
	if l.dir != "" && !disk.ReadJSON(filepath.Join(l.dir, name), v) {
		l.err = fmt.Errorf("the search index is damaged in %s", name)
	}
}

func shardNumber(key string) int {
	session, _, _ := strings.Cut(key, "/")
	return int(crc32.ChecksumIEEE([]byte(session)) % shards)
}

func shardFile(n int) string { return fmt.Sprint(n, ledgerExtension) }

func (l *ledger) shardOf(key string) map[string]source { return l.shard(shardNumber(key)) }

func (l *ledger) shard(n int) map[string]source {
	if l.loaded[n] == nil {
		l.read(shardFile(n), &l.loaded[n])
	}
	if l.loaded[n] == nil {
		l.loaded[n] = map[string]source{}
	}
	return l.loaded[n]
}

// set records a source, or for the zero value its removal.
func (l *ledger) set(key string, s source) {
	l.dirty[shardNumber(key)] = true
	if s == (source{}) {
		delete(l.shardOf(key), key)
	} else {
		l.shardOf(key)[key] = s
	}
}

// save writes what has changed to a folder that has the rest, and lets go of it: from then on, a shard is read from there.
func (l *ledger) save(dir string) error {
	write := func(name string, v any) error {
		data, err := json.Marshal(v)
		return errors.Join(err, disk.WriteCache(filepath.Join(dir, name), data))
	}
	problems := []error{l.err, write(sessionsFile, l.sessions)}
	for n := range shards {
		if l.dirty[n] || l.dir == "" {
			problems = append(problems, write(shardFile(n), l.shard(n)))
		}
	}
	*l = ledger{dir: dir, sessions: l.sessions}
	return errors.Join(problems...)
}
