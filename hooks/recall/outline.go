package recall

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"os"
	"slices"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/reply"
	"kedge/vault"
)

// stub is enough of an anchor to choose it without reading it. It has none of
// the anchor's words, so forgetting those leaves nothing behind here.
type stub struct {
	ID string `json:"id"`
	// Time is in milliseconds since 1970.
	Time  int64  `json:"time"`
	Agent string `json:"agent,omitempty"`
	Mark  bool   `json:"mark,omitempty"`
	// Force is that of the person's strongest words in it.
	Force reply.Force `json:"force,omitempty"`
}

func stubOf(a *vault.Anchor) stub {
	s := stub{ID: a.ID, Time: a.Time.UnixMilli(), Agent: a.Agent, Mark: a.Mark}
	for i, e := range a.Entries {
		if e.Role != vault.RoleUser {
			continue
		}
		s.Force = max(s.Force, reply.Weigh(e.Text))
		if i > 0 && a.Entries[i-1].Outcome == vault.Refused {
			s.Force = max(s.Force, reply.Choice)
		}
	}
	return s
}

// outline lists a session's anchors in order. It is cached, so each restore skims
// only what is new since the last. If ctx ends first, the oldest of that is left
// for the next. latest has the anchors of the last turns, which are never left.
func outline(ctx context.Context, p *vault.Project, session string, latest []string) []stub {
	path := p.Path("cache", "outline-"+ident.Safe(session))
	var stubs []stub
	if !disk.ReadJSON(path, &stubs) {
		stubs = nil
	}
	cached := make(map[string]stub, len(stubs))
	for _, s := range stubs {
		cached[s.ID] = s
	}
	stubs = nil
	var fresh []string
	for _, id := range p.AnchorIDs(session) {
		if s, known := cached[id]; known {
			stubs = append(stubs, s)
		} else {
			fresh = append(fresh, id)
		}
	}
	for i, id := range newestFirst(p, session, fresh, latest) {
		if i >= recentAnchors && ctx.Err() != nil {
			break
		}
		if a, err := p.SkimAnchor(session, id); err == nil {
			stubs = append(stubs, stubOf(a))
		}
	}
	slices.SortFunc(stubs, func(a, b stub) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.ID, b.ID)) })
	if len(fresh) > 0 && len(stubs) >= recentAnchors {
		// Without the cache the next restore is only slower.
		data, _ := json.Marshal(stubs)
		_ = disk.WriteCache(path, data)
	}
	return stubs
}

// newestFirst sorts anchors by when their files were written. A backlog is written
// at once and in any order, so those known to be the latest go first.
func newestFirst(p *vault.Project, session string, ids, latest []string) []string {
	written := make(map[string]int64, len(ids))
	for _, id := range ids {
		if info, err := os.Stat(p.AnchorPath(session, id)); err == nil {
			written[id] = info.ModTime().UnixNano()
		}
	}
	for _, id := range latest {
		written[id] = math.MaxInt64
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(written[b], written[a]) })
	return ids
}
