package ui

import (
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"sync"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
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
	// waiting counts the conclusions that need a person.
	waiting int
	network func() *network
}

// judge runs every check.
func judge(ctx context.Context, w *workspace.Workspace, from *contents) (*snapshot, error) {
	redactor, err := w.Config.Capture.Redactor()
	if err != nil {
		return nil, err
	}
	j := check.NewJudge(ctx, w.Project, func(id string) *vault.Conclusion { return from.notes[id].conclusion })
	j.Exclude(w.Config.Capture)
	s := &snapshot{contents: from, byID: make(map[string]*vault.Conclusion, len(from.unjudged))}
	found := fnv.New64a()
	for _, unjudged := range from.unjudged {
		c := j.Apply(copyToJudge(*unjudged))
		redactor.All(&c.Outdated)
		for _, premise := range c.AllPremises() {
			_, _ = io.WriteString(found, string(premise.Verdict)+premise.Found)
		}
		if len(c.Citations) > 0 || len(c.Outdated) > 0 || c.Changed != "" {
			_, _ = fmt.Fprint(found, c.ID, c.Citations, c.Outdated, c.Changed)
		}
		s.all = append(s.all, c)
		s.byID[c.ID] = c
		if review.ReasonFor(c) != "" {
			s.waiting++
		}
	}
	s.version = fmt.Sprint(from.stamp, from.summary.Listing, found.Sum64())
	s.network = sync.OnceValue(func() *network { return newNetwork(s.all, s.concepts) })
	return s, nil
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
