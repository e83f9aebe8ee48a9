package catalog

import (
	"slices"
	"strconv"
	"strings"

	"kedge/internal/graph"
	"kedge/vault"
)

// Events returns the events of all the project's shelves.
func Events(p *vault.Project) (events []vault.Event, problems []error) {
	for _, shelf := range p.Shelves() {
		files, _ := shelf.Files(vault.LogDir)
		for _, file := range files {
			found, torn := vault.ReadLog(file.Path)
			events = append(events, found...)
			problems = append(problems, torn...)
		}
	}
	return events, problems
}

// History returns the events that name a conclusion, in order.
func History(events []vault.Event, id string) []vault.Event {
	var own []vault.Event
	for _, event := range events {
		if event.Subject == id || event.Other == id {
			own = append(own, event)
		}
	}
	return vault.Ordered(own)
}

// States folds the part of the log that bears on a subject, and gives the state of each subject in that part.
func (c *Catalog) States(id string) vault.Ledger { return foldAround(id, c.History) }

// History returns the events that name a subject, in order, without reading the log.
func (c *Catalog) History(id string) (events []vault.Event) {
	c.get(kindEvents+id, &events)
	return events
}

// foldAround needs only the subjects that events tie to one, since no other can change its state.
func foldAround(id string, eventsOf func(id string) []vault.Event) vault.Ledger {
	var all []vault.Event
	tiedTo := func(id string) (ids []string) {
		for _, event := range eventsOf(id) {
			all = append(all, event)
			if event.Other != "" {
				ids = append(ids, event.Subject, event.Other)
			}
		}
		return ids
	}
	graph.Reachable(tiedTo, id)
	return vault.Fold(all)
}

// bySubject files each event under its subject and its other.
func bySubject(events []vault.Event) map[string][]vault.Event {
	filed := map[string][]vault.Event{}
	for _, event := range events {
		filed[event.Subject] = append(filed[event.Subject], event)
		if event.Other != "" {
			filed[event.Other] = append(filed[event.Other], event)
		}
	}
	return filed
}

// revisionOf does not depend on the order of some events, or on repeats among them.
func revisionOf(events []vault.Event) string {
	var texts []string
	for _, e := range events {
		texts = append(texts, strings.Join([]string{e.ID, string(e.Op), e.Subject, e.Other, strconv.Itoa(e.Clock)}, " "))
	}
	slices.Sort(texts)
	return strconv.FormatUint(sumOf(slices.Compact(texts)), 36)
}
