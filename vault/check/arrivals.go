package check

import (
	"maps"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

// arrivals remembers whether a premise ever held in a branch's history. Finding
// out can take a look at many commits, so the watcher leaves its answers for hooks.
type arrivals struct {
	judge      *Judge
	last, next map[string]bool
}

// ask returns the answer for a premise, calling find only if it is not known.
func (a *arrivals) ask(c *vault.Conclusion, check vault.Check, find func() bool) bool {
	j := a.judge
	if a.next == nil {
		a.next = map[string]bool{}
		// Others ask again, since a fetch can bring commits that were missing.
		if j.hurried() {
			disk.ReadJSON(j.cachePath("arrivals", ""), &a.last)
		}
	}
	key := ident.Of(j.history.Branch, j.history.Head, c.Branch, j.history.Tip(c.Branch), c.Commit, fieldsOf(check))
	held, known := a.next[key]
	if !known {
		held, known = a.last[key]
	}
	if !known {
		held = find()
	}
	if known || j.ctx.Err() == nil {
		a.next[key] = held
	}
	return held
}

func (a *arrivals) save() {
	if !maps.Equal(a.last, a.next) {
		a.judge.writeCache(a.judge.cachePath("arrivals", ""), a.next)
	}
}
