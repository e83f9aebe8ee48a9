// Package nested finds the repositories below a folder that is not one itself, for a
// session that starts there. For any other checkout it finds none, and reads nothing.
package nested

import (
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/shell"
	"kedge/internal/text"
)

const (
	// maxText is how much of a command or a prompt is searched for paths.
	maxText     = 16 << 10
	punctuation = "\"'` \t\r\n=<>|&;:,(){}[]@$?!"
)

// Holding returns the root of the repository below a folder that a path is in, or "".
// A relative path starts from that folder.
func Holding(above git.Checkout, path string) string {
	if above.Common != "" {
		return ""
	}
	rel, inside := above.Relative(path)
	top, _, _ := strings.Cut(rel, "/")
	if !inside || rel == "." || !disk.Exists(filepath.Join(above.Root, top)) {
		return ""
	}
	checkout := git.Find(filepath.Join(above.Root, rel))
	if checkout.Common == "" {
		return ""
	}
	return checkout.Root
}

// Named returns the repositories that some paths are in, each once. Relative ones start from dir.
func Named(above git.Checkout, dir string, paths []string) (roots []string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if root := Holding(above, path); root != "" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// Words lists what may be paths in a command or in prose.
func Words(s string) []string {
	s = text.Head(s, maxText)
	words := slices.Concat(shell.Steps(s)...)
	for _, word := range strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(punctuation, r) }) {
		words = append(words, word, strings.TrimRight(word, "."))
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// Configured lists the folders directly below one that have kedge's settings.
func Configured(above git.Checkout) (roots []string) {
	if above.Common != "" {
		return nil
	}
	for _, name := range disk.Names(above.Root) {
		if root := filepath.Join(above.Root, name); disk.Exists(filepath.Join(root, ".kedge", "config.yaml")) {
			roots = append(roots, root)
		}
	}
	return roots
}

// Rebase spells a path from a repository's root, and says whether it is in that repository.
func Rebase(above, repository git.Checkout, path string) (string, bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(above.Root, path)
	}
	return repository.Relative(path)
}
