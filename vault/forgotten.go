package vault

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"kedge/internal/disk"
	"kedge/internal/hashfile"
	"kedge/internal/ident"
)

// Forgotten returns the ids of the sessions, records and claims that must not
// be filed again. It reads the whole of their log.
func (p *Project) Forgotten() map[string]bool {
	gone := map[string]bool{}
	for _, event := range disk.ReadLines[Event](p.Path(LogDir, forgottenFile)) {
		gone[event.Subject] = true
	}
	return gone
}

// OpenForgotten returns a test for the ids of Forgotten, whose cost does not grow with
// their number. The caller holds the project's lock until it calls release.
func (p *Project) OpenForgotten() (forgotten func(id string) bool, release func()) {
	index := p.Shelf(InProject).forgottenIndex()
	if !disk.Exists(index.log) || index.update() != nil {
		gone := p.Forgotten()
		return func(id string) bool { return gone[id] }, func() {}
	}
	reader := index.subjects().Open()
	forgotten = func(id string) bool {
		_, found := reader.Get(ident.Hash(id))
		return found
	}
	return forgotten, reader.Close
}

// forgottenIndex is a cache of the subjects in the log of what was forgotten.
type forgottenIndex struct{ log, dir string }

// coverage says how much of the log the index holds. It is written after the index.
type coverage struct {
	// Log and Index are the stamps of their files.
	Log, Index string
	Offset     int64
	// Tail is a hash of the bytes before Offset, which shows a log that was edited.
	Tail string
}

func (s Shelf) forgottenIndex() forgottenIndex {
	return forgottenIndex{
		log: filepath.Join(s.Dir, LogDir, forgottenFile),
		dir: filepath.Join(s.Dir, "cache", "forgotten"),
	}
}

func (x forgottenIndex) subjects() hashfile.Map {
	return hashfile.Map(filepath.Join(x.dir, "subjects"))
}

func (x forgottenIndex) coveragePath() string { return filepath.Join(x.dir, "coverage.json") }

// update indexes the lines that the log has gained. After any other change to
// the log or the index, it starts afresh.
func (x forgottenIndex) update() error {
	stamp := disk.Stamp(x.log)
	var covered coverage
	intact := disk.ReadJSON(x.coveragePath(), &covered) && covered.Index == x.subjects().Stamp()
	if intact && covered.Log == stamp {
		return nil
	}
	log, err := os.Open(x.log)
	if err != nil {
		return err
	}
	defer log.Close()
	info, err := log.Stat()
	if err != nil {
		return err
	}
	grown := covered.Offset >= 0 && covered.Offset < info.Size() && covered.Tail == disk.Tail(log, covered.Offset)
	if !intact || !grown {
		covered.Offset = 0
		if err := os.RemoveAll(x.dir); err != nil {
			return err
		}
	}
	subjects, read, err := readSubjects(io.NewSectionReader(log, covered.Offset, info.Size()-covered.Offset))
	if err != nil {
		return err
	}
	if err := x.subjects().Add(subjects); err != nil {
		return err
	}
	end := covered.Offset + read
	data, err := json.Marshal(coverage{Log: stamp, Index: x.subjects().Stamp(), Offset: end, Tail: disk.Tail(log, end)})
	if err != nil {
		return err
	}
	return disk.WriteCache(x.coveragePath(), data)
}

// readSubjects also returns the size of the whole lines, so that an unfinished one is read again.
func readSubjects(log io.Reader) (subjects []hashfile.Entry, size int64, err error) {
	lines := bufio.NewReader(log)
	for {
		line, err := lines.ReadBytes('\n')
		var event struct{ Subject string }
		if json.Unmarshal(line, &event) == nil {
			subjects = append(subjects, hashfile.Entry{Key: ident.Hash(event.Subject)})
		}
		if errors.Is(err, io.EOF) {
			return subjects, size, nil
		}
		if err != nil {
			return nil, 0, err
		}
		size += int64(len(line))
	}
}
