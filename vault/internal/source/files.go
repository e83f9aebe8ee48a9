// Package source reads a project's files, on disk or in a commit. It only reads,
// and only inside the project.
//
// Each file is read and parsed once. Every path that is looked at can be tracked,
// so that a result can be cached until one of them changes.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"kedge/internal/front"
	"kedge/internal/text"
)

// maxKept bounds the text that is kept for a second reading.
const maxKept = 32 << 20

// Tree is a project's files. Names are relative to its root, with slashes.
type Tree interface {
	Read(name string) ([]byte, error)
	// List returns a folder's entries; those that are folders end in a slash.
	List(dir string) ([]string, error)
	Stat(name string) error
	// Ignored lists the folders that git ignores, each ending in a slash.
	Ignored(ctx context.Context) ([]string, error)
}

// Missing reports whether an error says that there is no such file.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Files reads one tree at one moment. It is for one goroutine.
type Files struct {
	// CacheDir, if set, is where ParseCached keeps its results.
	CacheDir string

	tree  Tree
	memos map[memoKey]*memo
	kept  int
	// touched collects the paths that the work in hand depends on. It is nil outside Track.
	touched []string
	clock
}

type memoKey struct{ kind, name string }

type memo struct {
	value   any
	err     error
	touched []string
}

// New reads a tree until ctx ends.
func New(ctx context.Context, tree Tree) *Files {
	return &Files{tree: tree, memos: map[memoKey]*memo{}, clock: clock{ctx: ctx, jobs: map[memoKey]*job{}}}
}

// Track runs work, and returns the paths that it looked at.
func (f *Files) Track(work func()) []string {
	outer := f.touched
	f.touched = []string{}
	work()
	slices.Sort(f.touched)
	touched := slices.Compact(f.touched)
	f.touched = outer
	return touched
}

func (f *Files) touch(names ...string) {
	if f.touched != nil {
		f.touched = append(f.touched, names...)
	}
}

// Memo computes one kind of fact about a name once. The paths that compute looks
// at count as looked at by every caller. If compute ran out of time anywhere, the
// error is ErrNoTime whatever it returned, and the next call tries again.
func Memo[T any](f *Files, kind, name string, compute func() (T, error)) (T, error) {
	key := memoKey{kind, name}
	m := f.memos[key]
	if m == nil {
		m = &memo{}
		timeouts := f.timeouts
		m.touched = f.Track(func() { m.value, m.err = compute() })
		if f.timeouts == timeouts {
			f.memos[key] = m
		} else {
			m.err = ErrNoTime
		}
	}
	f.touch(m.touched...)
	value, _ := m.value.(T)
	return value, m.err
}

// Stat is nil if there is a file or a folder of that name.
func (f *Files) Stat(name string) error {
	_, err := Memo(f, "stat", name, func() (any, error) {
		f.touch(name)
		return nil, f.tree.Stat(name)
	})
	return err
}

// List returns a folder's entries; those that are folders end in a slash.
func (f *Files) List(dir string) ([]string, error) {
	return Memo(f, "list", dir, func() ([]string, error) {
		f.touch(dir)
		return f.tree.List(dir)
	})
}

// IsFolder reports whether a name is that of a folder.
func (f *Files) IsFolder(name string) bool {
	folders, _ := Memo(f, "folders", path.Dir(name), func() (map[string]bool, error) {
		entries, err := f.List(path.Dir(name))
		folders := map[string]bool{}
		for _, entry := range entries {
			if folder, isFolder := strings.CutSuffix(entry, "/"); isFolder {
				folders[folder] = true
			}
		}
		return folders, err
	})
	return name == "." || folders[path.Base(name)]
}

// Text returns a file's text, unless it is in the middle of a merge.
func (f *Files) Text(name string) (string, error) {
	read := func() (string, error) {
		f.touch(name)
		data, err := f.tree.Read(name)
		if err != nil {
			return "", err
		}
		f.kept += len(data)
		content := text.Decode(data)
		if line := front.ConflictLine(content); line > 0 {
			return "", fmt.Errorf("%s has a merge conflict at line %d", name, line)
		}
		return content, nil
	}
	if f.kept > maxKept && f.memos[memoKey{"text", name}] == nil {
		return read()
	}
	return Memo(f, "text", name, read)
}
