package ui

import (
	"sync"

	"kedge/cmd/kedge/internal/review"
)

// sitting is the review of one project in this run. All tabs share it.
type sitting struct {
	mu     sync.Mutex
	steps  []step
	notice notice
}

// step is an item that was dealt with. One that was skipped has no action.
type step struct {
	id   string
	done *review.Done
}

// notice is the outcome of an action, shown once on the next page.
type notice struct {
	Text   string
	Failed bool
	// Undo is the id of the conclusion, if the action can be taken back.
	Undo string
}

func (s *sitting) tell(n notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notice = n
}

func (s *sitting) takeNotice() notice {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := s.notice
	s.notice = notice{}
	return n
}

func (s *sitting) add(st step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, st)
}

// passed is the set of the items that were dealt with.
func (s *sitting) passed() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := map[string]bool{}
	for _, st := range s.steps {
		ids[st.id] = true
	}
	return ids
}

// back takes off the last step, unless reversing its action fails. It returns
// the item's id, or "" if there was no step.
func (s *sitting) back(reverse func(review.Done) error) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.steps) == 0 {
		return "", nil
	}
	last := s.steps[len(s.steps)-1]
	if last.done != nil {
		if err := reverse(*last.done); err != nil {
			return "", err
		}
	}
	s.steps = s.steps[:len(s.steps)-1]
	return last.id, nil
}

// restart brings back the items that were passed and still need a person.
func (s *sitting) restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = nil
}
