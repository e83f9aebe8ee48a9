package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	deadline   = 10 * time.Second
	maxHistory = "--max-count=50"
)

var errNoCommit = errors.New("no such commit")

// run never lets a repository's settings start a program or fetch an object.
// Callers pass data only as checked hashes or after "--".
func (c Checkout) run(ctx context.Context, args ...string) (string, error) {
	if c.Common == "" {
		return "", fmt.Errorf("%s is not a git checkout", c.Root)
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	fixed := []string{"-C", c.Root, "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "protocol.allow=never"}
	cmd := exec.CommandContext(ctx, "git", append(fixed, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG_")
	})
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	cmd.WaitDelay = 100 * time.Millisecond
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}

// fields is run for a command whose output is NUL-separated. A failure is no output.
func (c Checkout) fields(ctx context.Context, args ...string) []string {
	out, _ := c.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Commit resolves a revision that a person typed.
func (c Checkout) Commit(ctx context.Context, revision string) (string, error) {
	out, err := c.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git knows no revision %q here: fetch it, or check its spelling", revision)
	}
	return strings.TrimSpace(out), nil
}

// MergeBase is where commit's history meets HEAD's, or empty when that is unknown.
func (c Checkout) MergeBase(ctx context.Context, commit string) string {
	if hashOrNothing(commit) == "" {
		return ""
	}
	out, _ := c.run(ctx, "merge-base", commit, "HEAD")
	return strings.TrimSpace(out)
}

// Recent lists the latest thousand commits of HEAD's history.
func (c Checkout) Recent(ctx context.Context) []string {
	out, _ := c.run(ctx, "rev-list", "--max-count=1000", "HEAD")
	return strings.Fields(out)
}

// Touching lists the latest commits after base that changed one of the globs.
func (c Checkout) Touching(ctx context.Context, base string, globs ...string) []string {
	revisions := []string{"HEAD"}
	if hashOrNothing(base) != "" {
		revisions = append(revisions, "^"+base)
	}
	return c.commits(ctx, revisions, globs)
}

// Elsewhere lists the latest commits that changed one of the globs and that
// only other local branches have.
func (c Checkout) Elsewhere(ctx context.Context, globs ...string) []string {
	return c.commits(ctx, []string{"--branches", "^HEAD"}, globs)
}

func (c Checkout) commits(ctx context.Context, revisions, globs []string) []string {
	args := append(append([]string{"log", maxHistory, "-z", "--format=%H"}, revisions...), "--")
	for _, glob := range globs {
		args = append(args, ":(glob)"+glob)
	}
	return c.fields(ctx, args...)
}

// Squashed reports whether HEAD has most files just as the work from base to tip left them.
func (c Checkout) Squashed(ctx context.Context, base, tip string) bool {
	if hashOrNothing(base) == "" || hashOrNothing(tip) == "" {
		return false
	}
	differing := func(from string) []string { return c.fields(ctx, "diff-tree", "-r", "-z", "--name-only", from, tip) }
	changed, still := differing(base), differing("HEAD")
	count := len(changed)
	return 2*len(slices.DeleteFunc(changed, func(file string) bool { return slices.Contains(still, file) })) > count
}

// IgnoredFolders lists the outermost folders that git ignores, each ending in a slash.
func (c Checkout) IgnoredFolders(ctx context.Context) []string {
	return slices.DeleteFunc(c.fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
		func(path string) bool { return !strings.HasSuffix(path, "/") })
}

// Ignores reports whether git ignores a path, which need not exist.
func (c Checkout) Ignores(ctx context.Context, path string) bool {
	_, err := c.run(ctx, "check-ignore", "--quiet", "--", "./"+path)
	return err == nil
}

// Files lists every path in a commit.
func (c Checkout) Files(ctx context.Context, commit string) ([]string, error) {
	if hashOrNothing(commit) == "" {
		return nil, errNoCommit
	}
	out, err := c.run(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// File returns a file as it is in a commit.
func (c Checkout) File(ctx context.Context, commit, path string) ([]byte, error) {
	if hashOrNothing(commit) == "" {
		return nil, errNoCommit
	}
	out, err := c.run(ctx, "cat-file", "blob", commit+":"+path)
	return []byte(out), err
}

// MovedTo returns where a file that is gone was moved, staged or in the last
// commit that touched it. It is empty when the file was simply deleted.
func (c Checkout) MovedTo(ctx context.Context, path string) string {
	const renames = "--diff-filter=R"
	moves := c.fields(ctx, "diff", "--cached", "--no-ext-diff", "--no-textconv", "-M", "-z", "--name-status", renames)
	if last := c.fields(ctx, "log", "-1", "-z", "--format=%H", "HEAD", "--", ":(literal)"+path); len(last) == 1 {
		moves = append(moves, c.fields(ctx, "diff-tree", "-r", "--no-commit-id", "-M", "-z", "--name-status", renames, last[0])...)
	}
	for move := range slices.Chunk(moves, 3) {
		if len(move) == 3 && move[1] == path {
			return move[2]
		}
		// A folder has moved when a file in it kept its place below it.
		if below, inside := strings.CutPrefix(move[min(1, len(move)-1)], path+"/"); inside && len(move) == 3 {
			if folder, kept := strings.CutSuffix(move[2], "/"+below); kept {
				return folder
			}
		}
	}
	return ""
}

// Changed lists the tracked files that differ from where this branch left the trunk.
func (c Checkout) Changed(ctx context.Context) []string {
	_, base := c.Head()
	if _, trunk := c.Trunk(); trunk != "" && trunk != base {
		base = c.MergeBase(ctx, trunk)
	}
	if base == "" {
		return nil
	}
	return c.fields(ctx, "diff-index", "--name-only", "-z", "--ignore-submodules", base, "--", ":(exclude).kedge")
}

// Messages returns the messages of the commits made between two times.
func (c Checkout) Messages(ctx context.Context, since, until time.Time) []string {
	return c.fields(ctx, "log", maxHistory, "-z", "--no-merges", "--format=%B",
		"--since="+since.Format(time.RFC3339), "--until="+until.Format(time.RFC3339))
}

// Author is the name that git would put on a commit.
func (c Checkout) Author(ctx context.Context) string {
	if name := os.Getenv("GIT_AUTHOR_NAME"); name != "" {
		return name
	}
	out, _ := c.run(ctx, "config", "user.name")
	return strings.TrimSpace(out)
}
