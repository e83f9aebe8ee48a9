//go:build unix

package test

import (
	"testing"
	"time"

	"kedge/config"
	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/watcher"
)

func (b box) upkeepIn(days int) {
	b.jumpTo(days)
	b.jumpTo(days)
}

func (b box) jumpTo(days int) {
	b.Helper()
	b.Must(watcher.Upkeep(b.Context(), b.Project(), config.Config{}, time.Now().Add(time.Duration(days)*text.Day)))
}

func TestExpirySparesMarksPendingWorkAndQuotes(t *testing.T) {
	b := newBox(t)
	b.end(b.Session().User("An expiring prompt").Agent(decision + " rather than a row lock, because " + reason + ".").User("Yes."))
	kept := b.list()[0].ID
	b.kedge("keep", kept)
	retired := b.add(fields{"claim": "Retired.", "trace": []fields{{"step": "premise", "text": "A step."}}})[0]
	b.kedge("drop", retired)
	b.kedge("mark", "a mark that stays")
	b.fire(hooks.Stop, b.Session().User("Not yet distilled"), nil)
	b.jumpTo(5000)
	b.upkeepIn(89)
	if b.Has(b.anchors(), "An expiring prompt"); !disk.Exists(b.Project().TracePath(retired)) {
		t.Error("a trace expired early")
	}
	b.upkeepIn(92)
	b.Has(b.anchors(), "a mark that stays", "Not yet distilled")
	b.Lacks(b.anchors()+b.kedge("search", "expiring prompt"), "An expiring prompt")
	b.Has(b.kedge("show", kept), reason, "Trace")
	if disk.Exists(b.Project().TracePath(retired)) || len(disk.Names(b.Project().CursorDir())) > 1 {
		t.Errorf("a retired trace or old state is left: %v", disk.Names(b.Project().CursorDir()))
	}
}

func TestUnreviewedConclusionsLapse(t *testing.T) {
	b := newBox(t)
	b.Write("values.yaml", "replicas: 1\n")
	premise := `"premises":[{"check":{"kind":"key","file":"values.yaml","key":"replicas","value":1}}]`
	b.succeed(b.command(`{"kind":"decision","claim":"Broken.",`+premise+"}\n"+`{"kind":"decision","claim":"Unused."}`, "kedge", "add"))
	b.add(fields{"claim": "Kept.", "premises": keyPremise("One.", "values.yaml", "replicas", "1")})
	b.Write("values.yaml", "replicas: 3\n")
	for _, step := range []struct{ day, live int }{{0, 3}, {29, 3}, {31, 2}, {91, 1}} {
		if b.upkeepIn(step.day); len(b.list()) != step.live {
			t.Fatalf("on day %d: %s", step.day, b.kedge("list"))
		}
	}
	if left := b.list()[0]; left.Status != vault.Kept {
		t.Errorf("what is left is %s", left.Status)
	}
}

func TestForgettingReachesEveryFileAndLasts(t *testing.T) {
	for _, what := range []string{"conclusion", "anchor", "session"} {
		t.Run(what, func(t *testing.T) {
			b := newBox(t)
			s := b.Session().User("We decided to pay the zanzibar office late because its bank is slow.").Agent("Understood.")
			b.end(s)
			b.Has(b.start(), "zanzibar")
			c := b.list()[0]
			b.kedge("forget", map[string]string{"conclusion": c.ID[:5], "anchor": c.Evidence[0].Anchor, "session": s.ID}[what])
			b.Lacks(b.ReadAll(string(b.Vault)), "zanzibar")
			if what != "conclusion" {
				b.upkeepIn(100)
			}
			b.kedge("import", b.Session().Raw(b.Read(s.Path)).Path, s.Path)
			b.kedge("distill", "--redo")
			b.Lacks(b.ReadAll(string(b.Vault)), "zanzibar")
		})
	}
}
