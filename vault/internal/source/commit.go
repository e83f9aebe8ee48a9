package source

import (
	"context"
	"io/fs"
	"path"

	"kedge/internal/git"
)

// Commit returns the files of a commit.
func Commit(ctx context.Context, checkout git.Checkout, hash string) *Files {
	return New(ctx, &commit{ctx: ctx, checkout: checkout, hash: hash})
}

// commit is listed when first needed.
type commit struct {
	ctx      context.Context
	checkout git.Checkout
	hash     string
	folders  map[string][]string
	paths    map[string]bool
}

func (c *commit) load() error {
	if c.paths != nil {
		return nil
	}
	files, err := c.checkout.Files(c.ctx, c.hash)
	if err != nil {
		return err
	}
	c.folders = map[string][]string{}
	c.paths = map[string]bool{".": true}
	for _, name := range files {
		suffix := ""
		for !c.paths[name] {
			dir := path.Dir(name)
			c.paths[name] = true
			c.folders[dir] = append(c.folders[dir], path.Base(name)+suffix)
			name = dir
			suffix = "/"
		}
	}
	return nil
}

func (c *commit) Read(name string) ([]byte, error) {
	if err := c.Stat(name); err != nil {
		return nil, err
	}
	return c.checkout.File(c.ctx, c.hash, name)
}

func (c *commit) List(dir string) ([]string, error) {
	err := c.Stat(dir)
	return c.folders[dir], err
}

func (c *commit) Stat(name string) error {
	if err := c.load(); err != nil || c.paths[name] {
		return err
	}
	return fs.ErrNotExist
}

func (c *commit) Ignored(context.Context) []string { return nil }
