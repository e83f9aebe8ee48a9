package ui

import (
	"context"
	"maps"
	"sync"

	"kedge/internal/graph"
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
	// Work reads the project's files and not the table, which is closed by then.
	c.workItems = sync.OnceValue(func() []*vault.WorkItem { return cat.Work(c.unjudged) })
	return c, nil
}

// reachedSince has the conclusions that differ from those of last, and those whose verdict may follow from one that does.
func (c *contents) reachedSince(last *contents) map[string]bool {
	var changed []string
	for id := range last.notes {
		if c.notes[id].conclusion == nil {
			changed = append(changed, id)
		}
	}
	followers := map[string][]string{}
	for _, conclusion := range c.unjudged {
		if last.notes[conclusion.ID].conclusion != conclusion {
			changed = append(changed, conclusion.ID)
		}
		for _, premise := range conclusion.AllPremises() {
			if ground := premise.RestsOn(); ground != "" {
				followers[ground] = append(followers[ground], conclusion.ID)
			}
		}
		// A successor may stand in as the ground.
		for _, successor := range conclusion.SupersededBy {
			followers[successor] = append(followers[successor], conclusion.ID)
		}
	}
	reached := map[string]bool{}
	for step := range graph.Walk(func(id string) []string { return followers[id] }, changed...) {
		reached[step.Node] = true
	}
	return reached
}
