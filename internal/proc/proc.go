// Package proc starts child processes that neither hold up their parent nor
// outlive their deadline.
package proc

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// Sibling is the path of another kedge binary, which lives beside this one.
func Sibling(name string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(filepath.Dir(self), name), nil
}

// Detach starts a program in a session of its own, with no standard streams,
// and does not wait for it.
func Detach(path, dir string, env []string, args ...string) error {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, env, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// Group is exec.CommandContext for a program whose own children end with it.
func Group(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.SysProcAttr = grouped()
	cmd.Cancel = func() error { return EndGroup(cmd) }
	cmd.WaitDelay = time.Second
	return cmd
}

// GuardVariable is set for a client that kedge itself starts. Should that client
// fire hooks all the same, they do nothing.
const GuardVariable = "KEDGE_GUARD"
