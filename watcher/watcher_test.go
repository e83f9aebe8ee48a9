package watcher_test

import (
	"os"
	"testing"
	"time"

	"kedge/config"
	"kedge/index"
	"kedge/internal/disk"
	"kedge/internal/testbox"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/queue"
	"kedge/watcher"
)

func settings(b *testbox.Box) config.Config {
	b.Helper()
	loaded, err := config.Load(nil)
	b.Must(err)
	return loaded
}

func TestOnce(t *testing.T) {
	tests := []struct {
		name                              string
		kind                              queue.Kind
		options                           watcher.Options
		wantAdded, wantPending, wantQueue int
	}{
		{"an ended session", queue.Ended, watcher.Options{}, 1, 0, 0},
		{"an active session", queue.Active, watcher.Options{}, 1, 0, 0},
		{"without distilling", queue.Ended, watcher.Options{NoDistill: true}, 0, 1, 0},
		{"only another project", queue.Ended, watcher.Options{OnlyHere: true}, 0, 0, 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			s := b.Session()
			s.User("We decided to use an in-process mutex instead of River because only one worker runs.").Agent("Done.")
			b.Must(queue.Send(b.Vault, queue.Signal{Kind: test.kind, Dir: b.Dir, Session: s.ID, Transcript: s.Path}))
			test.options.Log = func(line string) { t.Log(line) }

			result, err := watcher.Once(t.Context(), b.Vault, settings(b), test.options)
			b.Must(err)
			if result.Added != test.wantAdded || result.Pending != test.wantPending {
				t.Errorf("got %+v, want %d added and %d pending", result, test.wantAdded, test.wantPending)
			}
			if got := len(queue.List(b.Vault)); got != test.wantQueue {
				t.Errorf("%d signals are left, want %d", got, test.wantQueue)
			}
			if test.wantQueue == 0 {
				b.Must(index.Verify(b.Project()))
			}
			again, err := watcher.Once(t.Context(), b.Vault, settings(b), test.options)
			b.Must(err)
			if again.Added != 0 {
				t.Errorf("a second run added %d conclusions", again.Added)
			}
		})
	}
}

func TestTakeOverHoldsTheWatchersPlace(t *testing.T) {
	b := testbox.New(t)
	release, err := watcher.TakeOver(t.Context(), b.Vault)
	b.Must(err)
	if !watcher.Running(b.Vault) {
		t.Error("nothing is running after the takeover")
	}
	// A background watcher gives way, and that is no error.
	b.Must(watcher.Watch(t.Context(), b.Vault, true, func(line string) { t.Error(line) }))
	release()
	if watcher.Running(b.Vault) {
		t.Error("something is running after the release")
	}
}

// upkeepOn runs upkeep as if on each of some days from now.
func upkeepOn(b *testbox.Box, days ...time.Duration) {
	b.Helper()
	for _, day := range days {
		b.Must(watcher.Upkeep(b.Context(), b.Project(), settings(b), time.Now().Add(day*text.Day)))
	}
}

func TestUpkeepLapsesConclusions(t *testing.T) {
	tests := []struct {
		name         string
		keep, broken bool
		days         []time.Duration
		want         vault.Status
	}{
		{"recent", false, false, []time.Duration{89}, vault.Unreviewed},
		{"unused", false, false, []time.Duration{91}, vault.Lapsed},
		{"kept", true, true, []time.Duration{91}, vault.Kept},
		{"after a jump of the clock", false, false, []time.Duration{0, 91}, vault.Unreviewed},
		{"on the day after a jump", false, false, []time.Duration{0, 91, 92}, vault.Lapsed},
		{"broken briefly", false, true, []time.Duration{0, 13, 26}, vault.Unreviewed},
		{"broken for long", false, true, []time.Duration{0, 13, 26, 31}, vault.Lapsed},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			premise := vault.Premise{Check: &vault.Check{Kind: vault.CheckExists, File: "README.md"}}
			proposal := vault.Proposal{Kind: vault.Decision, Claim: "One worker runs.", Premises: []vault.Premise{premise}}
			result, err := b.Propose(proposal, boundary.Source{Origin: vault.ByPerson, Keep: test.keep})
			b.Must(err)
			if test.broken {
				b.Must(os.Remove(b.Path("README.md")))
			}
			upkeepOn(b, test.days...)
			if got := b.Get(result.ID).Status; got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestUpkeepExpiresFiles(t *testing.T) {
	b := testbox.New(t)
	p := b.Project()
	anchor := func(id string, mark bool, filedOnDay time.Duration) string {
		filed := vault.Time{Time: time.Now().Add(filedOnDay * text.Day)}
		b.Must(p.WriteAnchor(&vault.Anchor{Header: vault.Header{ID: id}, Session: "s", Filed: filed, Mark: mark}))
		return p.AnchorPath("s", id)
	}
	file := func(names ...string) string {
		b.Write(p.Path(names...), "content")
		return p.Path(names...)
	}
	survives := map[string]bool{
		anchor("old", false, 0):            false,
		anchor("recent", false, 10):        true,
		anchor("mark", true, 0):            true,
		file("cache", "surveys-worktree"):  false,
		file("state", disk.TempPrefix+"x"): false,
		file("notes.txt"):                  true,
	}
	upkeepOn(b, 91)
	for path, want := range survives {
		if got := disk.Exists(path); got != want {
			t.Errorf("%s: exists is %t, want %t", path, got, want)
		}
	}
}
