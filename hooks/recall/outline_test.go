package recall

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"kedge/internal/disk"
	"kedge/vault"
)

func TestWithoutTimeAnOutlineHasTheLatestTurnAndGrowsLater(t *testing.T) {
	const count = 2*recentAnchors + 1
	p := &vault.Project{Home: vault.Home(t.TempDir()), ID: "p"}
	// The latest turn is written first, so that its file is the oldest.
	for n := range count {
		a := &vault.Anchor{Entries: []vault.Entry{{Role: vault.RoleUser, Record: "r", Text: "Go on."}}}
		a.Time.Time = time.Unix(int64(1e9-n), 0)
		data, err := a.Markdown()
		if err == nil {
			err = disk.WriteCache(p.AnchorPath("s", fmt.Sprint("a", n)), data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	late, cancel := context.WithCancel(t.Context())
	cancel()
	for _, want := range []int{recentAnchors, 2 * recentAnchors, count} {
		stubs := outline(late, p, "s", []string{"a0"})
		if len(stubs) != want || stubs[len(stubs)-1].ID != "a0" {
			t.Errorf("got %d anchors up to %s, want %d up to a0", len(stubs), stubs[len(stubs)-1].ID, want)
		}
		read := slices.DeleteFunc(choose(stubs, recentAnchors), func(chosen bool) bool { return !chosen })
		if len(read) > openingAnchors+recentAnchors+earlierAnchors {
			t.Errorf("%d anchors would be read", len(read))
		}
	}
}
