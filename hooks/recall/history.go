package recall

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/index/pack"
	"kedge/internal/reply"
	"kedge/vault"
)

// A restore reads this many anchors of a session at most, however long that is.
const (
	recentAnchors  = 250
	openingAnchors = 3
	// earlierAnchors are taken from between those, for a mark or for what the person said.
	earlierAnchors = 120
)

const (
	maxForks = 5
	// draftAnchors are the latest few, which take no time to restore.
	draftAnchors = 20
	// outlineShare is the part of a hook's time that may go to new anchors. The checks need the rest.
	outlineShare = 0.4
)

// restore makes the pack after a compaction. A long session first gets a draft
// from its latest turns, in case there is no time for the rest.
func restore(ctx context.Context, call *hooks.Call, p *vault.Project, b *pack.Builder) pack.Pack {
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(outlineShare*float64(time.Until(deadline))))
		defer cancel()
	}
	told := p.Announcements().Besides(call.Session)
	anchors := history(ctx, p, call)
	if len(anchors) > 2*draftAnchors {
		drafter := *b
		draft := drafter.Compaction(anchors[len(anchors)-draftAnchors:], told)
		call.Draft(hooks.Reply{Context: draft.Text})
	}
	return b.Compaction(anchors, told)
}

// history returns the anchors of an agent that are worth restoring from, after
// those of the sessions that it was forked from.
func history(ctx context.Context, p *vault.Project, call *hooks.Call) (all []*vault.Anchor) {
	session := call.Session
	var until time.Time
	for range maxForks {
		target := capture.Target{Transcript: call.Transcript, Session: session}
		stubs := outline(ctx, p, session, capture.LatestAnchors(p, target))
		if len(stubs) == 0 && session == call.Session {
			// A fork that has had no turn yet has no anchor to name its parent.
			session, until = capture.ForkOf(p, target)
			if session == "" {
				break
			}
			continue
		}
		stubs = slices.DeleteFunc(stubs, func(s stub) bool {
			return s.Agent != call.Agent || !until.IsZero() && s.Time > until.UnixMilli()
		})
		anchors := read(p, session, stubs, choose(stubs, max(0, recentAnchors-len(all))))
		all = append(anchors, all...)
		at := slices.IndexFunc(anchors, func(a *vault.Anchor) bool { return a.ForkOf != "" })
		if at < 0 {
			break
		}
		session = anchors[at].ForkOf
		until = anchors[at].ForkedAt.Time
	}
	return all
}

// choose says which anchors to read: the first, the latest, and of the others those that bind most.
func choose(stubs []stub, recent int) []bool {
	chosen := make([]bool, len(stubs))
	var earlier []int
	for i, s := range stubs {
		chosen[i] = i < openingAnchors || i >= len(stubs)-recent
		if !chosen[i] && (s.Mark || s.Force >= reply.Task) {
			earlier = append(earlier, i)
		}
	}
	force := func(i int) reply.Force {
		if stubs[i].Mark {
			return reply.Rule + 1
		}
		return stubs[i].Force
	}
	// Rules are mostly laid down at the start, and what is nearest the end is likeliest to stand.
	fromAnEnd := func(i int) int { return min(i, len(stubs)-recent-i) }
	slices.SortStableFunc(earlier, func(a, b int) int {
		return cmp.Or(cmp.Compare(force(b), force(a)), cmp.Compare(fromAnEnd(a), fromAnEnd(b)))
	})
	for _, i := range earlier[:min(len(earlier), earlierAnchors)] {
		chosen[i] = true
	}
	return chosen
}

// read returns the chosen anchors. After a gap it adds the end of the turn before,
// so that a reply is read with the message that it answers and no other.
func read(p *vault.Project, session string, stubs []stub, chosen []bool) (anchors []*vault.Anchor) {
	for i, s := range stubs {
		if !chosen[i] {
			continue
		}
		if i > 0 && !chosen[i-1] {
			anchors = append(anchors, ending(p, session, stubs[i-1].ID))
		}
		if a, err := p.Anchor(session, s.ID); err == nil {
			anchors = append(anchors, a)
		}
	}
	return anchors
}

// ending is an anchor from the agent's last message on, after an empty message that stands for the gap.
func ending(p *vault.Project, session, id string) *vault.Anchor {
	end := &vault.Anchor{Source: vault.FromLive, Entries: []vault.Entry{{Role: vault.RoleAssistant}}}
	a, err := p.Anchor(session, id)
	if err != nil || a.Abandoned || a.Mark {
		return end
	}
	for i, e := range slices.Backward(a.Entries) {
		if e.Role == vault.RoleAssistant || e.Role == vault.RolePlan {
			end.Entries = append(end.Entries, a.Entries[i:]...)
			break
		}
	}
	return end
}
