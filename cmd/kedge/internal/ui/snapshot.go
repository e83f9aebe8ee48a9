package ui

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// snapshot is a project's contents, judged against its checkout. It never
// changes, so requests share it without a lock.
type snapshot struct {
	*contents
	// version differs between two snapshots that could look different.
	version string
	// all is newest first, and includes the retired.
	all  []*vault.Conclusion
	byID map[string]*vault.Conclusion
	// digests has, by id, a hash of what the checks found.
	digests map[string]uint64
	// waiting counts the conclusions that need a person.
	waiting int
	network func() *network
}

// judge runs the checks of every conclusion whose verdict is not among those that still stand.
func judge(ctx context.Context, w *workspace.Workspace, from *contents, standing *snapshot) (*snapshot, error) {
	redactor, err := w.Config.Capture.Redactor()
	if err != nil {
		return nil, err
	}
	j := check.NewJudge(ctx, w.Project, func(id string) *vault.Conclusion { return from.notes[id].conclusion })
	j.Exclude(w.Config.Capture)
	count := len(from.unjudged)
	s := &snapshot{contents: from, byID: make(map[string]*vault.Conclusion, count), digests: make(map[string]uint64, count)}
	reached := from.reachedSince(standing.contents)
	var found uint64
	for _, unjudged := range from.unjudged {
		c := standing.byID[unjudged.ID]
		digest := standing.digests[unjudged.ID]
		if reached[unjudged.ID] {
			c = j.Apply(copyToJudge(*unjudged))
			redactor.All(&c.Outdated)
			digest = digestOf(c)
		}
		found += digest
		s.digests[c.ID] = digest
		s.all = append(s.all, c)
		s.byID[c.ID] = c
		if review.ReasonFor(c) != "" {
			s.waiting++
		}
	}
	s.version = fmt.Sprint(from.stamp, from.summary.Listing, found)
	s.network = sync.OnceValue(func() *network { return newNetwork(s.all, s.concepts) })
	return s, nil
}

func digestOf(c *vault.Conclusion) uint64 {
	found := []string{c.ID}
	for _, premise := range c.AllPremises() {
		found = append(found, string(premise.Verdict), premise.Found)
	}
	if len(c.Citations) > 0 || len(c.Outdated) > 0 || c.Changed != "" {
		found = append(found, fmt.Sprint(c.Citations, c.Outdated, c.Changed))
	}
	return ident.Hash(found...)
}

// copyToJudge copies a conclusion deeply enough that judging it leaves the original as it was.
func copyToJudge(c vault.Conclusion) *vault.Conclusion {
	c.Premises = slices.Clone(c.Premises)
	c.Citations = slices.Clone(c.Citations)
	c.Rejected = slices.Clone(c.Rejected)
	for i := range c.Rejected {
		c.Rejected[i].Premises = slices.Clone(c.Rejected[i].Premises)
	}
	return &c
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
