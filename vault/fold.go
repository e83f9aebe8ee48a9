package vault

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Status is what has happened to a conclusion.
type Status string

// The statuses.
const (
	Unreviewed Status = "unreviewed"
	Kept       Status = "kept"
	Dropped    Status = "dropped"
	Superseded Status = "superseded"
	Lapsed     Status = "lapsed"
)

// Live is true for a conclusion that may be shown as current.
func (s Status) Live() bool { return s == Unreviewed || s == Kept }

// Where two events have the same clock, the one later in this list wins.
var precedence = []Op{
	OpAdded, OpLapsed, OpWithdrawn, OpRestored, OpKept, OpShared, OpDropped, OpSuperseded, OpSettled, OpContested, OpWorkOpened, OpWorkBegun, OpWorkDone,
}

var statusAfter = map[Op]Status{
	OpAdded: Unreviewed, OpRestored: Unreviewed, OpKept: Kept, OpShared: Kept, OpDropped: Dropped, OpSuperseded: Superseded, OpLapsed: Lapsed,
	OpWithdrawn: Dropped,
}

// State is the fold of one subject's events.
type State struct {
	// Status is empty for a file that the log does not know.
	Status       Status
	Since        time.Time
	Clock        int
	SupersededBy []string
	Contests     []string
	// Reviewed is true once a person has passed judgement on it.
	Reviewed bool
	// Withdrawn is true while it is dropped, but not by a person.
	Withdrawn bool
	WasShared bool
	Forgotten bool
	// Work is the last of the work events.
	Work Op
}

// Ledger is the state of every subject in a log.
type Ledger map[string]State

// Ordered sorts events in an order that depends on nothing but the events, and
// drops repeated lines.
func Ordered(events []Event) []Event {
	events = slices.Clone(events)
	slices.SortFunc(events, func(a, b Event) int {
		if a.Clock != b.Clock {
			return cmp.Compare(a.Clock, b.Clock)
		}
		if a.Op != b.Op {
			return cmp.Or(slices.Index(precedence, a.Op)-slices.Index(precedence, b.Op), cmp.Compare(a.Op, b.Op))
		}
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Other, b.Other))
	})
	return slices.CompactFunc(events, func(a, b Event) bool { return a.ID == b.ID && a.Subject == b.Subject })
}

type pair [2]string

func pairOf(a, b string) pair { return pair{min(a, b), max(a, b)} }

// Fold gives the same ledger for the same events, in any order and with any
// of them repeated.
func Fold(events []Event) Ledger {
	ledger := Ledger{}
	contested := map[pair]bool{}
	for _, e := range Ordered(events) {
		ledger.Apply(e)
		if e.Op == OpContested || e.Op == OpSettled {
			contested[pairOf(e.Subject, e.Other)] = e.Op == OpContested
		}
	}
	for _, rivals := range ledger.rivals() {
		if _, decided := contested[rivals]; !decided {
			contested[rivals] = true
		}
	}
	for both, open := range contested {
		if open && both[0] != both[1] && ledger.live(both[0]) && ledger.live(both[1]) {
			for i, id := range both {
				state := ledger[id]
				state.Contests = append(state.Contests, both[1-i])
				slices.Sort(state.Contests)
				ledger[id] = state
			}
		}
	}
	return ledger
}

// Apply folds in an event that is later than all so far. Contests need Fold.
func (l Ledger) Apply(e Event) {
	state := l[e.Subject]
	state.Clock = max(state.Clock, e.Clock)
	if status, changes := statusAfter[e.Op]; changes && (e.Op != OpAdded || state.Status == "") {
		state.Status, state.Since, state.Withdrawn = status, e.Time, e.Op == OpWithdrawn
		if status.Live() {
			state.SupersededBy = nil
		}
	}
	switch e.Op {
	case OpSuperseded:
		state.SupersededBy = Distinct(append(state.SupersededBy, e.Other))
	case OpKept, OpDropped, OpEdited, OpMoved:
		state.Reviewed = true
	case OpShared:
		state.Reviewed, state.WasShared = true, true
	case OpRestored:
		state.Reviewed, state.WasShared = false, false
	case OpForgotten:
		state.Forgotten = true
	case OpWorkOpened, OpWorkBegun, OpWorkDone:
		state.Work, state.Since = e.Op, e.Time
	}
	l[e.Subject] = state
	if other := l[e.Other]; e.Other != "" {
		other.Clock = max(other.Clock, e.Clock)
		l[e.Other] = other
	}
}

func (l Ledger) live(id string) bool {
	state := l[id]
	return !state.Forgotten && (state.Status == "" || state.Status.Live())
}

// rivals pairs the live conclusions that replace the same one. Two branches can
// also supersede in a circle; its members come back, as rivals.
func (l Ledger) rivals() (found []pair) {
	var circles [][]string
	var replaced []string
	for id, state := range l {
		if state.Status != Superseded {
			continue
		}
		replaced = append(replaced, id)
		if reached := l.successors(id); reached[id] && !slices.ContainsFunc(slices.Collect(maps.Keys(reached)), l.live) {
			circles = append(circles, append([]string{id}, state.SupersededBy...))
		}
	}
	for _, circle := range circles {
		state := l[circle[0]]
		state.Status, state.SupersededBy = Kept, nil
		l[circle[0]] = state
		found = append(found, pairOf(circle[0], circle[1]))
	}
	for _, id := range replaced {
		if len(l[id].SupersededBy) < 2 {
			continue
		}
		heads := slices.DeleteFunc(slices.Sorted(maps.Keys(l.successors(id))), func(id string) bool { return !l.live(id) })
		for i, a := range heads {
			for _, b := range heads[:i] {
				found = append(found, pairOf(a, b))
			}
		}
	}
	return found
}

// successors returns all that replaced id, at any remove.
func (l Ledger) successors(id string) map[string]bool {
	reached := map[string]bool{}
	for next := []string{id}; len(next) > 0; next = next[1:] {
		if state := l[next[0]]; state.Status == Superseded {
			for _, successor := range state.SupersededBy {
				if !reached[successor] {
					reached[successor], next = true, append(next, successor)
				}
			}
		}
	}
	return reached
}
