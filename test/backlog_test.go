//go:build unix

package test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"kedge/internal/text"
)

// backlog writes past sessions, each with one rule and so one conclusion, over the last 80 days.
func (b box) backlog(sessions int) {
	p := newProse()
	for n := range sessions {
		s := b.Session()
		s.Clock = time.Now().Add(-80 * text.Day / time.Duration(sessions) * time.Duration(n+1))
		rule := "From now on always use %s instead of %s for the %s, because the %s cannot hold %s."
		s.User(fmt.Sprintf(rule, p.words(2), p.words(2), p.words(2), p.words(2), p.words(3))).Agent("Understood.")
		s.User("Look at the "+p.words(5)).Bash("make", "ok", false).Agent("Next, I will look at the " + p.words(5) + ".")
	}
}

// signalOnce starts a command, and sends it a signal as soon as it has done some of its work.
func (b box) signalOnce(signal syscall.Signal, begun func() bool, args ...string) (stderr string) {
	var printed strings.Builder
	cmd := b.command("", "kedge", args...)
	cmd.Stderr = &printed
	b.Must(cmd.Start())
	for deadline := time.Now().Add(time.Minute); !begun() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	b.Must(cmd.Process.Signal(signal))
	if cmd.Wait() == nil {
		b.Fatalf("kedge %v ended well after %v", args, signal)
	}
	return printed.String()
}

func TestABacklogIsTakenUpAgainAfterAnInterrupt(t *testing.T) {
	const sessions = 60
	outcome := func(b box) (all []string) {
		for _, c := range b.list("--all") {
			all = append(all, c.Claim)
		}
		slices.Sort(all)
		p := b.Project()
		entries := strings.Count(b.anchors(), " <!-- ")
		return append(all, fmt.Sprint(entries, len(p.HandoverPaths("")), p.CountPending()))
	}
	whole := newBox(t)
	whole.backlog(sessions)
	whole.kedge("import")
	whole.kedge("distill")
	want := outcome(whole)
	if len(want) != sessions+1 {
		t.Fatalf("%d sessions gave %q", sessions, want)
	}

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			b := newBox(t)
			b.backlog(sessions)
			p := b.Project()
			interrupt := func(begun func() bool, args ...string) {
				stderr := b.signalOnce(signal, begun, args...)
				if signal == syscall.SIGINT {
					b.Has(stderr, "interrupted: nothing is lost", "goes on from here")
					b.Lacks(stderr, "context canceled")
				}
			}
			interrupt(func() bool { return len(p.Sessions()) > 2 }, "import")
			b.Lacks(b.kedge("import"), "Filed 0 ", fmt.Sprintf("Filed %d ", 2*sessions))
			for _, command := range [][]string{{"distill"}, {"watch", "--once"}} {
				pending := p.CountPending()
				interrupt(func() bool { return p.CountPending() < pending-4 }, command...)
			}
			b.Lacks(b.kedge("watch", "--once"), "Distilled 0 ")
			if got := outcome(b); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestABacklogShowsItsProgressOnlyInATerminal(t *testing.T) {
	for _, command := range [][]string{{"distill"}, {"watch", "--once"}} {
		b := newBox(t)
		b.backlog(3)
		importing := b.inTerminal("import")
		b.Must(importing.wait())
		b.Has(importing.screen(), "importing", "6 new anchors")
		distilling := b.inTerminal(command...)
		b.Must(distilling.wait())
		b.Has(distilling.screen(), "distilling", "/3", "indexing", "Distilled 6 anchors")
		b.Lacks(b.try("distill", "--redo").err, "distilling", "indexing")
	}
}
