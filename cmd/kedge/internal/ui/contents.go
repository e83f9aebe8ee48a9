package ui

import (
	"context"
	"maps"
	"sync"

	"kedge/vault"
	"kedge/vault/catalog"
)

// contents is what a project's files say, without verdicts. It never changes,
// and outlasts any change to the checkout.
type contents struct {
	stamp   string
	summary catalog.Summary
	// unjudged is newest first, and includes the retired.
	unjudged []*vault.Conclusion
	notes    map[string]note
	concepts []*vault.Concept
	// checked lists the files that live checks and citations name.
	checked []string

	searchable func() map[string]string
	events     func() []vault.Event
	workItems  func() []*vault.WorkItem
}

type note struct {
	revision   string
	conclusion *vault.Conclusion
}

func citedFiles(all []*vault.Conclusion) (files []string) {
	for _, c := range all {
		if !c.Status.Live() {
			continue
		}
		for _, citation := range c.Citations {
			files = append(files, citation.File)
		}
	}
	return files
}

// readContents decodes only what differs from last. If thorough, it looks at every file.
func readContents(ctx context.Context, p *vault.Project, last *contents, thorough bool) (*contents, error) {
	open := catalog.Latest
	if thorough {
		open = catalog.Refresh
	}
	// The stamp comes first: a write during the reading must leave it stale.
	stamp := vaultStamp(p)
	cat, err := open(ctx, p)
	if err != nil {
		return nil, err
	}
	defer cat.Close()
	if stamp == last.stamp && cat.Listing == last.summary.Listing {
		return last, nil
	}
	c := &contents{
		stamp:    stamp,
		summary:  cat.Summary,
		notes:    make(map[string]note, cat.Total),
		concepts: cat.Concepts(),
	}
	revisions := maps.Collect(cat.Revisions(0))
	for _, id := range cat.IDs() {
		n := last.notes[id]
		if revision := revisions[id]; revision != n.revision {
			n = note{revision, cat.Get(id)}
		}
		if n.conclusion != nil {
			c.unjudged = append(c.unjudged, n.conclusion)
			c.notes[id] = n
		}
	}
	for _, group := range cat.Groups() {
		c.checked = append(c.checked, group.Name)
	}
	c.checked = vault.Distinct(append(c.checked, citedFiles(c.unjudged)...))
	c.searchable = sync.OnceValue(func() map[string]string { return searchableTexts(c.unjudged) })
	c.events = sync.OnceValue(func() []vault.Event {
		events, _ := catalog.Events(p)
		return events
	})
	// Work reads the project's files and not the table, which is closed by then.
	c.workItems = sync.OnceValue(func() []*vault.WorkItem { return cat.Work(c.unjudged) })
	return c, nil
}
