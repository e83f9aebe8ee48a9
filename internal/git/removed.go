package git

import (
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
)

// Lists reports whether git still counts a folder that is gone as being in one of the repository's worktrees.
func (c Checkout) Lists(dir string) bool {
	if c.Common == "" {
		return false
	}
	worktrees := filepath.Join(c.Common, "worktrees")
	return slices.ContainsFunc(disk.Names(worktrees), func(name string) bool {
		own := filepath.Join(worktrees, name)
		link := firstLine(filepath.Join(own, "gitdir"))
		below, err := filepath.Rel(filepath.Dir(from(own, link)), dir)
		return link != "" && err == nil && filepath.IsLocal(below)
	})
}

// Had reports whether a branch other than the trunk exists, or has been merged in the first worktree.
func (c Checkout) Had(branch string) bool {
	if c.Common == "" || !filepath.IsLocal(branch) {
		return false
	}
	trunk, _ := c.Trunk()
	if slices.Contains([]string{trunk, "main", "master", "develop", "HEAD"}, branch) {
		return false
	}
	if c.Tip(branch) != "" || c.ref("refs/remotes/origin/"+branch) != "" {
		return true
	}
	reflog, _ := disk.Read(filepath.Join(c.Common, "logs", "HEAD"), maxFile)
	return strings.Contains(string(reflog), "\tmerge "+branch+":")
}
