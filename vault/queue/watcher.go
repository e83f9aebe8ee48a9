package queue

import (
	"os"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/proc"
	"kedge/internal/text"
	"kedge/vault"
)

// inherited has the prefixes of the variables that a watcher always gets.
var inherited = []string{
	"HOME=", "USER=", "LOGNAME=", "PATH=", "SHELL=", "LANG=", "LC_", "TZ=", "TMPDIR=", "XDG_", "KEDGE_WATCHER_",
	"HTTP_PROXY=", "HTTPS_PROXY=", "NO_PROXY=", "SSL_CERT_", "NODE_EXTRA_CA_CERTS=",
	"USERPROFILE=", "APPDATA=", "LOCALAPPDATA=", "SYSTEMROOT=", "COMSPEC=", "PATHEXT=", "TEMP=", "TMP=",
}

// StartWatcher starts a watcher unless one runs. The watcher serves every
// project, so it must not inherit one session's keys or provider. It gets only
// the system's usual variables, and those that are named in upper case.
func StartWatcher(home vault.Home, variables []string) error {
	if disk.Locked(WatcherLock(home)) {
		return nil
	}
	kedge, err := proc.Sibling("kedge")
	if err != nil {
		return err
	}
	var env []string
	for _, variable := range os.Environ() {
		upper := strings.ToUpper(variable)
		name, _, _ := strings.Cut(upper, "=")
		if text.HasAnyPrefix(upper, inherited...) || slices.Contains(variables, name) {
			env = append(env, variable)
		}
	}
	env = append(env, "KEDGE_HOME="+string(home))
	return proc.Detach(kedge, string(home), env, "watch", "--background")
}
