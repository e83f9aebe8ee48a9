package capture

import (
	"bytes"
	"io"
	"os"
	"slices"
	"time"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/hooks/internal/jsonl"
)

// A call that is still running is near the end of a file that was written lately.
const (
	runningTail = 1 << 20
	runningAge  = time.Hour
)

// FindCall looks for a running tool call of the session or one of its
// subagents, and returns the folder in which it was made.
func (t Target) FindCall(id string) (dir string, found bool) {
	h := hosts.OfTranscript(t.Transcript)
	isCall := func(part host.Part) bool { return part.Kind == host.Call && part.CallID == id }
	for _, target := range t.WithSubagents() {
		for line := range bytes.Lines(recentTail(target.Transcript)) {
			if !bytes.Contains(line, []byte(id)) {
				continue
			}
			records, _ := h.Parse(string(line), host.State{})
			for _, record := range records {
				if slices.ContainsFunc(record.Parts, isCall) {
					return record.Dir, true
				}
			}
		}
	}
	return "", false
}

func recentTail(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || time.Since(info.ModTime()) > runningAge {
		return nil
	}
	f, size, err := jsonl.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(f, max(0, size-runningTail), runningTail))
	return tail
}
