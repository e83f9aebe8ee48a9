// Package git answers questions about a checkout. What capture needs is read
// from files; the rest runs fixed, read-only git commands with a deadline.
package git

import (
	"bufio"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/text"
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

// Head returns the branch and commit that are checked out. Either may be empty.
func (c Checkout) Head() (branch, commit string) {
	if c.own == "" {
		return "", ""
	}
	head := firstLine(filepath.Join(c.own, "HEAD"))
	if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok {
		if branch == ".invalid" { // The reftable format keeps no readable HEAD.
			return "", ""
		}
		return branch, c.Tip(branch)
	}
	return "", hashOrNothing(head)
}

// Tip is the commit of a local branch, or empty when there is no such branch.
func (c Checkout) Tip(branch string) string { return c.ref("refs/heads/" + branch) }

func (c Checkout) ref(name string) string {
	if c.Common == "" || strings.Contains(name, "..") {
		return ""
	}
	if commit := firstLine(filepath.Join(c.Common, name)); commit != "" {
		return hashOrNothing(commit)
	}
	packed, _ := disk.Read(filepath.Join(c.Common, "packed-refs"), maxFile)
	before, _, found := strings.Cut(string(packed), " "+name+"\n")
	if !found {
		return ""
	}
	return hashOrNothing(before[strings.LastIndexByte(before, '\n')+1:])
}

// Trunk returns the name and commit of the branch that work is merged into.
func (c Checkout) Trunk() (branch, commit string) {
	const origin = "refs/remotes/origin/"
	declared := strings.TrimPrefix(firstLine(filepath.Join(c.Common, origin, "HEAD")), "ref: "+origin)
	for _, branch := range []string{declared, "main", "master", "trunk"} {
		for _, name := range []string{"refs/heads/", origin} {
			if commit := c.ref(name + branch); branch != "" && commit != "" {
				return branch, commit
			}
		}
	}
	return "", ""
}

func hashOrNothing(s string) string {
	if len(s) < 7 || len(s) > 64 || strings.Trim(s, "0123456789abcdef") != "" {
		return ""
	}
	return s
}

// Birth is the first line of the reflog. It names this repository wherever its
// folder moves, and can be read without running git.
func (c Checkout) Birth() string {
	if c.Common == "" {
		return ""
	}
	return firstLine(filepath.Join(c.Common, "logs", "HEAD"))
}

// Remote is the address of origin, or else of the first remote, in one spelling
// and without credentials. A remote on this machine is an absolute path.
func (c Checkout) Remote() string {
	if c.Common == "" {
		return ""
	}
	config, _ := disk.Read(filepath.Join(c.Common, "config"), maxFile)
	section, address := "", ""
	for line := range strings.Lines(text.Decode(config)) {
		line = strings.TrimSpace(line)
		key, value, _ := strings.Cut(line, "=")
		if strings.HasPrefix(line, "[") {
			section = strings.ToLower(line)
		} else if strings.HasPrefix(section, "[remote ") && strings.EqualFold(strings.TrimSpace(key), "url") &&
			(address == "" || section == `[remote "origin"]`) {
			address = strings.Trim(value, " \t\"")
		}
	}
	if address == "" {
		return ""
	}
	return c.normalRemote(address)
}

func (c Checkout) normalRemote(address string) string {
	host, path := "", address
	if u, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		host, path = u.Hostname(), u.Path
	} else if before, after, ok := strings.Cut(address, ":"); ok && len(before) > 1 && !strings.Contains(before, "/") {
		host, path = before[strings.LastIndexByte(before, '@')+1:], after
	}
	if host == "" {
		return strings.TrimSuffix(Resolve(from(c.Main(), path)), string(filepath.Separator)+".git")
	}
	return strings.ToLower(host + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
}
