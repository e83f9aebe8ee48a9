package git

import (
	"context"
	"errors"
	"strings"

	"kedge/internal/text"
)

// BlamedLine is a line of a committed file, and the commit that wrote it.
type BlamedLine struct{ Text, Commit string }

// Blame returns the lines that a file has in a commit, as text.Decode splits
// them, or nothing if the commit has no such file. A line keeps its commit when
// its white space changes, when it moves, and when its file is renamed.
//
// It never blames the working tree, since git would run the repository's filters on it.
func (c Checkout) Blame(ctx context.Context, commit, name string) ([]BlamedLine, error) {
	if hashOrNothing(commit) == "" {
		return nil, errNoCommit
	}
	blame := func(moves string) (string, error) {
		return c.run(ctx, "blame", "--porcelain", "-w", moves, "--no-textconv", "--no-ignore-revs-file", commit, "--", name)
	}
	out, err := blame("-C")
	if err == nil {
		return decodeBlame(parseBlame(out)), nil
	}
	if errors.Is(err, ErrUnusable) {
		return nil, err
	}
	listed, err := c.list(ctx, "ls-tree", "-z", commit, "--", name)
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	// Following lines from other files reads those files, which a partial clone may lack.
	out, err = blame("-M")
	return decodeBlame(parseBlame(out)), err
}

// parseBlame reads the porcelain format. Each line of the file follows a tab, and
// the first header before it starts with its commit. Text keeps its line feed.
func parseBlame(out string) (lines []BlamedLine) {
	commit := ""
	for line := range strings.Lines(out) {
		if content, isContent := strings.CutPrefix(line, "\t"); isContent {
			lines = append(lines, BlamedLine{Text: content, Commit: hashOrNothing(commit)})
			commit = ""
		} else if commit == "" {
			commit, _, _ = strings.Cut(line, " ")
		}
	}
	return lines
}

// decodeBlame turns git's lines into a reader's. Git ends a line at every byte
// 0x0A, which in UTF-16 may be half of a letter, and never at a carriage return.
func decodeBlame(raw []BlamedLine) (lines []BlamedLine) {
	if len(raw) == 0 {
		return nil
	}
	var data []byte
	var ends []int
	for _, line := range raw {
		data = append(data, line.Text...)
		ends = append(ends, len(data))
	}
	texts := strings.Split(text.Decode(data), "\n")
	at := 0
	for i, start := range lineStarts(data) {
		for at < len(raw)-1 && ends[at] <= start {
			at++
		}
		if i < len(texts) {
			lines = append(lines, BlamedLine{Text: texts[i], Commit: raw[at].Commit})
		}
	}
	return lines
}

// lineStarts returns the offset at which each of a reader's lines starts.
func lineStarts(data []byte) []int {
	feed, carriage := "\n", "\r"
	switch string(data[:min(len(data), 2)]) {
	case "\xff\xfe":
		feed, carriage = "\n\x00", "\r\x00"
	case "\xfe\xff":
		feed, carriage = "\x00\n", "\x00\r"
	}
	content := string(data)
	width := len(feed)
	starts := []int{0}
	for next := width; next < len(content); next += width {
		unit := content[next-width : next]
		if unit == feed || unit == carriage && !strings.HasPrefix(content[next:], feed) {
			starts = append(starts, next)
		}
	}
	return starts
}
