package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"kedge/internal/git"
	"kedge/internal/text"
)

// All lists every file of the project's own. It may include some that have just been deleted.
func (f *Files) All() ([]string, error) {
	switch tree := f.tree.(type) {
	case *snapshot:
		return tree.names, tree.err
	case *commit:
		return tree.paths(".", []string{"**"})
	case *worktree:
		if tree.checkout.Common != "" {
			return await(f, "present", "", func() ([]string, error) { return tree.checkout.Present(f.ctx) })
		}
	}
	var names []string
	err := f.Walk(".", func(name string, _ int) bool {
		if !f.IsFolder(name) {
			names = append(names, name)
		}
		return true
	})
	return names, err
}

// Peek returns a file's text without keeping or tracking it, for a search of every file.
func (f *Files) Peek(name string) (string, error) {
	data, err := f.tree.Read(name)
	if bytes.IndexByte(data[:min(len(data), 2)], 0xFE) < 0 {
		return string(data), err
	}
	// Only UTF-16 spells ASCII in another way.
	return text.Decode(data), err
}

// Hash is git's hash of a file in a Snapshot, and empty in any other tree.
func (f *Files) Hash(name string) string {
	if tree, known := f.tree.(*snapshot); known {
		return tree.hashes[name]
	}
	return ""
}

// Snapshot returns the files of a commit for reading many of them. Unlike Commit,
// it lists the whole commit at once.
func Snapshot(ctx context.Context, checkout git.Checkout, hash string, blobs *git.Blobs) *Files {
	s := &snapshot{blobs: blobs}
	s.hashes, s.err = checkout.Tree(ctx, hash)
	s.names = slices.Sorted(maps.Keys(s.hashes))
	s.folders = listingOf(s.names)
	return New(ctx, s)
}

type snapshot struct {
	blobs   *git.Blobs
	hashes  map[string]string
	names   []string
	folders listing
	err     error
}

func (s *snapshot) Read(name string) ([]byte, error) {
	if s.hashes[name] == "" {
		return nil, cmp.Or(s.err, fs.ErrNotExist)
	}
	data, err := s.blobs.Read(s.hashes[name], maxFile)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return data, nil
}

func (s *snapshot) List(dir string) ([]string, error) { return s.folders[dir], s.Stat(dir) }

func (s *snapshot) Stat(name string) error {
	if s.hashes[name] != "" || s.folders[name] != nil {
		return nil
	}
	return cmp.Or(s.err, fs.ErrNotExist)
}

func (s *snapshot) Ignored(context.Context) ([]string, error) { return nil, nil }
