package git

import (
	"context"
	"path/filepath"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/text"
)

// reftable is true if the refs are in a binary format, for which git must be asked.
func (c Checkout) reftable() bool {
	return c.Common != "" && disk.Exists(filepath.Join(c.Common, "reftable"))
}

// Head returns the branch and commit that are checked out. Either may be empty.
func (c Checkout) Head() (branch, commit string) {
	if c.own == "" {
		return "", ""
	}
	branch, onBranch := strings.CutPrefix(c.symbolic(c.own, "HEAD"), "refs/heads/")
	switch {
	case onBranch:
		return branch, c.Tip(branch)
	case c.reftable():
		return "", c.ref("HEAD")
	}
	return "", hashOrNothing(firstLine(filepath.Join(c.own, "HEAD")))
}

// symbolic returns the ref that another one, kept in dir, points to.
func (c Checkout) symbolic(dir, name string) string {
	if c.reftable() {
		return c.line(context.Background(), "symbolic-ref", "--quiet", name)
	}
	return strings.TrimPrefix(firstLine(filepath.Join(dir, name)), "ref: ")
}

// Tip is the commit of a local branch, or empty when there is no such branch.
func (c Checkout) Tip(branch string) string { return c.ref("refs/heads/" + branch) }

func (c Checkout) ref(name string) string {
	if c.Common == "" || strings.Contains(name, "..") {
		return ""
	}
	if c.reftable() {
		return hashOrNothing(c.line(context.Background(), "show-ref", "--verify", "--hash", "--", name))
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
	declared := strings.TrimPrefix(c.symbolic(c.Common, origin+"HEAD"), origin)
	for _, branch := range []string{declared, "main", "master", "trunk"} {
		if branch == "" {
			continue
		}
		for _, name := range []string{"refs/heads/", origin} {
			if commit := c.ref(name + branch); commit != "" {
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

// Birth is the first line of the first worktree's reflog. It names this
// repository wherever its folder moves.
func (c Checkout) Birth() string {
	if c.Common == "" {
		return ""
	}
	if !c.reftable() {
		return firstLine(filepath.Join(c.Common, "logs", "HEAD"))
	}
	// The line is spelt as in the file, so that a repository keeps it when it changes format.
	main := Checkout{Root: c.Common, Common: c.Common}
	reflog := main.line(context.Background(), "log", "--walk-reflogs", "--date=raw", "--format=%H %gn <%ge> %gd%x09%gs", "HEAD")
	entry, message, found := strings.Cut(reflog[strings.LastIndexByte(reflog, '\n')+1:], "}\t")
	if !found {
		return ""
	}
	// Git does not show the commit before an entry. There is none before these two.
	before := "-"
	if text.HasAnyPrefix(message, "clone:", "commit (initial):") {
		before = strings.Repeat("0", strings.IndexByte(entry, ' '))
	}
	return strings.TrimSpace(before + " " + strings.Replace(entry, "HEAD@{", "", 1) + "\t" + message)
}
