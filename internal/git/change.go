package git

import (
	"bytes"
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"kedge/internal/disk"
)

// A larger file is not searched for the words that changed in it.
const maxSearched = 16 << 20

// Change is the commit that changed something. It is zero if git cannot tell.
type Change struct {
	Commit, Author, Subject string
	Time                    time.Time
	// Uncommitted is true if the change is only in the working tree.
	Uncommitted bool
}

// ChangeOf finds what last added some words to a file, or took them from it.
// For a file that is gone, it finds what removed it.
func (c Checkout) ChangeOf(ctx context.Context, name, words string) Change {
	_, head := c.Head()
	committed, err := c.Object(ctx, head, name)
	if err != nil || !filepath.IsLocal(name) {
		return Change{}
	}
	path := filepath.Join(c.Root, name)
	if !disk.Exists(path) {
		if committed != nil {
			return Change{Uncommitted: true}
		}
		return c.latest(ctx, name)
	}
	present, err := disk.Read(path, maxSearched)
	if err != nil || words == "" {
		return Change{}
	}
	if committed == nil || bytes.Count(committed.Data, []byte(words)) != bytes.Count(present, []byte(words)) {
		return Change{Uncommitted: true}
	}
	return c.latest(ctx, name, "-S"+words)
}

func (c Checkout) latest(ctx context.Context, name string, filters ...string) Change {
	args := append([]string{"log", "-1", "--no-textconv", "--no-ext-diff", "--format=%H%n%ct%n%an%n%s"}, filters...)
	fields := strings.Split(c.line(ctx, append(args, "HEAD", "--", ":(literal)"+name)...)+"\n\n\n", "\n")
	seconds, err := strconv.ParseInt(fields[1], 10, 64)
	if err != nil {
		return Change{}
	}
	return Change{Commit: fields[0], Time: time.Unix(seconds, 0), Author: fields[2], Subject: fields[3]}
}
