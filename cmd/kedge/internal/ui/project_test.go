package ui

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"kedge/cmd/kedge/internal/review"
	"kedge/vault"
)

func TestJudgingWhatAChangeReachesGivesTheVerdictsOfJudgingAll(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 18))
		s := newShop(t)
		var background sync.WaitGroup
		p := openProject(t.Context(), &background, s.Workspace)
		background.Wait()
		ids := []string{s.mutex, s.metrics, s.billing}
		for step := range 24 {
			id := ids[random.IntN(len(ids))]
			if step < 8 {
				ids = append(ids, s.add(vault.Proposal{Kind: vault.Convention, Claim: benchText(fmt.Sprint(step), 8), Premises: restsOn(id)}))
			} else {
				verb := []review.Verb{review.Drop, review.Keep, review.Share}[random.IntN(3)]
				// A verb that does not apply is refused, and changes nothing.
				_, _ = review.Do(t.Context(), s.Workspace, review.Action{Verb: verb, ID: id})
			}
			now := must(p.current(time.Hour))
			anew := must(judge(t.Context(), s.Workspace, now.contents, &snapshot{contents: &contents{}}))
			if !maps.Equal(now.digests, anew.digests) {
				t.Fatalf("seed %d, step %d: the verdicts differ", seed, step)
			}
		}
	}
}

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
