package ui

import (
	"sync"
	"testing"
	"time"

	"kedge/vault"
)

func TestAYoungSnapshotIsJudgedAgainWhereverAChangeReaches(t *testing.T) {
	for name, change := range map[string]func(shop){
		"the vault":    func(s shop) { s.dropNote(s.mutex) },
		"the checkout": shop.scaleOut,
		"both":         func(s shop) { s.dropNote(s.billing); s.scaleOut() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			var background sync.WaitGroup
			p := openProject(t.Context(), &background, s.Workspace)
			background.Wait()
			if got := must(p.current(time.Hour)).byID[s.metrics].Verdict; got != vault.Holds {
				t.Fatalf("it starts as %s", got)
			}
			change(s)
			now := must(p.current(time.Hour))
			if got := now.byID[s.metrics].Verdict; got != vault.Broken {
				t.Errorf("what rests on the mutex is %s", got)
			}
			if dropped := !now.byID[s.mutex].Status.Live(); !dropped && now.byID[s.mutex].Verdict != vault.Broken {
				t.Errorf("the mutex is live and %s", now.byID[s.mutex].Verdict)
			}
		})
	}
}
