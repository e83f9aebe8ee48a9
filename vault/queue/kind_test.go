package queue_test

import (
	"slices"
	"testing"

	"kedge/vault"
	"kedge/vault/queue"
)

func TestOfKindHasClaimedSignalsAndNoOtherKind(t *testing.T) {
	home := vault.Home(t.TempDir())
	send := func(kind queue.Kind, session string) {
		if err := queue.Send(home, queue.Signal{Kind: kind, Dir: "shop", Session: session, Transcript: session}); err != nil {
			t.Fatal(err)
		}
	}
	send(queue.Ended, "claimed")
	if err := queue.List(home)[0].Claim(); err != nil {
		t.Fatal(err)
	}
	send(queue.Ended, "waiting")
	send(queue.Active, "running")
	var got []string
	for _, s := range queue.OfKind(home, queue.Ended) {
		got = append(got, s.Session)
	}
	slices.Sort(got)
	if !slices.Equal(got, []string{"claimed", "waiting"}) {
		t.Errorf("got %q", got)
	}
}
