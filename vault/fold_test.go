package vault

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestFoldIgnoresOrderRepeatsAndWallClocks(t *testing.T) {
	ops := append(slices.Clone(precedence), OpSuperseded, OpSuperseded, OpForgotten, "from-a-later-release")
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 2))
		var events []Event
		for i := range 25 {
			events = append(events, Event{
				ID: fmt.Sprint(i), Op: ops[random.IntN(len(ops))], Subject: fmt.Sprint(random.IntN(6)), Other: fmt.Sprint(random.IntN(6)), Clock: random.IntN(5),
			})
		}
		want := Fold(events)
		mixed := slices.Concat(events, events[:random.IntN(len(events))])
		random.Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
		for i := range mixed {
			mixed[i].Time = time.Unix(random.Int64N(1e9), 0)
		}
		got := Fold(mixed)
		for id, state := range got {
			state.Since = time.Time{}
			got[id] = state
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\n got %+v\nwant %+v", seed, got, want)
		}
	}
}

func TestConcurrentSuccessorsAreContested(t *testing.T) {
	supersede := func(old, successor string, clock int) Event {
		return Event{ID: old + successor, Op: OpSuperseded, Subject: old, Other: successor, Clock: clock}
	}
	split := []Event{supersede("a", "b", 2), supersede("a", "c", 2)}
	for name, test := range map[string]struct {
		events []Event
		want   []string
	}{
		"two successors":    {split, []string{"c"}},
		"one has moved on":  {append(split[:2:2], supersede("c", "d", 3)), []string{"d"}},
		"one has won":       {append(split[:2:2], supersede("c", "b", 3)), nil},
		"a person settled":  {append(split[:2:2], Event{ID: "s", Op: OpSettled, Subject: "c", Other: "b", Clock: 3}), nil},
		"each beat another": {[]Event{supersede("a", "b", 2), supersede("b", "a", 2)}, []string{"a"}},
	} {
		if got := Fold(test.events)["b"].Contests; !slices.Equal(got, test.want) {
			t.Errorf("%s: b contests %v, want %v", name, got, test.want)
		}
	}
}
