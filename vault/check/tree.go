// Package check tests premises against a checkout. A check only reads, and only
// inside the project.
package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"kedge/internal/disk"
	"kedge/internal/git"
)

const maxFile = 32 << 20

var errOutside = errors.New("leaves the project through a link")

// tree is a project's files: those on disk, or those of a commit.
type tree interface {
	read(name string) ([]byte, error)
	// list returns a folder's entries; those that are folders end in a slash.
	list(dir string) ([]string, error)
	stat(name string) error
	// ignored lists the folders that git ignores, each ending in a slash.
	ignored(ctx context.Context) []string
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// worktree reads through os.Root, which lets no path or link lead outside.
type worktree struct {
	checkout git.Checkout
}

// inRoot follows links itself first, because os.Root refuses an absolute one
// even when it stays inside.
func inRoot[T any](w worktree, name string, do func(root fs.FS, name string) (T, error)) (result T, err error) {
	root, err := os.OpenRoot(w.checkout.Root)
	if err != nil {
		return result, fmt.Errorf("the checkout cannot be opened: %v", err) //nolint:errorlint // A missing checkout must not read as a missing file.
	}
	defer root.Close()
	if result, err = do(root.FS(), name); err == nil || missing(err) {
		return result, err
	}
	resolved, inside := w.checkout.Relative(git.Resolve(filepath.Join(w.checkout.Root, name)))
	if !inside || resolved == name && strings.Contains(err.Error(), "escapes") {
		return result, fmt.Errorf("%s %w", name, errOutside)
	}
	return do(root.FS(), resolved)
}

func (w worktree) read(name string) ([]byte, error) {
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

func (w worktree) list(dir string) ([]string, error) {
	return inRoot(w, dir, func(root fs.FS, dir string) (names []string, err error) {
		if info, err := fs.Stat(root, dir); err != nil || !info.IsDir() {
			return nil, err
		}
		entries, err := fs.ReadDir(root, dir)
		for _, entry := range entries {
			if names = append(names, entry.Name()); entry.IsDir() {
				names[len(names)-1] += "/"
			}
		}
		return names, err
	})
}

func (w worktree) stat(name string) error {
	_, err := inRoot(w, name, fs.Stat)
	return err
}

func (w worktree) ignored(ctx context.Context) []string { return w.checkout.IgnoredFolders(ctx) }

// snapshot is a commit, listed when first needed.
type snapshot struct {
	ctx      context.Context
	checkout git.Checkout
	commit   string
	folders  map[string][]string
	paths    map[string]bool
}

func (s *snapshot) load() error {
	if s.paths != nil {
		return nil
	}
	files, err := s.checkout.Files(s.ctx, s.commit)
	if err != nil {
		return err
	}
	s.folders, s.paths = map[string][]string{}, map[string]bool{".": true}
	for _, name := range files {
		for suffix := ""; !s.paths[name]; name, suffix = path.Dir(name), "/" {
			s.paths[name] = true
			s.folders[path.Dir(name)] = append(s.folders[path.Dir(name)], path.Base(name)+suffix)
		}
	}
	return nil
}

func (s *snapshot) read(name string) ([]byte, error) {
	if err := s.stat(name); err != nil {
		return nil, err
	}
	return s.checkout.File(s.ctx, s.commit, name)
}

func (s *snapshot) list(dir string) ([]string, error) {
	err := s.stat(dir)
	return s.folders[dir], err
}

func (s *snapshot) stat(name string) error {
	if err := s.load(); err != nil || s.paths[name] {
		return err
	}
	return fs.ErrNotExist
}

func (s *snapshot) ignored(context.Context) []string { return nil }
