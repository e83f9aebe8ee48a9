// Package capture turns transcripts into anchors, keeping each record exactly
// once, and is the kedge-capture hook.
//
// Exactly once rests on two things. A set of the records seen makes any reading
// repeatable: a fork, a replaced file, a second import. And each step is
// written as one journal before any of it is applied, so a crash cannot leave
// anchors, the set and the offset at odds.
package capture

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"kedge/hooks/internal/host"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

// cursor is how far one transcript has been read, and what was in the air there.
// All text in it has been redacted.
type cursor struct {
	Transcript string `json:"transcript"`
	Session    string `json:"session"`
	Offset     int64  `json:"offset"`
	Line       int    `json:"line"`
	// Tail is a hash of the bytes before Offset, which shows a replaced file.
	Tail string `json:"tail"`
	// State is what the host remembers of the lines before Offset.
	State host.State `json:"state,omitempty"`
	// Open is the anchor that the running turn is added to.
	Open  string    `json:"open,omitempty"`
	Clock time.Time `json:"clock"`
	// Muted is true from a pause until the first prompt after it.
	Muted bool `json:"muted,omitempty"`
	// Mutes are the latest spans in which it was. The last has no end while it is.
	Mutes []span `json:"mutes,omitempty"`
	// Gap is true once words have been passed over, which a summary may retell.
	Gap bool `json:"gap,omitempty"`
	// Compaction is the record of the latest one.
	Compaction string `json:"compaction,omitempty"`
	// Latest is the time of the last record that said something, and Rewound the span of the last rewind.
	Latest  time.Time    `json:"latest,omitzero"`
	Rewound [2]time.Time `json:"rewound,omitzero"`
	// Detour is the latest run of records that say nothing, such as a slash
	// command's: the record that it follows, and its last.
	Detour [2]string `json:"detour,omitzero"`

	// Visited are the repositories below the project that the session has worked in, and Subject the latest.
	Visited []string `json:"visited,omitempty"`
	Subject []string `json:"subject,omitempty"`

	Calls  []call   `json:"calls,omitempty"`
	Queued []queued `json:"queued,omitempty"`
	// Withheld has the hashes of the prompts that were typed during a pause, and still wait.
	Withheld []string `json:"withheld,omitempty"`
	// Echoes are prompts filed from the queue, whose own records may yet come.
	Echoes []string `json:"echoes,omitempty"`
	Turns  []turn   `json:"turns,omitempty"`
	Tasks  []task   `json:"tasks,omitempty"`

	ForkOf   string    `json:"fork_of,omitempty"`
	ForkedAt time.Time `json:"forked_at,omitzero"`

	Stats Stats `json:"stats"`
}

// call is a tool call whose result has not been read.
type call struct {
	ID, Tool, Target, Record, Anchor string
	Class                            vault.ToolClass `json:",omitempty"`
	// Task is the title of the task that it creates.
	Task string `json:",omitempty"`
}

// queued is a prompt that waits for its turn.
type queued struct {
	Record, Text string
	// From is empty unless another agent is known to have sent it.
	From vault.Role `json:",omitempty"`
}

// turn is a prompt's place in the tree of records, and the anchors that followed.
type turn struct {
	Parent string
	Prompt string `json:",omitempty"`
	// After is the time of the record before the prompt.
	After   time.Time `json:",omitzero"`
	Anchors []string
}

type task struct{ ID, Title, Status string }

// These lists keep only their latest items, so that a cursor stays small.
const maxRemembered = 200

func latest[T any](list []T) []T { return list[max(0, len(list)-maxRemembered):] }

// Stats counts what reading met.
type Stats struct {
	Anchors int `json:"anchors"`
	// Skipped counts the malformed and unknown lines; FirstSkip describes one.
	Skipped   int    `json:"skipped"`
	FirstSkip string `json:"first_skip,omitempty"`
	// Thinking counts the thinking blocks with text, and EmptyThinking those without.
	Thinking      int `json:"thinking"`
	EmptyThinking int `json:"empty_thinking"`
}

// Add adds other to s.
func (s *Stats) Add(other Stats) {
	s.Anchors, s.Skipped = s.Anchors+other.Anchors, s.Skipped+other.Skipped
	s.Thinking, s.EmptyThinking = s.Thinking+other.Thinking, s.EmptyThinking+other.EmptyThinking
	if s.FirstSkip == "" {
		s.FirstSkip = other.FirstSkip
	}
}

func cursorPath(p *vault.Project, t Target) string {
	return filepath.Join(p.CursorDir(), ident.Safe(t.Session)+"."+ident.Of(t.Transcript)+".json")
}

// savedCursor is empty for a transcript that has not been read.
func savedCursor(p *vault.Project, t Target) (c cursor) {
	t.Transcript = git.Resolve(t.Transcript)
	disk.ReadJSON(cursorPath(p, t), &c)
	return c
}

// Transcripts lists the main transcripts that a project has read of a session, or with
// "" of those in the last day.
func Transcripts(p *vault.Project, session string) (found []Target) {
	for _, name := range disk.Names(p.CursorDir()) {
		path := filepath.Join(p.CursorDir(), name)
		wanted := strings.HasPrefix(name, ident.Safe(session)+".")
		if session == "" {
			wanted = time.Since(disk.Modified(path)) < text.Day
		}
		var c cursor
		if wanted && disk.ReadJSON(path, &c) && (Target{Transcript: c.Transcript}).Parent() == "" {
			found = append(found, Target{c.Transcript, c.Session})
		}
	}
	return found
}

// ForkOf returns the session whose history a transcript began with, if any, and where it left that.
func ForkOf(p *vault.Project, t Target) (session string, at time.Time) {
	c := savedCursor(p, t)
	return c.ForkOf, c.ForkedAt
}

// Progress is the state of one transcript that has been read.
type Progress struct {
	Target
	Stats Stats
	Read  time.Time
	// Behind is true when the file has grown since, and capture was not paused.
	Behind bool
}

// Known lists the transcripts that a project has read.
func Known(p *vault.Project) (all []Progress) {
	for _, name := range disk.Names(p.CursorDir()) {
		var c cursor
		path := filepath.Join(p.CursorDir(), name)
		if info, err := os.Stat(path); err == nil && strings.HasSuffix(name, ".json") && disk.ReadJSON(path, &c) {
			source, err := os.Stat(c.Transcript)
			all = append(all, Progress{Target{c.Transcript, c.Session}, c.Stats, info.ModTime(), err == nil && source.Size() > c.Offset && !c.Muted})
		}
	}
	return all
}
