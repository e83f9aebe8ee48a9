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
	"syscall"

	"kedge/internal/front"
	"kedge/internal/text"
)

// ErrNoTime means that the deadline passed before the files were read.
var ErrNoTime = errors.New("there was no time to check it")

// Tree is a project's files. Names are relative to its root, with slashes.
type Tree interface {
	Read(name string) ([]byte, error)
	// List returns a folder's entries; those that are folders end in a slash.
	List(dir string) ([]string, error)
	Stat(name string) error
	// Ignored lists the folders that git ignores, each ending in a slash.
	Ignored(ctx context.Context) []string
}

// Missing reports whether an error says that there is no such file.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Files reads one tree at one moment. It is for one goroutine.
type Files struct {
	ctx   context.Context
	tree  Tree
	memos map[memoKey]*memo
	// touched collects the paths that the work in hand depends on.
	touched []string
}

type memoKey struct{ kind, name string }

type memo struct {
	value   any
	err     error
	touched []string
}

// New reads a tree until ctx ends.
func New(ctx context.Context, tree Tree) *Files {
	return &Files{ctx: ctx, tree: tree, memos: map[memoKey]*memo{}}
}

// Late reports whether the deadline has passed.
func (f *Files) Late() bool { return f.ctx.Err() != nil }

// Track runs work, and returns the paths that it looked at.
func (f *Files) Track(work func()) []string {
	outer := f.touched
	f.touched = nil
	work()
	slices.Sort(f.touched)
	touched := slices.Compact(f.touched)
	f.touched = outer
	return touched
}

// Memo computes one kind of fact about a name once. The paths that compute looks
// at count as looked at by every caller.
func Memo[T any](f *Files, kind, name string, compute func() (T, error)) (T, error) {
	key := memoKey{kind, name}
	m := f.memos[key]
	if m == nil {
		m = &memo{}
		m.touched = f.Track(func() { m.value, m.err = compute() })
		f.memos[key] = m
	}
	f.touched = append(f.touched, m.touched...)
	value, _ := m.value.(T)
	return value, m.err
}

// Parse is Memo for what follows from a file's text alone. format names the parser.
func Parse[T any](f *Files, format, name string, parse func(content string) (T, error)) (T, error) {
	return Memo(f, format, name, func() (parsed T, err error) {
		content, err := f.Text(name)
		if err != nil {
			return parsed, err
		}
		parsed, err = parse(content)
		if err != nil {
			return parsed, fmt.Errorf("%s cannot be parsed just now: %w", name, err)
		}
		return parsed, nil
	})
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
	siblings, _ := f.List(path.Dir(name))
	return slices.Contains(siblings, path.Base(name)+"/")
}

// Text returns a file's text, unless it is in the middle of a merge.
func (f *Files) Text(name string) (string, error) {
	return Memo(f, "text", name, func() (string, error) {
		f.touch(name)
		data, err := f.tree.Read(name)
		if err != nil {
			return "", err
		}
		content := text.Decode(data)
		if line := front.ConflictLine(content); line > 0 {
			return "", fmt.Errorf("%s has a merge conflict at line %d", name, line)
		}
		return content, nil
	})
}

func (f *Files) touch(name string) { f.touched = append(f.touched, name) }
