// Package catalog reads a project's conclusions fast. It keeps them, parsed and
// with their status, in one immutable table beside the lookups that hooks need.
// The table is only a cache: it is checked against the files, and built again
// from them when it is missing, stale or damaged.
package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/graph"
	"kedge/internal/ident"
	"kedge/internal/table"
	"kedge/vault"
)

// Raise version when a key or a value of the table changes its meaning.
const version = 5

// The keys of the table. Those that end in a slash are followed by a name.
const (
	keySummary    = "summary"
	keyIDs        = "ids"
	keyFront      = "front"
	keyContested  = "contested"
	keyUncited    = "uncited"
	keyRoutes     = "routes"
	keyConcepts   = "concepts"
	keyGroups     = "groups"
	keyGlobs      = "globs"
	keySymptoms   = "symptoms"
	keyConclusion = "conclusion/"
	keyParsed     = "parsed/"
	keyGroup      = "group/"
	keyFile       = "file/"
	keyChecked    = "checked/"
	keyInto       = "into/"
	keyRecord     = "record/"
	keyClosed     = "closed/"
)

// Summary describes a catalog as a whole.
type Summary struct {
	Version int
	// Glance is a fingerprint of what a hook has time to look at, and Listing one of every file.
	Glance, Listing string
	Total, Live     int
	Unreviewed      int
	// Problems name the files that could not be read.
	Problems []string
}

// Catalog is a project's conclusions at one moment, as seen from one checkout.
type Catalog struct {
	Summary
	Project *vault.Project
	// Stale is true when a hook had no time to catch up with the files.
	Stale bool

	table *table.Table
	file  io.Closer
	// lender, if set, is the table of another checkout, which has the other private conclusions.
	lender *Catalog
}

// stored is a conclusion and the stamp of the file that it was read from.
type stored struct {
	Stamp      string
	Conclusion *vault.Conclusion
}

// A checkout with shared files has its own table, since those follow its branch.
func tablePath(p *vault.Project) string {
	if disk.Exists(p.Shelf(vault.Shared).Dir) {
		return p.Path("cache", "catalog-"+ident.Of(p.Checkout.Root))
	}
	return p.Path("cache", "catalog")
}

// Peek opens the table as it is, or returns nil. It is for the capture hook,
// which only decides whether to hand over.
func Peek(p *vault.Project) *Catalog { return load(p, tablePath(p)) }

func load(p *vault.Project, path string) *Catalog {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	c := &Catalog{Project: p, file: file}
	if !c.readSummary(file) {
		c.Close()
		return nil
	}
	return c
}

// readSummary opens the table in file, and reports whether this release can use it.
func (c *Catalog) readSummary(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	c.table, err = table.Open(file, info.Size())
	if err != nil {
		return false
	}
	return c.get(keySummary, &c.Summary) && c.Version == version
}

const (
	// A hook looks at every file of a project with this many.
	fewFiles = 300
	// It builds a table itself only up to this many, the newest.
	hookFiles = 2000
)

// Open is for hooks. Past a few files, it trusts the table if the folders, logs
// and shared files look unchanged, and in a large project even if they do not.
func Open(ctx context.Context, p *vault.Project) (*Catalog, error) {
	old := Peek(p)
	if old == nil {
		if borrowed, err := borrow(ctx, p); borrowed != nil || err != nil {
			return borrowed, err
		}
	}
	if old != nil && old.Total > fewFiles {
		changed := old.Glance != fingerprint(p)
		if !changed || old.Total > hookFiles {
			old.Stale = changed
			return old, nil
		}
	}
	return rebuild(ctx, p, old, hookFiles)
}

// Refresh looks at every file, and returns a catalog that is up to date.
func Refresh(ctx context.Context, p *vault.Project) (*Catalog, error) {
	return rebuild(ctx, p, Peek(p), 0)
}

// Close lets go of the table's file.
func (c *Catalog) Close() {
	if c == nil {
		return
	}
	if c.file != nil {
		_ = c.file.Close()
	}
	c.lender.Close()
}

func (c *Catalog) raw(key string) []byte {
	if c == nil {
		return nil
	}
	value, err := c.table.Get(key)
	if errors.Is(err, table.ErrDamaged) && c.file != nil {
		_ = os.Remove(tablePath(c.Project))
	}
	return value
}

func (c *Catalog) get(key string, v any) bool {
	value := c.raw(key)
	return value != nil && json.Unmarshal(value, v) == nil
}

func (c *Catalog) list(key string) []string {
	ids := strings.Fields(c.lines(key))
	if c != nil && c.lender != nil {
		return vault.Distinct(ids)
	}
	return ids
}

