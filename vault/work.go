package vault

import "kedge/internal/front"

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
