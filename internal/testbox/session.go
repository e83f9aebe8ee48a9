package testbox

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/ident"
)

// Fields is a JSON object.
type Fields = map[string]any

// Session writes a transcript as the client does.
type Session struct {
	Box      *Box
	ID, Path string
	// Last is the record that the next one follows.
	Last  string
	Clock time.Time
}

// Session starts a transcript, an hour ago.
func (b *Box) Session() *Session {
	id := ident.New()
	return &Session{Box: b, ID: id, Path: filepath.Join(hooks.HistoryDir(b.Dir), id+".jsonl"), Clock: time.Now().Add(-time.Hour)}
}

// Raw appends bytes.
func (s *Session) Raw(data string) *Session {
	s.Box.Helper()
	f, err := disk.Open(s.Path, os.O_WRONLY|os.O_APPEND, disk.Private)
	s.Box.Must(err)
	_, err = f.WriteString(data)
	s.Box.Must(err)
	s.Box.Must(f.Close())
	return s
}

// Line returns the next record, with the usual envelope around some fields.
func (s *Session) Line(fields Fields) string {
	s.Clock = s.Clock.Add(2 * time.Second)
	record := Fields{"uuid": ident.New(), "parentUuid": nil, "sessionId": s.ID, "cwd": s.Box.Dir, "timestamp": s.Clock.UTC().Format(time.RFC3339)}
	if s.Last != "" {
		record["parentUuid"] = s.Last
	}
	for name, value := range fields {
		record[name] = value
	}
	s.Last, _ = record["uuid"].(string)
	line, _ := json.Marshal(record)
	return string(line) + "\n"
}

// Record appends a record.
func (s *Session) Record(fields Fields) *Session { return s.Raw(s.Line(fields)) }

// Message is the fields of a user's or the model's record.
func Message(role string, content any) Fields {
	return Fields{"type": role, "message": Fields{"role": role, "content": content}}
}

// User appends a prompt.
func (s *Session) User(words string) *Session { return s.Record(Message("user", words)) }

// Agent appends the model's text.
func (s *Session) Agent(words string) *Session {
	return s.Record(Message("assistant", []Fields{{"type": "text", "text": words}}))
}

// Tool appends a call and its result.
func (s *Session) Tool(name string, input Fields, output string, failed bool) *Session {
	id := ident.New()
	s.Record(Message("assistant", []Fields{{"type": "tool_use", "id": id, "name": name, "input": input}}))
	return s.Record(Message("user", []Fields{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}}))
}

// Bash appends a command and its result.
func (s *Session) Bash(command, output string, failed bool) *Session {
	return s.Tool("Bash", Fields{"command": command}, output, failed)
}

// Open appends the reading of a file.
func (s *Session) Open(name string) *Session {
	return s.Tool("Read", Fields{"file_path": s.Box.Path(name)}, "its content", false)
}

// Compact appends a compaction's boundary and summary.
func (s *Session) Compact(summary string) *Session {
	s.Record(Fields{"type": "system", "subtype": "compact_boundary", "parentUuid": nil})
	record := Message("user", summary)
	record["isCompactSummary"] = true
	return s.Record(record)
}
