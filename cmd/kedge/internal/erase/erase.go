// Package erase takes words out of every file under the vault, in every project, and
// then searches for what is left.
//
// The write boundary removes what it knows to be tied to a note. This package knows no
// such ties: it reads each file, so it also finds stray copies and files that do not parse.
package erase

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"kedge/cmd/kedge/internal/mask"
	"kedge/hooks/capture"
	"kedge/index"
	"kedge/internal/disk"
	"kedge/vault"
)

// Job says what to erase.
type Job struct {
	// Project is the current one. Only its repository is looked at.
	Project *vault.Project
	Mask    *mask.Mask
	// Subject is set when something is forgotten by its id, and Mask has its sentences.
	Subject *Subject
	// Repository includes the shared notes in the checkout.
	Repository bool
	// ThisProject leaves out the rest of the vault.
	ThisProject bool
	// AllCaches rebuilds those of projects in which no file changes, too.
	// An index keeps deleted text in a form that no search finds.
	AllCaches bool
}

// Change is what a job does to one file.
type Change struct {
	Path string
	// Remove is true if the whole file goes.
	Remove bool

	file file
	// content is nil, and newPath empty, if that stays as it is.
	content []byte
	newPath string
}

// Plan returns the changes that Run would make, caches apart. It writes nothing.
func (j Job) Plan() (changes []Change) {
	for f := range j.files() {
		if change, needed := j.change(f); needed {
			changes = append(changes, change)
		}
	}
	return changes
}

// Run makes the changes, and rebuilds the caches that may hold the words. It goes
// on past a failure, and running it again finishes one that was cut short.
func (j Job) Run(ctx context.Context) (done []Change, err error) {
	done, err = j.Rewrite(ctx)
	return done, errors.Join(err, j.rebuildCaches(ctx, done))
}

// Rewrite is Run without the caches.
func (j Job) Rewrite(ctx context.Context) (done []Change, err error) {
	var problems []error
	for _, p := range j.projects() {
		problems = append(problems, locked(ctx, p, func() error {
			dropEmptyBranches(p)
			return capture.DropForgotten(p)
		}))
	}
	for _, planned := range j.Plan() {
		owner := planned.file.project
		if owner == nil {
			owner = j.Project
		}
		problems = append(problems, locked(ctx, owner, func() error {
			// It may have been written to since it was read.
			change, needed := j.change(planned.file)
			if !needed {
				return nil
			}
			err := change.apply()
			if err == nil {
				done = append(done, change)
			}
			return err
		}))
	}
	return done, errors.Join(problems...)
}

// dropEmptyBranches removes the folders that have no handover left, since each is named for a branch.
func dropEmptyBranches(p *vault.Project) {
	for _, branch := range disk.Infos(p.Path("handovers")) {
		if branch.IsDir() {
			// This fails, as it should, unless the folder is empty.
			_ = os.Remove(p.Path("handovers", branch.Name()))
		}
	}
}

func (j Job) projects() []*vault.Project {
	var projects []*vault.Project
	if disk.Exists(j.Project.Path()) {
		projects = append(projects, j.Project)
	}
	for _, p := range j.Project.Home.Projects() {
		if p.ID != j.Project.ID && !j.ThisProject {
			projects = append(projects, p)
		}
	}
	return projects
}

func locked(ctx context.Context, p *vault.Project, work func() error) error {
	// Taking the lock of a project that is not in the vault would put its folder there.
	if !disk.Exists(p.Path()) {
		return work()
	}
	unlock, err := p.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

func (c Change) apply() error {
	if c.Remove {
		return disk.Remove(c.Path)
	}
	if c.content != nil {
		if err := disk.Write(c.Path, c.content, c.file.mode()); err != nil {
			return err
		}
	}
	if c.newPath == "" {
		return nil
	}
	if err := disk.Move(c.Path, unused(c.newPath), c.file.mode()); err != nil {
		return err
	}
	// A folder whose name held the words goes with its last file.
	for old, now := filepath.Dir(c.Path), filepath.Dir(c.newPath); old != now; {
		_ = os.Remove(old)
		old = filepath.Dir(old)
		now = filepath.Dir(now)
	}
	return nil
}

// unused keeps one file from replacing another whose name differed only in what was masked.
func unused(path string) string {
	for disk.Exists(path) {
		path = filepath.Join(filepath.Dir(path), "_"+filepath.Base(path))
	}
	return path
}

func (j Job) rebuildCaches(ctx context.Context, done []Change) error {
	// A conclusion in user scope is in the caches of every project.
	all := j.AllCaches || slices.ContainsFunc(done, func(c Change) bool { return c.file.inUserScope() })
	stale := map[string]bool{j.Project.ID: true}
	for _, change := range done {
		if p := change.file.project; p != nil {
			stale[p.ID] = true
		}
	}
	if j.Subject != nil && !all {
		for f := range j.files() {
			if f.kind == cacheFile && f.project != nil && !stale[f.project.ID] {
				stale[f.project.ID] = j.Subject.cachedIn(f)
			}
		}
	}
	var problems []error
	for _, p := range j.projects() {
		if all || stale[p.ID] {
			problems = append(problems, index.Rebuild(ctx, p))
		}
	}
	return errors.Join(problems...)
}
