package health

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/distiller"
	"kedge/hooks/capture"
	"kedge/index"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/queue"
	"kedge/watcher"
)

const (
	lockTimeout = 3 * time.Second
	// A probe of this size fails on a disk that has no room for real work.
	probeSize = 1 << 20
)

// Finding is the outcome of one check.
type Finding struct {
	Check string `json:"check"`
	OK    bool   `json:"ok"`
	// Detail says what is wrong and what to do.
	Detail  string `json:"detail,omitempty"`
	Fixable bool   `json:"fixable"`
	Fixed   bool   `json:"fixed"`
}

// Doctor examines the installation from one project's folder.
type Doctor struct {
	Dir string
	// Binaries is the folder of the running kedge.
	Binaries string

	ctx  context.Context
	home vault.Home
	*workspace.Workspace
}

// A check returns what is wrong, if anything, and a safe way to mend it, if any.
type check func() (problem string, fix func() error)

// Examine runs every check. With mend, it applies the safe fixes and checks again.
func (d Doctor) Examine(ctx context.Context, mend bool) (findings []Finding, err error) {
	if d.home, err = vault.FindHome(); err != nil {
		return nil, err
	}
	d.ctx = ctx
	run := func(name string, c check) bool {
		problem, fix := c()
		f := Finding{Check: name, OK: problem == "", Detail: problem, Fixable: fix != nil}
		if mend && fix != nil {
			if err := fix(); err != nil {
				f.Detail += "; the fix failed: " + err.Error()
			} else if problem, _ = c(); problem == "" {
				f.OK, f.Fixed = true, true
			}
		}
		findings = append(findings, f)
		return f.OK
	}
	sound := run("settings", d.settings)
	sound = run("vault", d.vault) && sound
	run("hooks", d.hooks)
	run("firing", d.firing)
	if d.Workspace != nil {
		run("capture", d.capture)
	}
	if sound && run("locks", d.locks) {
		run("files", d.files)
		run("patterns", d.patterns)
		run("git", d.git)
		run("clock", d.clock)
		run("ledger", d.ledger)
		run("provider", d.provider)
		run("backlog", d.backlog)
		run("index", d.index)
		run("errors", d.errors)
	}
	return findings, nil
}

func (d *Doctor) settings() (string, func() error) {
	var err error
	if d.Workspace, err = workspace.Open(d.Dir, nil); err != nil {
		return err.Error() + "; until then hooks only queue their work", nil
	}
	return "", nil
}

// capture has no fix, since only the user knows when a pause has done its job.
func (d *Doctor) capture() (string, func() error) { return d.Policy.Notice(), nil }

func (d *Doctor) git() (string, func() error) { return gitFault(d.ctx, d.Project.Checkout), nil }

// gitFault says why verdicts that need git are unchecked here, if they are.
func gitFault(ctx context.Context, checkout git.Checkout) string {
	if err := checkout.Usable(ctx); err != nil {
		return err.Error() + "; until then, what only git can tell is unchecked"
	}
	return ""
}

func (d *Doctor) vault() (string, func() error) {
	info, err := os.Stat(string(d.home))
	if errors.Is(err, fs.ErrNotExist) {
		return "there is no vault at " + string(d.home), func() error { return os.MkdirAll(string(d.home), 0o700) }
	}
	if fault := Unwritable(d.home); fault != "" {
		return fault, nil
	}
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return "other users can enter " + string(d.home), func() error { return os.Chmod(string(d.home), 0o700) }
	}
	return "", nil
}

// Unwritable says why a vault takes no writes, if so. No log could say it.
func Unwritable(home vault.Home) string {
	probe := home.Path("state", disk.TempPrefix+"probe")
	if !disk.Exists(string(home)) {
		return ""
	}
	if err := errors.Join(disk.Write(probe, make([]byte, probeSize), disk.Private), disk.Remove(probe)); err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Sprintf("the vault cannot be written (%s): free some space or mend its permissions; transcripts are caught up afterwards", cause)
	}
	return ""
}

