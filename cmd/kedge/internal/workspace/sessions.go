package workspace

import (
	"cmp"
	"slices"
	"time"

	"kedge/internal/text"
	"kedge/vault"
)

const (
	// marksSession holds the marks that were made outside any session.
	marksSession  = "marks"
	openingLength = 200
)

// SessionSummary is what a project holds of one session.
type SessionSummary struct {
	ID      string    `json:"id"`
	Host    string    `json:"host"`
	Branch  string    `json:"branch"`
	Started time.Time `json:"started"`
	// Last is when its last anchor began.
	Last    time.Time `json:"last"`
	Anchors int       `json:"anchors"`
	// Pending counts the anchors that are not distilled yet.
	Pending int `json:"pending"`
	// Opening is the start of the first thing that the user said.
	Opening string `json:"opening"`
}

func isSession(p *vault.Project, id string) bool {
	return id != marksSession && len(p.AnchorIDs(id)) > 0
}

// Sessions sums up the project's sessions, latest first.
func (w *Workspace) Sessions() ([]SessionSummary, error) {
	redactor, err := w.Config.Capture.Redactor()
	if err != nil {
		return nil, err
	}
	pending := w.Project.Pending()
	all := []SessionSummary{}
	for _, id := range w.Project.Sessions() {
		anchors := w.skim(id)
		if id == marksSession || len(anchors) == 0 {
			continue
		}
		s := SessionSummary{
			ID:      id,
			Started: anchors[0].Time.Time,
			Last:    anchors[len(anchors)-1].Time.Time,
			Anchors: len(anchors),
			Pending: len(pending[id]),
			Opening: text.Clip(text.Line(redactor.Text(opening(anchors))), openingLength),
		}
		if first, err := w.Project.Anchor(id, anchors[0].ID); err == nil {
			s.Host = first.Host
			s.Branch = redactor.Text(first.Branch)
		}
		all = append(all, s)
	}
	slices.SortStableFunc(all, func(a, b SessionSummary) int { return b.Last.Compare(a.Last) })
	return all, nil
}

// skim returns the anchors of a session that can be read, in order.
func (w *Workspace) skim(session string) (anchors []*vault.Anchor) {
	for _, id := range w.Project.AnchorIDs(session) {
		if a, err := w.Project.SkimAnchor(session, id); err == nil {
			anchors = append(anchors, a)
		}
	}
	slices.SortFunc(anchors, func(a, b *vault.Anchor) int {
		return cmp.Or(a.Time.Compare(b.Time.Time), cmp.Compare(a.ID, b.ID))
	})
	return anchors
}

func opening(anchors []*vault.Anchor) string {
	for _, a := range anchors {
		for _, e := range a.Entries {
			if e.Role == vault.RoleUser {
				return e.Text
			}
		}
	}
	return ""
}
