// Package vault is kedge's storage: the types, their Markdown files, and the
// log whose fold gives each conclusion its status.
//
// Files say what is known, the log says what happened to it, and the cache
// says nothing that those two cannot rebuild. Conclusions are written only
// through package boundary and read through package catalog.
package vault

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/text"
)

const (
	// Format is the version of the files that this release writes.
	Format = 1
	// Lifetime is how long anchors, and other things that expire, are kept.
	Lifetime = 90 * text.Day

	lockTimeout = 30 * time.Second
)

// Home is the vault's folder.
type Home string

// FindHome returns the user's vault, which need not exist yet.
func FindHome() (Home, error) {
	dir, err := lean.VaultDir()
	return Home(dir), err
}

// Path joins names to the vault's folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(string(h), filepath.Join(names...))
}

// Project is one repository's memory, seen from one of its checkouts.
type Project struct {
	Home Home
	// ID is the name of the project's folder in the vault.
	ID       string
	Checkout git.Checkout
}

// Path joins names to the project's folder.
func (p *Project) Path(names ...string) string {
	return p.Home.Path("projects", p.ID, filepath.Join(names...))
}

// Lock takes the project's one lock for writes.
func (p *Project) Lock(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	unlock, err = disk.Lock(ctx, p.Path("state", "write.lock"))
	if err != nil {
		return nil, fmt.Errorf("cannot write to the project: %w", err)
	}
	return unlock, nil
}

// Projects returns every project, each with the checkout where it was last used.
func (h Home) Projects() []*Project {
	var projects []*Project
	for _, id := range disk.Names(h.Path("projects")) {
		p := &Project{Home: h, ID: id}
		var known card
		if disk.ReadJSON(p.Path(cardFile), &known) {
			p.Checkout = git.Find(known.Root)
			projects = append(projects, p)
		}
	}
	return projects
}
