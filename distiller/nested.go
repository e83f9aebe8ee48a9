package distiller

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"kedge/index"
	"kedge/internal/concern"
	"kedge/internal/git"
	"kedge/internal/nested"
	"kedge/internal/policy"
	"kedge/internal/text"
	"kedge/vault"
)

// delegate copies each fresh anchor that concerns one repository below the project into that
// repository's project, and returns those projects. The original is then no longer fresh, but
// stays for a restore after compaction. Until it stops being pending, all this can be done again.
func (j *job) delegate() ([]*vault.Project, error) {
	roots := concern.Repositories(j.project.Checkout, j.all)
	projects := map[string]*vault.Project{}
	for _, a := range slices.Clone(j.fresh) {
		root := roots[a.ID]
		if root == "" {
			continue
		}
		rules, err := policy.For(j.project.Home, j.config.Capture, root)
		if err != nil {
			return nil, err
		}
		// Nothing is drawn from a turn about a repository that has been excluded since.
		if !rules.Excluded {
			projects[root], err = j.copyTo(root, a)
		}
		if err == nil {
			err = j.complete([]string{a.ID})
		}
		if err != nil {
			return nil, err
		}
		delete(j.stamps, a.ID)
	}
	j.fresh = slices.DeleteFunc(j.fresh, func(a *vault.Anchor) bool { return !j.isFresh(a) })
	return slices.Collect(maps.Values(projects)), nil
}

func (j *job) copyTo(root string, a *vault.Anchor) (*vault.Project, error) {
	p, err := j.project.Home.Open(j.ctx, root)
	if err != nil {
		return nil, err
	}
	unlock, err := p.Lock(j.ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	forgotten, release := p.OpenForgotten()
	defer release()
	if forgotten(a.ID) || forgotten(a.Session) {
		return p, nil
	}
	if err := p.SetPending(a.Session, a.ID); err != nil {
		return nil, err
	}
	moved := rebased(*a, j.project.Checkout, p.Checkout)
	moved.Branch = j.redactor.Text(moved.Branch)
	return p, p.WriteAnchor(moved)
}

// rebased is an anchor as it would be had its session started in a repository.
func rebased(a vault.Anchor, above, repository git.Checkout) *vault.Anchor {
	a.Worktree = repository.Root
	a.Repositories = nil
	// HEAD is known only as it is now, which says nothing of an old session.
	if time.Since(a.Time.Time) < text.Day {
		a.Branch, a.Commit = repository.Head()
	}
	inside := map[string]string{}
	files := a.Files
	a.Files = nil
	for _, file := range files {
		if rel, ok := nested.Rebase(above, repository, file); ok {
			inside[file] = rel
			a.Files = append(a.Files, rel)
		}
	}
	a.Entries = slices.Clone(a.Entries)
	for i, e := range a.Entries {
		if rel := inside[e.Text]; rel != "" && e.Role == vault.RoleTool {
			a.Entries[i].Text = rel
		}
	}
	return &a
}

// distillIn distills a session's pending anchors in other projects, and indexes them.
func (d Distiller) distillIn(
	ctx context.Context, projects []*vault.Project, session string, ended bool,
) (total Outcome, err error) {
	for _, p := range projects {
		d.Project = p
		outcome, err := d.Session(ctx, session, p.Pending()[session], ended)
		// The anchors were counted when they were copied.
		outcome.Anchors = 0
		total.Add(outcome)
		if err := errors.Join(err, index.Sync(ctx, p)); err != nil {
			return total, err
		}
	}
	return total, nil
}
