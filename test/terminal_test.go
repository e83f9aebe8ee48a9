//go:build unix

package test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"kedge/hooks"
	"kedge/vault"
)

// terminal is a kedge command on a pseudo-terminal.
type terminal struct {
	*os.File
	wait    func() error
	mutex   sync.Mutex
	printed strings.Builder
}

func (b box) inTerminal(args ...string) *terminal {
	b.Setenv("TERM", "xterm-256color")
	cmd := b.command("", "kedge", args...)
	cmd.Stdin = nil
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 30, Cols: 100})
	b.Must(err)
	t, drained := &terminal{File: file}, make(chan struct{})
	go func() {
		defer close(drained)
		for chunk := make([]byte, 4096); ; {
			n, err := file.Read(chunk)
			t.mutex.Lock()
			t.printed.Write(chunk[:n])
			t.mutex.Unlock()
			if err != nil {
				return
			}
		}
	}()
	t.wait = func() error { defer func() { <-drained }(); return cmd.Wait() }
	b.Cleanup(func() { _, _ = cmd.Process.Kill(), file.Close() })
	return t
}

func (t *terminal) screen() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.printed.String()
}

func TestTenItemsTakeAboutTenKeys(t *testing.T) {
	b := newBox(t)
	b.Write("values.yaml", "replicas: 1\n")
	kept := b.add(fields{"claim": "Broken.", "premises": keyPremise("One.", "values.yaml", "replicas", "1")}, fields{"claim": "Old."})
	b.add(fields{"claim": "New.", "links": []fields{{"rel": "contradicts", "to": kept[1]}}})
	b.Write("values.yaml", "replicas: 3\n")
	var lines string
	for n := range 8 {
		lines += fmt.Sprintf(`{"kind":"gotcha","claim":"Draft %d."}`+"\n", n)
	}
	b.succeed(b.command(lines, "kedge", "add"))
	b.Script("editor", `sed -i.old 's/^# Draft/# Edited/' "$1" && rm "$1.old"`)
	b.Setenv("EDITOR", "editor")
	screen := b.inTerminal("review")
	b.eventually("the first item", func() bool { return strings.Contains(screen.screen(), "contested") })
	_, _ = io.WriteString(screen, "wrkkksmdsudue")
	b.eventually("the edit", func() bool { return strings.Contains(screen.screen(), "edited and kept") })
	_, _ = io.WriteString(screen, "kq")
	b.Must(screen.wait())
	b.Has(screen.screen(), "Reviewed 10 conclusions; 0 still waiting.")
	tally := map[string]int{}
	for _, c := range b.list("--all") {
		tally[fmt.Sprint(c.Status, " ", c.Scope, " ", c.Verdict == vault.Broken || c.Contested)]++
	}
	if got := fmt.Sprint(tally); got != "map[dropped project false:1 kept project false:7 kept shared false:1 kept user false:1 superseded project false:1]" {
		t.Error(got)
	}
	b.Has(b.kedge("list"), "Edited")
}

func TestInteractiveInstallAsksAndBackfills(t *testing.T) {
	b := newBox(t)
	b.Session().User("A past session")
	screen := b.inTerminal("install")
	_, _ = io.WriteString(screen, "nonsense\noffline\nn\ny\ny\ny\n")
	b.Must(screen.wait())
	b.Has(screen.screen(), "recommended", "Installed", "importing", "1 new anchor")
	b.Has(b.Read(hooks.SettingsFiles("")[0]), `"showThinkingSummaries": true`, "Bash(kedge search:*)")
	b.Has(b.kedge("config"), "recall.unreviewed: false")
}

func TestInstallFromAnotherFolderOffersEveryProjectAndMindsAKey(t *testing.T) {
	b := newBox(t)
	b.Session().User("A past session")
	b.Script("claude", `[ "$1" = auth ] && echo '{"loggedIn": false}' || echo 2.1.328`)
	b.Setenv("ANTHROPIC_API_KEY", "made-up")
	screen := b.otherProject().inTerminal("install")
	_, _ = io.WriteString(screen, "\n\n\n\n\n")
	b.Must(screen.wait())
	b.Has(screen.screen(), "from 1 project", "The distiller is offline")
	b.Has(b.anchors(), "A past session")
	b.Has(b.try("install", "--yes", "--distiller", "claude").err, "does not get ANTHROPIC_API_KEY")
}

func TestColourOnlyInATerminalThatWantsIt(t *testing.T) {
	b := newBox(t)
	b.add(fields{"claim": "Holds.", "premises": []fields{{"check": fields{"kind": "exists", "file": "README.md"}}}})
	printed := func() string {
		screen := b.inTerminal("list")
		b.Must(screen.wait())
		return screen.screen()
	}
	b.Setenv("NO_COLOR", "")
	b.Has(printed(), "\x1b[32mholds")
	b.Lacks(b.kedge("list"), "\x1b")
	b.Setenv("NO_COLOR", "1")
	b.Lacks(printed(), "\x1b[32m")
}

func TestAPlainImportAsksAboutRecordFolders(t *testing.T) {
	for answer, notes := range map[string]int{"y": 1, "n": 0} {
		b := newBox(t)
		b.Write("docs/adr/0001-queue.md", "# 1. Queue invoices in Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use a table.\n")
		b.Commit()
		screen := b.inTerminal("import")
		_, _ = io.WriteString(screen, answer+"\n")
		b.Must(screen.wait())
		b.Has(screen.screen(), "Import the decision records in docs/adr?")
		if got := len(b.list()); got != notes {
			t.Errorf("%q filed %d conclusions, want %d:\n%s", answer, got, notes, screen.screen())
		}
	}
}
