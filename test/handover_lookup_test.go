//go:build unix

package test

import (
	"fmt"
	"testing"
	"time"

	"kedge/vault"
)

func TestAListingOfHandoversFollowsEveryProcessesWrites(t *testing.T) {
	b := newBox(t)
	p := b.Project()
	s := b.Session().User("Fix the parser.").Agent("Next, I will run the soak test.")
	if p.HandoverOf(s.ID) != nil {
		t.Fatal("there is a handover before the session has ended")
	}
	b.end(s)
	h := p.HandoverOf(s.ID)
	if h == nil {
		t.Fatal("the watcher's handover is not seen")
	}
	h.Branch = "elsewhere"
	b.Must(p.WriteHandover(*h))
	if paths := p.HandoverPaths(s.ID); len(paths) != 1 || p.HandoverOf(s.ID).Branch != h.Branch {
		t.Errorf("after a move to another branch it has the files %q", paths)
	}
}

func TestTheBranchesBesideAHandoverAreTheNearestInTime(t *testing.T) {
	b := newBox(t)
	p := b.Project()
	began := time.Now()
	for _, hour := range []int{0, 7, 10, 12, 30} {
		h := vault.Handover{Branch: fmt.Sprint("b", hour), Stopped: vault.Stopped{Next: "Go on."}}
		h.ID = fmt.Sprint("s", hour)
		h.Time.Time = began.Add(time.Duration(hour) * time.Hour)
		b.Must(p.WriteHandover(h))
	}
	got := ""
	for _, h := range p.HandoversBeside(p.HandoverOf("s10"), 2) {
		got += h.Branch + " "
	}
	if got != "b12 b7 " {
		t.Errorf("got %q", got)
	}
}
