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

const timeout = 10 * time.Second

// FilesOnly forbids running git, so that only what can be read from files is
// answered. kedge-capture sets it, since it runs on every tool call.
var FilesOnly bool

// ErrUnusable means that git answers no question about a checkout.
var ErrUnusable = errors.New("git cannot be asked")

// Usable says why git answers no question about a checkout that is under git.
func (c Checkout) Usable(ctx context.Context) error {
	if c.Common == "" {
		return nil
	}
	_, err := c.run(ctx, "rev-parse", "--git-dir")
	if errors.Is(err, ErrUnusable) {
		return err
	}
	return nil
}

func (c Checkout) run(ctx context.Context, args ...string) (string, error) {
	return c.feed(ctx, "", args...)
}

// command never lets a repository's settings start a program or fetch an object.
// Callers pass data only as checked hashes, as input or after "--".
func (c Checkout) command(ctx context.Context, args ...string) *exec.Cmd {
	fixed := []string{"-C", c.Root, "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "protocol.allow=never"}
	cmd := exec.CommandContext(ctx, "git", append(fixed, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG_")
	})
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	cmd.WaitDelay = 100 * time.Millisecond
	return cmd
}

// feed runs git with some input.
func (c Checkout) feed(ctx context.Context, input string, args ...string) (string, error) {
	if c.Common == "" || FilesOnly {
		return "", fmt.Errorf("%s is not a git checkout", c.Root)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := c.command(ctx, args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	if err != nil {
		return "", c.explain(args[0], err)
	}
	return string(out), nil
}

// explain tells a git that is missing or refuses from one that has no answer. It
// goes by the names of settings, which git does not translate.
func (c Checkout) explain(command string, err error) error {
	said := ""
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		said = string(exit.Stderr)
	}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w: it is not on the PATH", ErrUnusable)
	case strings.Contains(said, "safe.directory"):
		return fmt.Errorf("%w: it refuses a checkout of another owner; if you trust this one, add it to safe.directory in git's settings", ErrUnusable)
	case strings.Contains(strings.ToLower(said), "refstorage"):
		return fmt.Errorf("%w: it is too old for a repository in the reftable format; upgrade it", ErrUnusable)
	}
	return fmt.Errorf("git %s: %w", command, err)
}

// list is run for a command whose output is NUL-separated.
func (c Checkout) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// fields is list for a question to which a failure is as good as no answer.
func (c Checkout) fields(ctx context.Context, args ...string) []string {
	fields, _ := c.list(ctx, args...)
	return fields
}

// line is fields for an answer of one line.
func (c Checkout) line(ctx context.Context, args ...string) string {
	out, _ := c.run(ctx, args...)
	return strings.TrimSpace(out)
}
