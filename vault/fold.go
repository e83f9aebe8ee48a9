package vault

import (
	"cmp"
	"slices"
	"time"

	"kedge/internal/graph"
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
	OpAdded, OpLapsed, OpWithdrawn, OpRestored, OpKept, OpShared, OpDropped, OpSuperseded,
	OpSettled, OpContested, OpWorkOpened, OpWorkBegun, OpWorkDone, OpDismissed, OpUndismissed,
}

var statusAfter = map[Op]Status{
	OpAdded:      Unreviewed,
	OpRestored:   Unreviewed,
	OpKept:       Kept,
	OpShared:     Kept,
	OpDropped:    Dropped,
	OpWithdrawn:  Dropped,
	OpSuperseded: Superseded,
	OpLapsed:     Lapsed,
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
	// Dismissed is true for an instruction line that a person does not want reported.
	Dismissed bool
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
	status, changes := statusAfter[e.Op]
	if changes && (e.Op != OpAdded || state.Status == "") {
		state.Status = status
		state.Since = e.Time
		state.Withdrawn = e.Op == OpWithdrawn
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
		state.Reviewed = true
		state.WasShared = true
	case OpRestored:
		state.Reviewed = false
		state.WasShared = false
	case OpForgotten:
		state.Forgotten = true
	case OpDismissed, OpUndismissed:
		state.Dismissed = e.Op == OpDismissed
	case OpWorkOpened, OpWorkBegun, OpWorkDone:
		state.Work = e.Op
		state.Since = e.Time
	}
	l[e.Subject] = state
	if e.Other != "" {
		other := l[e.Other]
		other.Clock = max(other.Clock, e.Clock)
		l[e.Other] = other
	}
}

func (l Ledger) live(id string) bool {
	state := l[id]
	return !state.Forgotten && (state.Status == "" || state.Status.Live())
}

// rivals pairs the live conclusions that replace the same one. Two branches can
// also supersede in a cycle, which would leave none of its members live. They
// are made kept again, and paired too.
func (l Ledger) rivals() (found []pair) {
	var cycles [][]string
	var replaced []string
	for id, state := range l {
		if state.Status != Superseded {
			continue
		}
		replaced = append(replaced, id)
		reached := l.successors(id)
		if slices.Contains(reached, id) && !slices.ContainsFunc(reached, l.live) {
			cycles = append(cycles, append([]string{id}, state.SupersededBy...))
		}
	}
	for _, cycle := range cycles {
		state := l[cycle[0]]
		state.Status = Kept
		state.SupersededBy = nil
		l[cycle[0]] = state
		found = append(found, pairOf(cycle[0], cycle[1]))
	}
	for _, id := range replaced {
		if len(l[id].SupersededBy) < 2 {
			continue
		}
		heads := slices.DeleteFunc(l.successors(id), func(id string) bool { return !l.live(id) })
		for i, a := range heads {
			for _, b := range heads[:i] {
				found = append(found, pairOf(a, b))
			}
		}
	}
	return found
}

// successors returns all that replaced id, directly or not. In a cycle that includes id.
func (l Ledger) successors(id string) []string {
	direct := func(id string) []string {
		if state := l[id]; state.Status == Superseded {
			return state.SupersededBy
		}
		return nil
	}
	var reached []string
	for step := range graph.Walk(direct, direct(id)...) {
		reached = append(reached, step.Node)
	}
	return reached
}
