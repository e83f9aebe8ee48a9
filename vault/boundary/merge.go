package boundary

import (
	"cmp"
	"fmt"
	"slices"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// maxClock leaves room for every later event, so that no export can fix a status for good.
const maxClock = 1 << 30

// Export is one project's memory as another vault gave it. None of it is trusted.
type Export struct {
	// Project is the project's id in that vault.
	Project     string
	Conclusions []*vault.Conclusion
	Concepts    []*vault.Concept
	Work        []*vault.WorkItem
	Anchors     []*vault.Anchor
	// Pending has the ids of the anchors that were not distilled yet.
	Pending []string
	Log     []vault.Event
}

// Merged says what Merge changed.
type Merged struct {
	// Conclusions counts the new ones, and Updated those with new words or a new status.
	Conclusions int `json:"conclusions"`
	Updated     int `json:"updated"`
	Concepts    int `json:"concepts"`
	Work        int `json:"work"`
	Anchors     int `json:"anchors"`
	// Withheld counts what was left out because it was forgotten here.
	Withheld int `json:"withheld"`
	// Conflicts has the conclusions that both sides reworded.
	Conflicts []string `json:"conflicts"`
	// Forgotten has the ids of what is here and was forgotten there. Merge erases nothing.
	Forgotten []string `json:"forgotten_there"`
	// Refused names each item that is not valid, with the cause.
	Refused []string `json:"refused"`
}

// merger is one run of Merge.
type merger struct {
	*Writer
	from Export
	done Merged

	// ours is this vault's log from before the merge, and theirs the export's, by subject.
	ours, theirs map[string][]vault.Event
	// log is this vault's log with the staged events, and logged has their ids.
	log    []vault.Event
	logged map[string]bool
	// exported has the ids of all that the export holds.
	exported map[string]bool
	// unwanted has the anchors that a forgotten conclusion quotes.
	unwanted map[string]bool
}

// Merge adds an export to the project. The result does not depend on which side merges
// the other, and merging again changes nothing. It never writes to the repository.
// An item that is refused does not stop the others.
func (w *Writer) Merge(from Export) (Merged, error) {
	m := &merger{
		Writer:   w,
		from:     from,
		logged:   map[string]bool{},
		exported: map[string]bool{},
		unwanted: map[string]bool{},
	}
	m.readLogs()
	arrived := m.mergeConclusions()
	mergeEach(m, "concept", from.Concepts, m.mergeConcept)
	m.mergeWork()
	m.mergeAnchors()
	m.mergeLog()
	for _, c := range arrived {
		m.takeStatedStatus(c)
	}
	m.retireTwins(arrived)
	return m.done, m.placeAll()
}

func (m *merger) refuse(what string, index int, err error) {
	m.done.Refused = append(m.done.Refused, fmt.Sprintf("%s %d: %v", what, index+1, err))
}

func (m *merger) readLogs() {
	m.log, _ = catalog.Events(m.project)
	m.ours = map[string][]vault.Event{}
	for _, e := range m.log {
		m.logged[e.ID] = true
		m.ours[e.Subject] = append(m.ours[e.Subject], e)
	}
	m.theirs = map[string][]vault.Event{}
	var valid []vault.Event
	for i, e := range m.from.Log {
		named := ident.Valid(e.ID) && ident.Valid(e.Subject) && ident.Valid(cmp.Or(e.Other, e.ID))
		if !named || !ident.Valid(string(e.Op)) || e.Clock < 0 || e.Clock > maxClock {
			m.refuse("event", i, fmt.Errorf("%q has an id, op or clock that kedge never writes", text.Clip(e.ID, 40)))
			continue
		}
		valid = append(valid, e)
		m.theirs[e.Subject] = append(m.theirs[e.Subject], e)
	}
	m.from.Log = valid
}

func hasForgetting(events []vault.Event) bool {
	return slices.ContainsFunc(events, func(e vault.Event) bool { return e.Op == vault.OpForgotten })
}

// forgotten reports whether either side has forgotten an id.
func (m *merger) forgotten(id string) bool {
	return hasForgetting(m.ours[id]) || hasForgetting(m.theirs[id])
}

// forgottenOnlyHere is for words and names, which a person may forget and then add again.
// If the export knows of every forgetting and has them all the same, that is what happened.
func (m *merger) forgottenOnlyHere(subject string) bool {
	return slices.ContainsFunc(m.ours[subject], func(e vault.Event) bool {
		same := func(other vault.Event) bool { return other.ID == e.ID }
		return e.Op == vault.OpForgotten && !slices.ContainsFunc(m.theirs[subject], same)
	})
}

// mergeLog takes the events that are new here. One that forgets something that is
// here is only reported, because erasing takes a person's word.
func (m *merger) mergeLog() {
	var held map[string]bool
	for _, e := range m.from.Log {
		if m.logged[e.ID] {
			continue
		}
		if e.Op != vault.OpForgotten || m.exported[e.Subject] || hasForgetting(m.ours[e.Subject]) {
			m.stage(e)
			continue
		}
		if held == nil {
			held = m.heldIDs()
		}
		if held[e.Subject] || disk.Exists(m.project.Path(vault.WorkDir, e.Subject+".md")) {
			m.done.Forgotten = append(m.done.Forgotten, e.Subject)
		} else {
			m.stage(e)
		}
	}
	m.done.Forgotten = vault.Distinct(m.done.Forgotten)
}

// heldIDs returns the ids of this project's conclusions, concepts, sessions and anchors.
func (m *merger) heldIDs() map[string]bool {
	ids := m.tx.catalog.IDs()
	for _, concept := range m.tx.catalog.Concepts() {
		ids = append(ids, concept.ID)
	}
	for _, session := range m.project.Sessions() {
		if anchors := m.project.AnchorIDs(session); len(anchors) > 0 {
			ids = append(append(ids, session), anchors...)
		}
	}
	held := map[string]bool{}
	for _, id := range ids {
		held[id] = true
	}
	return held
}

// stage logs an event as it is, once.
func (m *merger) stage(e vault.Event) {
	if m.logged[e.ID] {
		return
	}
	scope := vault.InProject
	if c := m.tx.Get(e.Subject); c != nil && c.Scope == vault.InUser {
		scope = vault.InUser
	}
	m.logged[e.ID] = true
	m.log = append(m.log, e)
	m.tx.events[scope] = append(m.tx.events[scope], e)
}

// derive stages an event whose id follows from its meaning, so that both sides make the same one.
func (m *merger) derive(op vault.Op, subject, other string, clock int) {
	id := ident.Of("merge", string(op), subject, other)
	m.stage(vault.Event{ID: id, Op: op, Subject: subject, Other: other, Clock: clock, Time: vault.Now().Time})
}

// takeStatedStatus is for a conclusion that comes without events, as from the first release.
// The clock is low, so that what a person has done here since then wins.
func (m *merger) takeStatedStatus(stated *vault.Conclusion) {
	const clock = 2
	if vault.Fold(m.theirs[stated.ID])[stated.ID].Status != "" {
		return
	}
	here := m.tx.State(stated.ID)
	successors := slices.DeleteFunc(stated.SupersededBy, func(id string) bool { return !ident.Valid(id) })
	switch {
	case stated.Status == here.Status || stated.Status == vault.Unreviewed:
	case stated.Status != vault.Superseded:
		m.derive(restoring[stated.Status], stated.ID, "", clock)
	case len(successors) == 0:
		m.derive(vault.OpWithdrawn, stated.ID, "", clock)
	default:
		for _, successor := range successors {
			m.derive(vault.OpSuperseded, stated.ID, successor, clock)
		}
	}
	for _, opponent := range stated.Contests {
		if ident.Valid(opponent) && len(m.from.Log) == 0 && !slices.Contains(here.Contests, opponent) {
			m.derive(vault.OpContested, stated.ID, opponent, clock)
		}
	}
}

// placeAll gives each conclusion that the merge touched its status and its folder.
func (m *merger) placeAll() error {
	ledger := vault.Fold(m.log)
	var touched []string
	for _, events := range m.tx.events {
		for _, e := range events {
			touched = append(touched, e.Subject)
		}
	}
	for id := range m.tx.changed {
		touched = append(touched, id)
	}
	for _, id := range vault.Distinct(touched) {
		c := m.tx.Get(id)
		if c == nil {
			continue
		}
		status := cmp.Or(ledger[id].Status, c.Status)
		if m.tx.catalog.Get(id) != nil && (m.tx.Changed(id) || status != c.Status) {
			m.done.Updated++
		}
		c.Status = status
		if c.Scope == vault.Shared {
			continue
		}
		if err := m.tx.place(c); err != nil {
			return err
		}
	}
	return nil
}
