package erase

import (
	"context"
	"errors"
	"os"
	"slices"

	"kedge/index"
	"kedge/internal/disk"
	"kedge/internal/policy"
	"kedge/vault"
	"kedge/vault/queue"
)

// cardFile makes a folder a project. It goes last, so that one that is half erased can still be named.
const cardFile = "project.json"

// Project erases all that the vault holds of a project. Running it again finishes one that was cut short.
func Project(ctx context.Context, p *vault.Project) error {
	isHere := func(dir string) bool {
		there, _ := p.Home.Find(dir)
		return there.ID == p.ID
	}
	if err := dropSignals(p.Home, isHere); err != nil {
		return err
	}
	if err := dropOriginals(ctx, p); err != nil {
		return err
	}
	for _, session := range p.Sessions() {
		if err := policy.ForgetRules(p.Home, session, isHere); err != nil {
			return err
		}
	}
	// The lock is in the state folder, which cannot go while it is open.
	if err := locked(ctx, p, func() error { return removeAllBut(p, cardFile, "state") }); err != nil {
		return err
	}
	if err := removeAllBut(p, cardFile); err != nil {
		return err
	}
	if err := dropAliases(p); err != nil {
		return err
	}
	return os.RemoveAll(p.Path())
}

// dropSignals keeps the watcher from filing the project again.
func dropSignals(home vault.Home, isHere func(dir string) bool) (err error) {
	for _, signal := range queue.List(home) {
		if isHere(signal.Dir) {
			err = errors.Join(err, signal.Done())
		}
	}
	return err
}

// dropOriginals removes the project's turns from the folders above it, where their sessions started.
func dropOriginals(ctx context.Context, p *vault.Project) error {
	sessions := p.Sessions()
	for _, above := range p.Home.Projects() {
		if above.ID == p.ID || above.Checkout.Common != "" || p.Checkout.Common == "" && disk.Exists(p.Checkout.Root) {
			continue
		}
		shared := slices.DeleteFunc(above.Sessions(), func(s string) bool { return !slices.Contains(sessions, s) })
		if len(shared) == 0 {
			continue
		}
		err := locked(ctx, above, func() (err error) {
			for _, session := range shared {
				for _, id := range p.AnchorIDs(session) {
					err = errors.Join(err, disk.Remove(above.AnchorPath(session, id)), above.ClearPending(session, id))
				}
			}
			return err
		})
		if err := errors.Join(err, index.Rebuild(ctx, above)); err != nil {
			return err
		}
	}
	return nil
}

func removeAllBut(p *vault.Project, kept ...string) (err error) {
	for _, name := range disk.Names(p.Path()) {
		if !slices.Contains(kept, name) {
			err = errors.Join(err, os.RemoveAll(p.Path(name)))
		}
	}
	return err
}

func dropAliases(p *vault.Project) (err error) {
	for _, name := range disk.Names(p.Home.Path("aliases")) {
		var alias struct{ Project string }
		path := p.Home.Path("aliases", name)
		if disk.ReadJSON(path, &alias) && alias.Project == p.ID {
			err = errors.Join(err, disk.Remove(path))
		}
	}
	return err
}
