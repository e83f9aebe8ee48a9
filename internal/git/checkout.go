// Package git answers questions about a checkout. What capture needs is read
// from files; the rest runs fixed, read-only git commands with a deadline.
package git

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"

	"kedge/internal/disk"
)

const maxFile = 32 << 20

// Checkout is a working folder, which may or may not be under git.
type Checkout struct {
	Root string
	// Common is the git folder that all worktrees share; empty without git.
	Common string
	own    string
}

// Find returns the checkout that holds dir, or dir itself when there is none.
func Find(dir string) Checkout {
	dir = Resolve(dir)
	for root := dir; ; root = filepath.Dir(root) {
		own := filepath.Join(root, ".git")
		if linked, ok := strings.CutPrefix(firstLine(own), "gitdir: "); ok {
			own = from(root, linked)
		}
		if disk.Exists(filepath.Join(own, "HEAD")) {
			return Checkout{Root: root, Common: from(own, firstLine(filepath.Join(own, "commondir"))), own: own}
		}
		if root == filepath.Dir(root) {
			return Checkout{Root: dir}
		}
	}
}

// Resolve makes a path absolute and follows its links, as far as it exists.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func firstLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _ := bufio.NewReader(io.LimitReader(f, 4096)).ReadString('\n')
	return strings.TrimSpace(line)
}

// Relative returns path from the root, with slashes, and whether it is inside.
func (c Checkout) Relative(path string) (string, bool) {
	path = from(c.Root, path)
	rel, err := filepath.Rel(c.Root, path)
	if err != nil || !filepath.IsLocal(rel) {
		rel, err = filepath.Rel(c.Root, Resolve(path))
	}
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Main is the root of the first worktree.
func (c Checkout) Main() string {
	if filepath.Base(c.Common) == ".git" {
		return filepath.Dir(c.Common)
	}
	if c.Common != "" && c.Common != c.own {
		return c.Common
	}
	return c.Root
}

// InnerWorktree returns the start, with a slash, of a path from a checkout's root that leads into a worktree
// inside it, or "". That may be gone, so it is known by the name of the folder that holds it.
func InnerWorktree(rel string) string {
	steps := strings.Split(rel, "/")
	for i, step := range steps[:len(steps)-1] {
		if step == ".worktrees" || step == "worktrees" && (i == 0 || strings.HasPrefix(steps[i-1], ".")) {
			return strings.Join(steps[:i+2], "/") + "/"
		}
	}
	return ""
}

// Shallow reports whether the clone lacks its older commits.
func (c Checkout) Shallow() bool {
	return c.Common != "" && disk.Exists(filepath.Join(c.Common, "shallow"))
}
