// Package catalog reads a project's conclusions fast. It keeps them, parsed and
// with their status, beside the lookups that hooks need, in a stack of immutable
// tables. A write adds a small one on top, and tables of about one size are merged.
// The catalog is only a cache: it is checked against the files, and catches up
// with them when it is missing, stale or damaged.
package catalog

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/graph"
	"kedge/internal/ident"
	"kedge/vault"
)

// Raise version when a key or a value of the table changes its meaning.
const version = 8

// Summary describes a catalog as a whole.
type Summary struct {
	Version int
	// Glance is a fingerprint of what a hook has time to look at, and Listing one of every file.
	Glance, Listing string
	Total, Live     int
	Unreviewed      int
	ConceptCount    int
	// Problems name the files that could not be read.
	Problems []string
}

// Catalog is a project's conclusions at one moment, as seen from one checkout.
type Catalog struct {
	Summary
	Project *vault.Project
	// Stale is true when a hook had no time to catch up with the files.
	Stale bool

	// The contents are behind a pointer so that a Catalog stays comparable.
	*contents
}

type contents struct {
	// layers are highest first.
	layers         []*layer
	replaced       int
	sourceProblems []string
	// path is the manifest's, and published what that held when it was read.
	path, published string
	// written and unused name the layers' files that have been made, and merged away, since.
	written, unused []string
}

// Close lets go of the catalog's files.
func (c *Catalog) Close() {
	if c == nil {
		return
	}
	for _, l := range c.layers {
		l.close()
	}
}

// stored returns a conclusion as the catalog has it, or nil, and the stamp of its file.
func (c *Catalog) stored(id string) (*vault.Conclusion, string) {
	var s stored
	if !c.get(kindNote+id, &s) || s.Conclusion == nil {
		return nil, ""
	}
	found := s.Conclusion
	found.Contests = slices.DeleteFunc(found.Contests, func(id string) bool {
		var opponent stored
		return !c.get(kindNote+id, &opponent) || opponent.Conclusion == nil || !opponent.Conclusion.Status.Live()
	})
	found.Contested = found.Status.Live() && len(found.Contests) > 0
	return found, s.Stamp
}

// Get returns the conclusion with an id, or nil. If its file has been edited
// since the catalog took it in, the file is what counts.
func (c *Catalog) Get(id string) *vault.Conclusion {
	cached, stamp := c.stored(id)
	if cached == nil || disk.Stamp(cached.Path) == stamp {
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
func (c *Catalog) Revision(id string) string { return ident.Of(string(c.raw(kindNote + id))) }

// Made is when the catalog last took in a change.
func (c *Catalog) Made() (nanoseconds int64) {
	if len(c.layers) == 0 {
		return 0
	}
	return c.layers[0].Made
}

// Revisions yields, latest first, the id and Revision of each conclusion that was taken in after a time
// that Made gave. A conclusion that has gone has an empty revision.
func (c *Catalog) Revisions(after int64) iter.Seq2[string, string] {
	return func(yield func(id, revision string) bool) {
		since := line(fmt.Sprintf("%016x", after+1))
		for i := 0; i < len(c.layers) && c.layers[i].Made > after; i++ {
			for _, l := range slices.Backward(c.linesIn(i, keyRevisions)) {
				if l >= since && !yield(l.id(), l.value()) {
					return
				}
			}
		}
	}
}

// IDs lists every conclusion, retired ones too, newest first.
func (c *Catalog) IDs() []string { return c.list(keyIDs) }

// SharedIDs lists those of IDs that are in the repository.
func (c *Catalog) SharedIDs() []string { return c.list(keyShared) }

// All returns every conclusion, retired ones too, newest first.
func (c *Catalog) All() []*vault.Conclusion {
	return slices.AppendSeq(make([]*vault.Conclusion, 0, c.Total), c.Each())
}

// Each is All, with only one conclusion in memory at a time.
func (c *Catalog) Each() iter.Seq[*vault.Conclusion] {
	return func(yield func(*vault.Conclusion) bool) {
		for _, id := range c.IDs() {
			if found, _ := c.stored(id); found != nil && !yield(found) {
				return
			}
		}
	}
}

// ErrUnknown means that nothing has the id that was asked for.
var ErrUnknown = errors.New("no such id")

// Resolve returns the conclusion whose id starts with prefix.
func (c *Catalog) Resolve(prefix string) (*vault.Conclusion, error) {
	key := keyIDs
	if start := bare(prefix); len(start) >= prefixLength {
		key = keyPrefix + start[:prefixLength]
	}
	id, err := Expand(prefix, c.list(key))
	if err != nil {
		return nil, err
	}
	if found := c.Get(id); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("%w: the file of %s has just changed: try again", ErrUnknown, id)
}

func bare(prefix string) string { return strings.ToLower(strings.Trim(prefix, "[] ")) }

// Expand returns the one id that starts with prefix.
func Expand(prefix string, ids []string) (string, error) {
	prefix = bare(prefix)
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

// Rules lists the first of the live conventions: the kept, then the recent.
func (c *Catalog) Rules() []string { return c.list(keyRules) }

// Contested lists the live conclusions that contradict another.
func (c *Catalog) Contested() []string {
	return slices.DeleteFunc(c.list(keyContested), func(id string) bool {
		found, _ := c.stored(id)
		return found == nil || !found.Contested
	})
}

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
func (c *Catalog) Into(id string) (edges []Edge) {
	for _, l := range c.lines(keyInto + id) {
		edges = append(edges, Edge{l.id(), l.value()})
	}
	return edges
}
