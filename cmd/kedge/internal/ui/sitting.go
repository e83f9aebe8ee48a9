package ui

import (
	"errors"
	"slices"
	"sync"

	"kedge/cmd/kedge/internal/review"
	"kedge/internal/ident"
)

var errNoStep = errors.New("there is nothing to undo: it was undone already, or the review was started over")

// sitting is the review of one project in this run. All tabs share it.
type sitting struct {
	mu     sync.Mutex
	steps  []step
	notice notice
}

// step is what one press of a button did.
type step struct {
	// Key is what an undo names it by.
	Key string
	// Said is what happened, as a sentence.
	Said string
	// previous is the key of the step before it in the same tab.
	previous string
	ids      []string
	// done is nil for an item that was skipped.
	done *review.Done
}

// notice is the outcome of an action, shown once on the next page.
type notice struct {
	Text     string
	Failed   bool
	Warnings []string
	// Undo is the key of the step, if it can be taken back, and From the view that it was taken in.
	Undo, From string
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

// add returns the step's key.
func (s *sitting) add(st step) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	st.Key = ident.New()
	s.steps = append(s.steps, st)
	return st.Key
}

// passed is the set of the conclusions that were dealt with.
func (s *sitting) passed() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := map[string]bool{}
	for _, st := range s.steps {
		for _, id := range st.ids {
			ids[id] = true
		}
	}
	return ids
}

// find returns the step with a key. Without one it returns the last step about
// a conclusion, or without that the last of all. It is zero if there is none.
func (s *sitting) find(key, id string) step {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, st := range slices.Backward(s.steps) {
		if st.Key == key || key == "" && (id == "" || slices.Contains(st.ids, id)) {
			return st
		}
	}
	return step{}
}

// back takes off a step, unless reversing its action fails.
func (s *sitting) back(key string, reverse func(review.Done) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.steps, func(st step) bool { return st.Key == key })
	if at < 0 {
		return errNoStep
	}
	if done := s.steps[at].done; done != nil {
		if err := reverse(*done); err != nil {
			return err
		}
	}
	s.steps = slices.Delete(s.steps, at, at+1)
	return nil
}

// restart brings back the items that were passed and still need a person.
func (s *sitting) restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = nil
}
