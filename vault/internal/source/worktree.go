package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/vault"
)

const maxFile = 32 << 20

// ErrOutside means that a path leads out of the project.
var ErrOutside = errors.New("leaves the project through a link")

// Worktree returns the files on disk.
func Worktree(ctx context.Context, checkout git.Checkout) *Files {
	w := &worktree{checkout: checkout}
	w.submodules = sync.OnceValue(checkout.Submodules)
	w.sparse = sync.OnceValues(func() (listing, error) {
		names, err := checkout.Sparse(ctx)
		return listingOf(names), err
	})
	return New(ctx, w)
}

// worktree reads through os.Root, which lets no path or link lead outside.
type worktree struct {
	checkout   git.Checkout
	submodules func() []string
	// sparse has the tracked files that a sparse checkout leaves off the disk.
	sparse func() (listing, error)
}

// inRoot runs do on a name. If os.Root refuses it, inRoot follows the links
// itself, because os.Root refuses an absolute link even when it stays inside.
func inRoot[T any](w *worktree, name string, do func(root fs.FS, name string) (T, error)) (result T, err error) {
	root, err := os.OpenRoot(w.checkout.Root)
	if err != nil {
		//nolint:errorlint // A missing checkout must not read as a missing file.
		return result, fmt.Errorf("the checkout cannot be opened: %v", err)
	}
	defer root.Close()
	result, err = do(root.FS(), name)
	if Missing(err) {
		return result, cmp.Or(w.notCheckedOut(name), err)
	}
	if err == nil {
		return result, nil
	}
	resolved, inside := w.checkout.Relative(git.Resolve(filepath.Join(w.checkout.Root, name)))
	if !inside || resolved == name && strings.Contains(err.Error(), "escapes") {
		return result, fmt.Errorf("%s %w", name, ErrOutside)
	}
	return do(root.FS(), resolved)
}

func (w *worktree) Read(name string) ([]byte, error) {
	return inRoot(w, name, func(root fs.FS, name string) ([]byte, error) {
		info, err := fs.Stat(root, name)
		if err != nil {
			return nil, err
		}
		if err := disk.Readable(info, maxFile); err != nil {
			return nil, fmt.Errorf("%s is %w", name, err)
		}
		return fs.ReadFile(root, name)
	})
}

// List includes what a sparse checkout leaves out, so that a search meets those
// files and fails to read them, rather than passing them by.
func (w *worktree) List(dir string) ([]string, error) {
	if err := w.inAbsentSubmodule(dir); err != nil {
		return nil, err
	}
	names, err := w.listDisk(dir)
	sparse, sparseErr := w.sparse()
	if len(sparse[dir]) == 0 {
		return names, cmp.Or(err, sparseErr)
	}
	return vault.Distinct(append(names, sparse[dir]...)), nil
}

func (w *worktree) listDisk(dir string) ([]string, error) {
	return inRoot(w, dir, func(root fs.FS, dir string) (names []string, err error) {
		info, err := fs.Stat(root, dir)
		if err != nil || !info.IsDir() {
			return nil, err
		}
		entries, err := fs.ReadDir(root, dir)
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() {
				name += "/"
			}
			names = append(names, name)
		}
		return names, err
	})
}

func (w *worktree) Stat(name string) error {
	_, err := inRoot(w, name, fs.Stat)
	return err
}

func (w *worktree) Ignored(ctx context.Context) ([]string, error) {
	if w.checkout.Common == "" {
		return nil, nil
	}
	return w.checkout.IgnoredFolders(ctx)
}

var errNoSubmodule = errors.New("a submodule that is not checked out")

// notCheckedOut says why a name that is not on the disk may exist all the same.
func (w *worktree) notCheckedOut(name string) error {
	if err := w.inAbsentSubmodule(name); err != nil {
		return err
	}
	sparse, err := w.sparse()
	if sparse.has(name) {
		return fmt.Errorf("%s is outside this sparse checkout", name)
	}
	return err
}

func (w *worktree) inAbsentSubmodule(name string) error {
	for _, submodule := range w.submodules() {
		if vault.Covers(submodule, name) && !disk.Exists(filepath.Join(w.checkout.Root, submodule, ".git")) {
			return fmt.Errorf("%s is %w: run `git submodule update --init`", submodule, errNoSubmodule)
		}
	}
	return nil
}
