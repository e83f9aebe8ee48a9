//go:build !windows

package proc

import (
	"os/exec"
	"syscall"
)

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func grouped() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// EndGroup kills whatever is left of a command made by Group.
func EndGroup(cmd *exec.Cmd) error {
	if cmd.Process == nil {
		return nil
	}
	return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
}
