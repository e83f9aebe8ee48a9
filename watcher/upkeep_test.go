package watcher_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"kedge/internal/disk"
	"kedge/internal/testbox"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/watcher"
)

func TestUpkeepNeedsNoLockWhenNothingIsDue(t *testing.T) {
	b := testbox.New(t)
	p := b.Project()
	b.Keep("One worker runs.")
	b.Must(p.WriteAnchor(&vault.Anchor{Header: vault.Header{ID: "recent"}, Session: "s", Filed: vault.Now()}))
	unlock, err := p.Lock(t.Context())
	b.Must(err)
	defer unlock()
	upkeepOn(b, 0)
}

func TestUpkeepReadsAnAnchorsAgeFromItsWords(t *testing.T) {
	b := testbox.New(t)
	p := b.Project()
	longAgo := time.Now().Add(-100 * text.Day)
	anchor := func(id, head string) string {
		b.Write(p.AnchorPath("s", id), "---\n"+head+"\n---\n\n## user <!-- r -->\n> Hello\nmark: true\n")
		return p.AnchorPath("s", id)
	}
	old := "filed: " + longAgo.Format(time.RFC3339)
	survives := map[string]bool{
		anchor("copied", old): false,
		anchor("respelt", "Filed: "+longAgo.Format(time.DateOnly)):     false,
		anchor("late", "own: "+strings.Repeat("x", 2000)+"\n"+old):     false,
		anchor("mark", old+"\nMark: true"):                             true,
		anchor("pending", old):                                         true,
		anchor("damaged", old+"\n[["):                                  true,
		anchor("backdated", "filed: "+time.Now().Format(time.RFC3339)): true,
	}
	b.Must(p.SetPending("s", "pending"))
	b.Must(os.Chtimes(p.AnchorPath("s", "backdated"), longAgo, longAgo))
	upkeepOn(b, 0)
	for path, want := range survives {
		if got := disk.Exists(path); got != want {
			t.Errorf("%s: exists is %t, want %t", path, got, want)
		}
	}
}

func TestUpkeepLetsOthersWriteBetweenItsChanges(t *testing.T) {
	const notes = 900
	b := testbox.New(t)
	p := b.Project()
	b.Must(boundary.Write(t.Context(), p, settings(b).Capture, func(w *boundary.Writer) error {
		for n := range notes {
			proposal := vault.Proposal{Kind: vault.Decision, Claim: fmt.Sprintf("Queue%d has worker%d.", n, n)}
			if _, err := w.Propose(proposal, boundary.Source{Origin: vault.ByPerson}); err != nil {
				return err
			}
		}
		return nil
	}))
	loaded := settings(b)
	done := make(chan error, 1)
	go func() { done <- watcher.Upkeep(t.Context(), p, loaded, time.Now().Add(91*text.Day)) }()
	midway := false
	for len(done) == 0 {
		unlock, err := p.Lock(t.Context())
		b.Must(err)
		retired := len(disk.Names(p.Path(vault.RetiredDir)))
		unlock()
		midway = midway || retired > 0 && retired < notes
		disk.Yield()
	}
	b.Must(<-done)
	if retired := len(disk.Names(p.Path(vault.RetiredDir))); !midway || retired != notes {
		t.Errorf("%d of %d lapsed, and that the lock was free midway is %t", retired, notes, midway)
	}
}