// Get returns the conclusion with an id, or nil. If its file has been edited
// since the table was built, the file is what counts.
func (c *Catalog) Get(id string) *vault.Conclusion {
	var s stored
	if !c.get(keyConclusion+id, &s) && (c == nil || !c.lender.get(keyConclusion+id, &s) || s.Conclusion.Scope == vault.Shared) {
		return nil
	}
	cached := s.Conclusion
	if disk.Stamp(cached.Path) == s.Stamp {
		return cached
	}
	edited, err := vault.ReadConclusion(cached.Path)
	if err != nil {
		return nil
	}
	c.Project.MarkEditedQuotes(edited)
	cached.Proposal = edited.Proposal
	if edited.Cited != "" {
		cached.Citations = edited.Citations
		cached.Cited = edited.Cited
	}
	return cached
}

// Current returns a conclusion, or in place of a superseded one its successors.
func (c *Catalog) Current(id string) (found []*vault.Conclusion) {
	successors := map[string][]string{}
	next := func(id string) []string { return successors[id] }
	for step := range graph.Walk(next, id) {
		conclusion := c.Get(step.Node)
		if conclusion == nil {
			continue
		}
		if conclusion.Status == vault.Superseded {
			successors[step.Node] = conclusion.SupersededBy
		} else {
			found = append(found, conclusion)
		}
	}
	return found
}

// Revision changes whenever a conclusion's words or status do.
func (c *Catalog) Revision(id string) string { return ident.Of(string(c.raw(keyConclusion + id))) }

// IDs lists every conclusion, retired ones too, newest first.
func (c *Catalog) IDs() []string { return c.list(keyIDs) }

// All returns every conclusion, retired ones too, newest first.
func (c *Catalog) All() []*vault.Conclusion {
	all := make([]*vault.Conclusion, 0, c.Total)
	for _, id := range c.IDs() {
		var s stored
		if c.get(keyConclusion+id, &s) {
			all = append(all, s.Conclusion)
		}
	}
	return all
}

// ErrUnknown means that nothing has the id that was asked for.
var ErrUnknown = errors.New("no such id")

// Resolve returns the conclusion whose id starts with prefix.
func (c *Catalog) Resolve(prefix string) (*vault.Conclusion, error) {
	id, err := Expand(prefix, c.IDs())
	if err != nil {
		return nil, err
	}
	if found := c.Get(id); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("%w: the file of %s has just changed: try again", ErrUnknown, id)
}

// Expand returns the one id that starts with prefix.
func Expand(prefix string, ids []string) (string, error) {
	prefix = strings.ToLower(strings.Trim(prefix, "[] "))
	matches := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return prefix == "" || !strings.HasPrefix(id, prefix)
	})
	switch {
	case slices.Contains(matches, prefix):
		return prefix, nil
	case len(matches) == 0:
		return "", fmt.Errorf("%w: %q: `kedge list --all` shows the ids", ErrUnknown, prefix)
	case len(matches) > 1:
		return "", fmt.Errorf("%q starts %d ids, such as %s and %s: give more of it",
			prefix, len(matches), matches[0], matches[1])
	}
	return matches[0], nil
}

// Front lists the live conclusions that a session should see when nothing else
// is known about it: the kept, then the recent.
func (c *Catalog) Front() []string { return c.list(keyFront) }

// Contested lists the live conclusions that contradict another.
func (c *Catalog) Contested() []string { return c.list(keyContested) }

// Uncited lists the live conclusions whose words have not been searched for citations.
func (c *Catalog) Uncited() []string { return c.list(keyUncited) }

// Routes lists the conclusions that say how to reach a host.
func (c *Catalog) Routes() []string { return c.list(keyRoutes) }

// Quoting lists the conclusions, retired ones too, that quote a transcript record.
func (c *Catalog) Quoting(record string) []string { return c.list(keyRecord + record) }

// Edge is a link seen from its target.
type Edge struct {
	From string
	Rel  string
}

// RestsOn is the relation of a conclusion to one that a premise of it names.
const RestsOn = "rests_on"

// Into lists the links from live conclusions to a conclusion or a concept.
func (c *Catalog) Into(id string) (edges []Edge) { return items[Edge](c, keyInto+id) }

// Concepts returns every concept, in order of name.
func (c *Catalog) Concepts() (concepts []*vault.Concept) {
	c.get(keyConcepts, &concepts)
	return concepts
}

// Concept returns the concept with a name or the start of an id, or nil.
func (c *Catalog) Concept(name string) *vault.Concept {
	for _, concept := range c.Concepts() {
		if concept.ID == vault.ConceptID(name) || len(name) >= 4 && strings.HasPrefix(concept.ID, name) {
			return concept
		}
	}
	return nil
}

// byAge orders conclusions newest first.
func byAge(a, b *vault.Conclusion) int {
	return cmp.Or(b.Created.Compare(a.Created.Time), cmp.Compare(a.ID, b.ID))
}
