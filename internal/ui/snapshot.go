package ui

import (
	"context"
	"hash/fnv"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"kedge/internal/review"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// snapshot is a project's conclusions, judged, and what views derive from them.
// It never changes, so requests share it without a lock.
type snapshot struct {
	version string
	summary catalog.Summary
	// all is newest first, and includes the retired.
	all      []*vault.Conclusion
	byID     map[string]*vault.Conclusion
	concepts []*vault.Concept
	// waiting counts the conclusions that need a person.
	waiting int

	network    func() *network
	searchable func() map[string]string
	events     func() []vault.Event
	workItems  func() []*vault.WorkItem
}

// reading is a snapshot, and what it takes to tell whether it is still true.
type reading struct {
	*snapshot
	notes
	time  time.Time
	stamp string
}

func (r *reading) stands(p *vault.Project, trust time.Duration) bool {
	return r != nil && time.Since(r.time) < trust*time.Duration(len(r.all)+1) && r.stamp == vaultStamp(p)+checkoutStamp(p, r.checked)
}

// read looks at every file and runs every check. It decodes only what has
// changed since last, which may be nil.
func read(ctx context.Context, p *vault.Project, last *reading) (*reading, error) {
	if last == nil {
		last = &reading{snapshot: &snapshot{}}
	}
	// Stamps come first: a write during the reading must leave it stale.
	next := &reading{stamp: vaultStamp(p), notes: last.notes}
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return nil, err
	}
	defer cat.Close()
	if cat.Listing != last.summary.Listing {
		next.notes = decode(cat, last.notes)
	}
	checkout := checkoutStamp(p, next.checked)
	all, verdicts := next.judge(ctx, p)
	if version := cat.Listing + next.stamp + verdicts; version == last.version {
		next.snapshot = last.snapshot
	} else {
		next.snapshot = newSnapshot(version, cat, all)
	}
	next.stamp, next.time = next.stamp+checkout, time.Now()
	return next, ctx.Err()
}

func newSnapshot(version string, cat *catalog.Catalog, all []*vault.Conclusion) *snapshot {
	s := &snapshot{version: version, summary: cat.Summary, all: all, byID: make(map[string]*vault.Conclusion, len(all)), concepts: cat.Concepts()}
	for _, c := range all {
		if s.byID[c.ID] = c; review.ReasonFor(c) != "" {
			s.waiting++
		}
	}
	s.network = sync.OnceValue(func() *network { return newNetwork(s.all, s.concepts) })
	s.searchable = sync.OnceValue(func() map[string]string { return searchableTexts(all) })
	s.events = sync.OnceValue(func() []vault.Event {
		events, _ := catalog.Events(cat.Project)
		return events
	})
	// Work reads the project's files and not the table, which is closed by then.
	s.workItems = sync.OnceValue(func() []*vault.WorkItem { return cat.Work(all) })
	return s
}

// resolve returns the conclusion whose id starts with prefix.
func (s *snapshot) resolve(prefix string) (*vault.Conclusion, error) {
	if c := s.byID[prefix]; c != nil {
		return c, nil
	}
	ids := make([]string, len(s.all))
	for i, c := range s.all {
		ids[i] = c.ID
	}
	id, err := catalog.Expand(prefix, ids)
	if err != nil {
		return nil, missing(err.Error())
	}
	return s.byID[id], nil
}

// lookup returns the conclusions that the snapshot has, of some ids.
func (s *snapshot) lookup(ids []string) (found []*vault.Conclusion) {
	for _, id := range ids {
		if c := s.byID[id]; c != nil {
			found = append(found, c)
		}
	}
	return found
}

// notes are the decoded conclusions, without verdicts.
type notes struct {
	ids     []string
	decoded map[string]note
	// checked lists the files that the live ones' checks name.
	checked []string
}

type note struct {
	revision   string
	conclusion *vault.Conclusion
}

func decode(cat *catalog.Catalog, old notes) notes {
	fresh := notes{decoded: make(map[string]note, cat.Total)}
	for _, id := range cat.IDs() {
		n := old.decoded[id]
		if revision := cat.Revision(id); revision != n.revision {
			n = note{revision, cat.Get(id)}
		}
		if n.conclusion != nil {
			fresh.ids, fresh.decoded[id] = append(fresh.ids, id), n
		}
	}
	for _, group := range cat.Groups() {
		fresh.checked = append(fresh.checked, group.Name)
	}
	return fresh
}

// judge returns judged copies, since older snapshots are still being shown,
// and a digest of all that the checks found.
func (n notes) judge(ctx context.Context, p *vault.Project) (all []*vault.Conclusion, digest string) {
	judge := check.NewJudge(ctx, p, func(id string) *vault.Conclusion { return n.decoded[id].conclusion })
	hash := fnv.New64a()
	for _, id := range n.ids {
		c := *n.decoded[id].conclusion
		c.Premises, c.Rejected = slices.Clone(c.Premises), slices.Clone(c.Rejected)
		for i := range c.Rejected {
			c.Rejected[i].Premises = slices.Clone(c.Rejected[i].Premises)
		}
		all = append(all, judge.Apply(&c))
		for _, premise := range c.AllPremises() {
			_, _ = io.WriteString(hash, string(premise.Verdict)+premise.Found)
		}
	}
	return all, strconv.FormatUint(hash.Sum64(), 36)
}
