package source

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/internal/git"
	"kedge/vault"
)

// Commit returns the files of a commit. Git is asked only about the paths that
// are looked at, so the size of the commit does not matter.
func Commit(ctx context.Context, checkout git.Checkout, hash string) *Files {
	return New(ctx, newCommit(ctx, checkout, hash))
}

type commit struct {
	ctx        context.Context
	checkout   git.Checkout
	hash       string
	submodules []string
	// objects holds what git has answered; nil for a path that the commit lacks.
	objects map[string]*git.Object
}

func newCommit(ctx context.Context, checkout git.Checkout, hash string) *commit {
	return &commit{ctx: ctx, checkout: checkout, hash: hash, submodules: checkout.Submodules(), objects: map[string]*git.Object{}}
}

// owner returns the commit that holds a path, and the path within it: this one,
// or the commit that it records for a submodule.
func (c *commit) owner(name string) (*commit, string, error) {
	for _, submodule := range c.submodules {
		if !vault.Covers(submodule, name) {
			continue
		}
		hash := c.checkout.Gitlink(c.ctx, c.hash, submodule)
		if hash == "" {
			break
		}
		inner, checkedOut := c.checkout.Submodule(submodule)
		if !checkedOut {
			return nil, "", fmt.Errorf("%s is %w", submodule, errNoSubmodule)
		}
		return newCommit(c.ctx, inner, hash).owner(path.Clean("./" + strings.TrimPrefix(name, submodule)))
	}
	return c, name, nil
}

func (c *commit) object(name string) (*git.Object, error) {
	object, known := c.objects[name]
	if !known {
		owner, inner, err := c.owner(name)
		if err != nil {
			return nil, err
		}
		object, err = owner.checkout.Object(c.ctx, owner.hash, inner)
		if err != nil {
			return nil, err
		}
		c.objects[name] = object
	}
	if object == nil {
		return nil, fs.ErrNotExist
	}
	return object, nil
}

func (c *commit) Read(name string) ([]byte, error) {
	object, err := c.object(name)
	switch {
	case err != nil:
		return nil, err
	case object.Folder || len(object.Data) > maxFile:
		return nil, fmt.Errorf("%s is not a regular file of at most %d KiB", name, maxFile>>10)
	}
	return object.Data, nil
}

func (c *commit) List(dir string) ([]string, error) {
	object, err := c.object(dir)
	if err != nil {
		return nil, err
	}
	return object.Entries, nil
}

func (c *commit) Stat(name string) error {
	_, err := c.object(name)
	return err
}

func (c *commit) Ignored(context.Context) ([]string, error) { return nil, nil }

// paths lists the files that match one of git's globs, below a folder.
func (c *commit) paths(dir string, globs []string) ([]string, error) {
	owner, inner, err := c.owner(dir)
	if err != nil {
		return nil, err
	}
	names, err := owner.checkout.Paths(c.ctx, owner.hash, inner, globs)
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names, err
}

// match lists the files and folders below base that match a glob.
func (c *commit) match(base, glob string) (found []string, err error) {
	// Git knows no braces.
	wanted := []string{glob, glob + "/**"}
	if strings.Contains(glob, "{") {
		wanted = []string{"**"}
	}
	names, err := c.paths(base, wanted)
	for dir, entries := range listingOf(names) {
		for _, entry := range entries {
			name := path.Join(dir, entry)
			below, inside := strings.CutPrefix(name, base+"/")
			skipped := slices.ContainsFunc(strings.Split(path.Dir(below), "/"), func(folder string) bool { return slices.Contains(notSource, folder) })
			if (inside || base == ".") && !skipped && doublestar.MatchUnvalidated(glob, below) {
				found = append(found, name)
			}
		}
	}
	slices.SortFunc(found, byDepth)
	return found, err
}
