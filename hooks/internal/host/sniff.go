package host

import (
	"errors"
	"fmt"
	"strings"

	"kedge/hooks/internal/jsonl"
)

const sniffLines = 500

// Sniff returns the first record of a conversation in a file, which is empty if
// the session never began, or says why the file is no transcript of the host's.
func Sniff(h Host, path string) (Record, error) {
	f, _, err := jsonl.Open(path)
	if err != nil {
		return Record{}, err
	}
	defer f.Close()
	var firstErr error
	hasRecords := false
	lines := Lines(h, path, f)
	state := FirstState(h, path)
	for number := 1; number <= sniffLines; number++ {
		line, _, readErr := lines.Next()
		records, err := h.Parse(line, state)
		if errors.Is(readErr, jsonl.ErrLong) {
			err = readErr
		}
		for _, record := range records {
			if record.Conversation {
				return record, nil
			}
			hasRecords = true
		}
		if err == nil && len(records) == 0 && strings.TrimSpace(line) != "" {
			err = errors.New("not a record of a session")
		}
		if firstErr == nil && err != nil {
			firstErr = fmt.Errorf("line %d: %w", number, err)
		}
		if readErr != nil && !errors.Is(readErr, jsonl.ErrLong) {
			break
		}
	}
	if hasRecords || firstErr == nil {
		return Record{}, nil
	}
	profile := h.Profile()
	return Record{}, fmt.Errorf("%s: %w, so this is no %s transcript: those are %s",
		path, firstErr, profile.Title, profile.TranscriptHint)
}
