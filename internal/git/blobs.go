package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// Tree returns the hash of each file in a commit, by its path.
func (c Checkout) Tree(ctx context.Context, commit string) (map[string]string, error) {
	if hashOrNothing(commit) == "" {
		return nil, errNoCommit
	}
	entries, err := c.list(ctx, "ls-tree", "-r", "-z", commit)
	hashes := make(map[string]string, len(entries))
	for _, entry := range entries {
		facts, name, _ := strings.Cut(entry, "\t")
		if _, hash, isFile := strings.Cut(facts, " blob "); isFile {
			hashes[name] = hash
		}
	}
	return hashes, err
}

// Blobs reads many files of commits through one run of git, which starts when it
// is first needed. It is for one goroutine.
type Blobs struct {
	ctx      context.Context
	checkout Checkout
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

// Blobs returns a reader that the caller closes.
func (c Checkout) Blobs(ctx context.Context) *Blobs { return &Blobs{ctx: ctx, checkout: c} }

func (b *Blobs) start() error {
	cmd := b.checkout.command(b.ctx, "cat-file", "--batch")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd = cmd
	b.requests = requests
	b.answers = bufio.NewReaderSize(answers, 64<<10)
	return nil
}

// Read returns the file with a hash, if this clone has it and it is of at most limit bytes.
func (b *Blobs) Read(hash string, limit int) ([]byte, error) {
	if b.cmd == nil {
		if err := b.start(); err != nil {
			return nil, err
		}
	}
	var size int
	_, _ = io.WriteString(b.requests, hashOrNothing(hash)+"\n")
	header, _ := b.answers.ReadString('\n')
	if _, err := fmt.Sscanf(header, hash+" blob %d", &size); err != nil || size > limit {
		// What git goes on to say is not wanted, so the next file gets a new run.
		b.Close()
		return nil, errors.New("it is too large, or this clone has not fetched it")
	}
	data := make([]byte, size+1)
	_, err := io.ReadFull(b.answers, data)
	return data[:size], err
}

// Close ends git. A later Read starts it again.
func (b *Blobs) Close() {
	if b.cmd != nil {
		_ = b.cmd.Process.Kill()
		_ = b.cmd.Wait()
		b.cmd = nil
	}
}
