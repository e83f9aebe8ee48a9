package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const maxHistory = "--max-count=50"

// Commit resolves a revision that a person typed.
func (c Checkout) Commit(ctx context.Context, revision string) (string, error) {
	out, err := c.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if errors.Is(err, ErrUnusable) {
		return "", err
	}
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
	return c.line(ctx, "merge-base", commit, "HEAD")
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

// Ignores reports whether git ignores a path, which need not exist.
func (c Checkout) Ignores(ctx context.Context, path string) bool {
	_, err := c.run(ctx, "check-ignore", "--quiet", "--", "./"+path)
	return err == nil
}

// Moves are the old and new paths of renamed files.
type Moves [][2]string

// Moves lists the renames in a commit, or for "" those that are staged.
func (c Checkout) Moves(ctx context.Context, commit string) (moves Moves) {
	args := []string{"diff", "--cached", "--no-ext-diff", "--no-textconv"}
	if hashOrNothing(commit) != "" {
		args = []string{"diff-tree", "-r", "--no-commit-id", commit}
	}
	for move := range slices.Chunk(c.fields(ctx, append(args, "-M", "-z", "--name-status", "--diff-filter=R")...), 3) {
		if len(move) == 3 {
			moves = append(moves, [2]string{move[1], move[2]})
		}
	}
	return moves
}

// Of returns where a file or a folder was moved, or "".
func (m Moves) Of(path string) string {
	for _, move := range m {
		if move[0] == path {
			return move[1]
		}
		// A folder has moved when a file in it kept its place below it.
		below, inside := strings.CutPrefix(move[0], path+"/")
		if folder, kept := strings.CutSuffix(move[1], "/"+below); inside && kept {
			return folder
		}
	}
	return ""
}

// LastChange is the latest commit that changed a path, or empty.
func (c Checkout) LastChange(ctx context.Context, path string) string {
	return c.line(ctx, "log", "-1", "--format=%H", "HEAD", "--", ":(literal)"+path)
}

// Before is the last commit of HEAD's own line that was made before a time, or empty.
func (c Checkout) Before(ctx context.Context, when time.Time) string {
	return c.line(ctx, "rev-list", "-1", "--first-parent", "--before="+when.Format(time.RFC3339), "HEAD")
}

// largeIndex is the size of git's index at about 5,000 files.
const largeIndex = 512 << 10

// Changed lists the tracked files that differ from where this branch left the
// trunk. In a large checkout it leaves out what is not committed.
func (c Checkout) Changed(ctx context.Context) []string {
	_, head := c.Head()
	base := head
	if _, trunk := c.Trunk(); trunk != "" && trunk != base {
		base = c.MergeBase(ctx, trunk)
	}
	if base == "" {
		return nil
	}
	// Comparing the files on disk takes time in proportion to the checkout, and comparing two commits does not.
	if index, err := os.Stat(filepath.Join(c.own, "index")); err == nil && index.Size() > largeIndex {
		if base == head {
			return nil
		}
		return c.fields(ctx, "diff-tree", "-r", "--name-only", "-z", base, head, "--", ":(exclude).kedge")
	}
	return c.fields(ctx, "diff-index", "--name-only", "-z", "--ignore-submodules", base, "--", ":(exclude).kedge")
}

// Message is a commit's.
type Message struct {
	Commit, Text string
	Written      time.Time
}

// Messages returns the messages of the commits that were written between two times.
func (c Checkout) Messages(ctx context.Context, since, until time.Time) (messages []Message) {
	// Git selects by the time of committing, which a rebase moves on.
	const rebasedWithin = 14 * 24 * time.Hour
	commits := c.fields(ctx, "log", "--max-count=500", "-z", "--no-merges", "--format=%H %aI %B",
		"--since="+since.Format(time.RFC3339), "--until="+until.Add(rebasedWithin).Format(time.RFC3339))
	for _, commit := range commits {
		hash, rest, _ := strings.Cut(commit, " ")
		date, message, _ := strings.Cut(rest, " ")
		written, err := time.Parse(time.RFC3339, date)
		if err == nil && !written.Before(since.Truncate(time.Second)) && !written.After(until) {
			messages = append(messages, Message{hash, message, written})
		}
	}
	return messages
}

// ChangedBy lists the files that a commit adds, changes or removes.
func (c Checkout) ChangedBy(ctx context.Context, commit string) ([]string, error) {
	return c.list(ctx, "diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", commit)
}

// Subjects returns the first lines of the latest commits that the branch has and the trunk has not.
func (c Checkout) Subjects(ctx context.Context) []string {
	_, head := c.Head()
	_, trunk := c.Trunk()
	if trunk == "" || trunk == head {
		return nil
	}
	return c.fields(ctx, "log", "--max-count=8", "-z", "--no-merges", "--format=%s", trunk+"..HEAD", "--")
}

// Author is the name that git would put on a commit.
func (c Checkout) Author(ctx context.Context) string {
	if name := os.Getenv("GIT_AUTHOR_NAME"); name != "" {
		return name
	}
	return c.line(ctx, "config", "user.name")
}
