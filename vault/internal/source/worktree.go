package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/git"
)

const maxFile = 32 << 20

// ErrOutside means that a path leads out of the project.
var ErrOutside = errors.New("leaves the project through a link")

// Worktree is the files on disk. It reads through os.Root, which lets no path or
// link lead outside.
type Worktree struct {
	Checkout git.Checkout
}

// inRoot runs do on a name. If os.Root refuses it, inRoot follows the links
// itself, because os.Root refuses an absolute link even when it stays inside.
func inRoot[T any](w Worktree, name string, do func(root fs.FS, name string) (T, error)) (result T, err error) {
	root, err := os.OpenRoot(w.Checkout.Root)
	if err != nil {
		//nolint:errorlint // A missing checkout must not read as a missing file.
		return result, fmt.Errorf("the checkout cannot be opened: %v", err)
	}
	defer root.Close()
	result, err = do(root.FS(), name)
	if err == nil || Missing(err) {
		return result, err
	}
	resolved, inside := w.Checkout.Relative(git.Resolve(filepath.Join(w.Checkout.Root, name)))
	if !inside || resolved == name && strings.Contains(err.Error(), "escapes") {
		return result, fmt.Errorf("%s %w", name, ErrOutside)
	}
	return do(root.FS(), resolved)
}

// Read implements Tree.
func (w Worktree) Read(name string) ([]byte, error) {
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

// List implements Tree.
func (w Worktree) List(dir string) ([]string, error) {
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

// Stat implements Tree.
func (w Worktree) Stat(name string) error {
	_, err := inRoot(w, name, fs.Stat)
	return err
}

// Ignored implements Tree.
func (w Worktree) Ignored(ctx context.Context) []string { return w.Checkout.IgnoredFolders(ctx) }
