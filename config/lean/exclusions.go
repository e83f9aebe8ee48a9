package lean

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/internal/git"
)

// Excludes reports whether kedge is to leave a project or a folder of one alone, in any of its worktrees.
func (c Capture) Excludes(root string) bool {
	if len(c.ExcludeProjects) == 0 {
		return false
	}
	excluded := c.excludedFrom(git.Find(root))
	return excluded(root) || excluded(git.Resolve(root))
}

// InExcludedFolder returns a test for the paths that work in a checkout may come upon, absolute or from its
// root. It is false for all if the checkout itself is excluded, since then only a person works with kedge there.
func (c Capture) InExcludedFolder(root string) func(path string) bool {
	if len(c.ExcludeProjects) == 0 || c.Excludes(root) {
		return func(string) bool { return false }
	}
	excluded := c.excludedFrom(git.Find(root))
	return func(path string) bool {
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		return excluded(path)
	}
}

// excludedFrom returns a test of absolute paths, which does not look at the disk.
func (c Capture) excludedFrom(checkout git.Checkout) func(path string) bool {
	var patterns []string
	for _, pattern := range c.ExcludeProjects {
		if rest, ok := strings.CutPrefix(pattern, "~"); ok {
			home, _ := os.UserHomeDir()
			pattern = home + rest
		}
		if filepath.IsAbs(pattern) {
			pattern = git.Resolve(pattern)
		}
		patterns = append(patterns, filepath.ToSlash(pattern))
	}
	main := checkout.Main()
	return func(path string) bool {
		inMain := path
		if rel, err := filepath.Rel(checkout.Root, path); err == nil && filepath.IsLocal(rel) {
			rel = filepath.ToSlash(rel)
			inMain = filepath.Join(main, strings.TrimPrefix(rel, git.InnerWorktree(rel)))
		}
		return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, path) || matches(pattern, inMain) })
	}
}

// ExcludesPath reports whether tool calls on a file are kept out of anchors.
func (c Capture) ExcludesPath(path string) bool {
	for _, pattern := range c.ExcludePaths {
		if matches(pattern, path) {
			return true
		}
	}
	return false
}

// matches is true when pattern names path or a folder above it, at any depth.
func matches(pattern, path string) bool {
	pattern = "**/" + strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	path = strings.TrimPrefix(filepath.ToSlash(path), "/")
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}
