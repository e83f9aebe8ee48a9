package vault

import (
	"time"

	"kedge/internal/front"
	"kedge/internal/ident"
	"kedge/internal/text"
)

const (
	// TaskLifetime is how long an agent's task, or a handover's step, counts as work to do.
	TaskLifetime = 30 * text.Day
	// MaxWorkTitle is the length at which a work item's title is cut.
	MaxWorkTitle = 300
)

// Where a work item comes from.
const (
	WorkByHand       = "person"
	WorkFromTask     = "task"
	WorkFromHandover = "handover"
	WorkFromQuestion = "question"
)

// WorkItem is something to do. Its words are in a file and its status in the log.
type WorkItem struct {
	Header  `yaml:",inline"`
	Title   string `json:"title" yaml:"-"`
	Source  string `json:"source" yaml:"source"`
	Created Time   `json:"created" yaml:"created"`
	Session string `json:"session,omitempty" yaml:"session,omitempty"`
	// About is the concept, or for a question the conclusion, that it belongs to.
	About string `json:"about,omitempty" yaml:"about,omitempty"`

	// Status is open, doing or done.
	Status string `json:"status" yaml:"-"`
	Scope  Scope  `json:"scope" yaml:"-"`
	Path   string `json:"path,omitempty" yaml:"-"`
}

// TaskID is the id of the work item for a task, the same whenever its session names it.
func TaskID(session, title string) string { return ident.Of(session, text.Clip(title, MaxWorkTitle)) }

// Expired is true for an agent's task that has outlived its use, counted from when
// the session named it. One that was shared is the team's, and stays.
func (w *WorkItem) Expired(now time.Time) bool {
	return w.Source == WorkFromTask && w.Scope != Shared && !w.Created.IsZero() && now.Sub(w.Created.Time) > TaskLifetime
}

// Markdown is the item's file.
func (w *WorkItem) Markdown() ([]byte, error) {
	w.Format = Format
	return front.Render(w, "# "+w.Title)
}

// ReadWorkItem reads a work item's file.
func ReadWorkItem(path string) (*WorkItem, error) {
	w := &WorkItem{Path: path}
	body, err := readNote(path, MaxNote, w, &w.Header)
	w.Title, _ = front.Title(body)
	return w, err
}
