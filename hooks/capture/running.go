package capture

import (
	"bytes"
	"io"
	"slices"
	"time"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/hooks/internal/jsonl"
	"kedge/internal/disk"
)

// A call that is still running is near the end of a file that was written lately.
const (
	runningTail = 1 << 20
	runningAge  = time.Hour
)

// RunningCall is the transcript that shows a tool call, and the folder in which the call was made.
type RunningCall struct {
	Target
	Dir string
}

// FindCall looks for a running tool call of the session or one of its
// subagents. It returns nil if no transcript shows it.
func (t Target) FindCall(id string) *RunningCall {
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
					return &RunningCall{target, record.Dir}
				}
			}
		}
	}
	return nil
}

func recentTail(path string) []byte {
	if time.Since(disk.Modified(path)) > runningAge {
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
