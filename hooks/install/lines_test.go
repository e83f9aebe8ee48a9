//go:build unix

package install

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"kedge/hooks"
	"kedge/hooks/internal/hosts"
	"kedge/internal/shell"
)

func TestALineWhoseBinaryHasGoneIsSilent(t *testing.T) {
	setUp(t)
	var all []event
	for _, h := range hosts.All {
		all = append(all, eventsOf(h)...)
	}
	for _, e := range all {
		line := e.command("/gone/it's here", "linux")
		for _, sh := range []string{"sh", "bash"} {
			if out, err := exec.Command(sh, "-c", line).CombinedOutput(); err != nil || len(out) > 0 {
				t.Errorf("%s -c %q: %v, %q", sh, line, err, out)
			}
		}
		if got := binaryOf(map[string]any{"command": line}); got != "/gone/it's here/"+e.binary {
			t.Errorf("%q is read as %q", line, got)
		}
	}
}

func TestOldLinesAreBroughtUpToDateInEveryScope(t *testing.T) {
	b, user, _ := setUp(t)
	local := user
	local.Project = b.Dir
	for _, options := range []Options{user, local} {
		_, err := Install(options)
		b.Must(err)
	}
	for _, project := range []string{"", b.Dir} {
		path := settingsPath(hosts.Default(), project)
		capture := b.Bin + "/" + hooks.CaptureBinary
		current, _ := json.Marshal(event{}.lineFor(capture))
		old, _ := json.Marshal(shell.Quote(capture))
		b.Write(path, strings.ReplaceAll(b.Read(path), string(current), string(old)))
	}
	if r := Inspect(b.Dir, user.Version); len(r.Mendable) != 2 {
		t.Fatalf("want both files named: %+v", r)
	}
	_, err := Install(user)
	b.Must(err)
	if r := Inspect(b.Dir, user.Version); len(r.Mendable)+len(r.Faults) > 0 {
		t.Errorf("after installing: %+v", r)
	}
}
