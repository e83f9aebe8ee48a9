package vault

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/text"
)

const (
	eventsFile = "events.jsonl"
	// Capture reads this part of the log on its own, so it has its own file.
	forgottenFile = "forgotten.jsonl"
	maxLog        = 256 << 20
)

// Op is what an event says happened.
type Op string

// The operations. One that a reader does not know changes nothing.
const (
	OpAdded      Op = "added"
	OpKept       Op = "kept"
	OpDropped    Op = "dropped"
	OpSuperseded Op = "superseded"
	OpLapsed     Op = "lapsed"
	// OpWithdrawn drops a conclusion without a person: its source took it back.
	OpWithdrawn Op = "withdrawn"
	// OpRestored makes a conclusion unreviewed again.
	OpRestored   Op = "restored"
	OpShared     Op = "shared"
	OpContested  Op = "contested"
	OpSettled    Op = "settled"
	OpRepeated   Op = "repeated"
	OpEdited     Op = "edited"
	OpMoved      Op = "moved"
	OpForgotten  Op = "forgotten"
	OpWorkOpened Op = "work-opened"
	OpWorkBegun  Op = "work-begun"
	OpWorkDone   Op = "work-done"
	// OpDismissed and OpUndismissed are about a line of an instruction file.
	OpDismissed   Op = "dismissed"
	OpUndismissed Op = "undismissed"
)

// Event is one line of a log. It holds ids and no text.
type Event struct {
	ID      string `json:"id"`
	Op      Op     `json:"op"`
	Subject string `json:"subject"`
	// Other is the successor or the opponent.
	Other string `json:"other,omitempty"`
	// Clock is one more than any that the writer had seen for these subjects.
	// It orders events; Time is only shown, because machines disagree on it.
	Clock int       `json:"clock"`
	Time  time.Time `json:"time"`
}

// Append adds events to the shelf's log.
func (s Shelf) Append(events ...Event) error {
	lines := map[string][]byte{}
	for _, event := range events {
		line, err := json.Marshal(event)
		if err != nil {
			return err
		}
		name := eventsFile
		if event.Op == OpForgotten {
			name = forgottenFile
		}
		lines[name] = append(append(lines[name], line...), '\n')
	}
	for name, data := range lines {
		path, err := s.Path(LogDir, name)
		if err == nil {
			err = disk.Append(path, data, s.Mode())
		}
		if err != nil {
			return err
		}
	}
	if s.Scope == InProject && lines[forgottenFile] != nil {
		// This only spares the next capture the work, so it may fail.
		_ = s.forgottenIndex().update()
	}
	return nil
}

// ReadLog returns the events in a log file, and a problem for each line that is not one.
func ReadLog(path string) (events []Event, problems []error) {
	data, err := disk.Read(path, maxLog)
	if err != nil {
		return nil, []error{err}
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(text.BOM))); len(line) == 0 {
			continue
		}
		var e Event
		if json.Unmarshal(line, &e) == nil && ident.Valid(e.ID) && ident.Valid(e.Subject) && (e.Other == "" || ident.Valid(e.Other)) {
			events = append(events, e)
		} else if len(problems) < 10 {
			problems = append(problems, fmt.Errorf("%s: line %d: a torn line was skipped: delete it to end this notice", path, number))
		}
	}
	return events, problems
}

// Fingerprint stands for a claim or a quote without giving its words away.
// Case, spacing and Markdown do not change it; signs and operators do.
func Fingerprint(words string) string {
	return ident.Of(strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\n*_`\"'“”‘’,;", r) {
			return -1
		}
		return r
	}, strings.TrimRight(strings.ToLower(words), ".! ")))
}
