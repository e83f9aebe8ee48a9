package cli

import (
	"os"
	"os/exec"
	"path/filepath"

	"kedge/hooks"
)

// binariesDir is the folder that kedge was started from. A package manager's link
// is preferred to what it leads to, which moves with every upgrade.
func binariesDir() (string, error) {
	if dir, ok := startedFrom(); ok {
		return dir, nil
	}
	self, err := os.Executable()
	return filepath.Dir(self), err
}

// startedFrom returns the folder of the command as it was typed, if the hooks are there too.
func startedFrom() (dir string, ok bool) {
	started, err := exec.LookPath(os.Args[0])
	if err != nil {
		return "", false
	}
	dir, err = filepath.Abs(filepath.Dir(started))
	if err != nil {
		return "", false
	}
	_, err = exec.LookPath(filepath.Join(dir, hooks.CaptureBinary))
	return dir, err == nil
}