func (d *Doctor) locks() (string, func() error) {
	if !d.Known() {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(d.ctx, lockTimeout)
	defer cancel()
	unlock, err := d.Project.Lock(ctx)
	if err != nil {
		return err.Error() + ": wait for it, or end that process; a lock ends with its process", nil
	}
	unlock()
	return "", nil
}

func (d *Doctor) files() (string, func() error) {
	view, err := d.View(d.ctx)
	if err != nil {
		return err.Error(), nil
	}
	defer view.Close()
	problems := slices.Concat(view.Problems, d.Ignored)
	for _, session := range d.Project.Sessions() {
		if _, err := d.Project.Anchors(session); err != nil {
			problems = append(problems, err.Error())
		}
	}
	if len(problems) > 0 {
		return "these are skipped until you mend them:\n" + strings.Join(problems, "\n"), nil
	}
	return "", nil
}

// clock looks for state that was written at a time that is still to come.
func (d *Doctor) clock() (string, func() error) {
	var ahead []string
	for _, dir := range []string{queue.Dir(d.home), d.Project.CursorDir(), d.Project.Path("state"), d.home.Path("state")} {
		for _, name := range disk.Names(dir) {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && time.Until(info.ModTime()) > time.Hour {
				ahead = append(ahead, filepath.Join(dir, name))
			}
		}
	}
	if len(ahead) == 0 {
		return "", nil
	}
	return "the clock has jumped back since " + ahead[0] + " was written: see that the date is right", func() (err error) {
		for _, path := range ahead {
			err = errors.Join(err, os.Chtimes(path, time.Now(), time.Now()))
		}
		return err
	}
}

// ledger has no fix, since counting from zero could pass the daily cap.
func (d *Doctor) ledger() (string, func() error) { return ledgerFault(d.home, d.Config.Distiller), nil }

// ledgerFault says why the day's spend is unknown, if that holds work back.
func ledgerFault(home vault.Home, settings config.Distiller) string {
	if err := home.Spend().Err(); err != nil && settings.Provider != config.Offline {
		return err.Error()
	}
	return ""
}

func (d *Doctor) provider() (string, func() error) {
	settings := d.Config.Distiller
	ctx, cancel := context.WithTimeout(d.ctx, 15*time.Second)
	defer cancel()
	if err := distiller.Ping(ctx, d.home, settings); err != nil {
		return "the provider does not answer: " + err.Error(), nil
	}
	if outage := distiller.SpendUnder(d.home, settings).Outage; outage != nil {
		return fmt.Sprintf("distilling has failed since %s: %s; `kedge distill` tries again", text.Ago(outage.Since), outage.Cause), nil
	}
	return "", nil
}

// backlog finds work that no watcher is seeing to, as after lost events or a crash.
func (d *Doctor) backlog() (string, func() error) {
	behind := len(slices.DeleteFunc(capture.Known(d.Project), func(t capture.Progress) bool { return !t.Behind }))
	signals, paid := len(queue.List(d.home)), d.Config.Distiller.Provider != config.Offline
	// With a model, anchors may be waiting on purpose.
	pending := 0
	if !paid {
		pending = d.Project.CountPending()
	}
	if watcher.Running(d.home) || behind+signals+pending == 0 {
		return "", nil
	}
	problem := fmt.Sprintf("no watcher runs, and work waits (%s, %s behind, %s)", text.Count(signals, "signal"), text.Count(behind, "transcript"), text.Count(pending, "anchor"))
	return problem, func() error {
		release, err := watcher.TakeOver(d.ctx, d.home)
		if err != nil {
			return err
		}
		defer release()
		// d.Config is narrowed by this checkout, and the watcher serves the others too.
		settings, err := config.Load(nil)
		if err != nil {
			return err
		}
		if d.Known() {
			err = watcher.Upkeep(d.ctx, d.Project, settings, time.Now())
		}
		// Spending tokens is not a safe fix.
		_, failed := watcher.Once(d.ctx, d.home, settings, watcher.Options{NoDistill: paid, Log: func(string) {}})
		return errors.Join(err, failed)
	}
}

func (d *Doctor) index() (string, func() error) {
	empty := len(d.Project.Sessions())+len(disk.Names(d.Project.Path(vault.LiveDir))) == 0
	if err := index.Verify(d.Project); err != nil && (!empty || !errors.Is(err, index.ErrAbsent)) {
		return err.Error(), func() error { return index.Rebuild(d.ctx, d.Project) }
	}
	return "", nil
}

// errors shows what a hook or the watcher met lately: a panic, or input that never came.
func (d *Doctor) errors() (string, func() error) {
	last := d.home.LastTrouble()
	if last == nil || time.Since(last.Time) > text.Day {
		return "", nil
	}
	cause, _, _ := strings.Cut(last.Message, "\n")
	return fmt.Sprintf("%s, %s met: %s; if that is dealt with, the fix sets the log aside", text.Ago(last.Time), last.Source, cause), d.home.SetTroubleAside
}
