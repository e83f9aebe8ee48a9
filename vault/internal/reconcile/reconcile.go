// Package reconcile decides between two vaults' versions of one note. Each rule gives the
// same result on either side, so vaults that exchange exports converge.
package reconcile

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"kedge/internal/ident"
	"kedge/internal/redact"
	"kedge/vault"
)

// Version is a conclusion in one vault, with that vault's events about it.
type Version struct {
	*vault.Conclusion
	Events []vault.Event
}

// knows reports whether v has seen every change to the file that other has.
func (v Version) knows(other Version) bool {
	for _, e := range other.Events {
		rewrites := e.Op == vault.OpEdited || e.Op == vault.OpRepeated || e.Op == vault.OpMoved
		if rewrites && !slices.ContainsFunc(v.Events, func(own vault.Event) bool { return own.ID == e.ID }) {
			return false
		}
	}
	return true
}

// Conclusions returns the version that descends from the other. If neither does, one is
// picked and gets the quotes of both, and a wording that lost is returned as its rival.
func Conclusions(ours, theirs Version) (merged, rival *vault.Conclusion) {
	winner := *ours.Conclusion
	loser := *theirs.Conclusion
	switch {
	case ours.knows(theirs) && !theirs.knows(ours):
		return &winner, nil
	case theirs.knows(ours) && !ours.knows(theirs):
		return &loser, nil
	case erasures(&loser) > erasures(&winner):
		// Erasing a value logs nothing, and must not be undone.
		return &loser, nil
	case erasures(&loser) < erasures(&winner), winner.Digest != loser.Digest:
		// An imported record follows its document in each checkout.
		return &winner, nil
	}
	order := cmp.Or(
		cmp.Compare(wording(&winner), wording(&loser)),
		cmp.Compare(len(winner.Evidence), len(loser.Evidence)),
		cmp.Compare(spell(winner.Evidence), spell(loser.Evidence)),
		cmp.Compare(winner.Scope, loser.Scope),
	)
	if order < 0 {
		winner, loser = loser, winner
	}
	winner.Evidence = slices.Clone(winner.Evidence)
	for _, e := range loser.Evidence {
		same := func(own vault.Evidence) bool { return own.Quote == e.Quote }
		if len(winner.Evidence) < vault.MaxItems && !slices.ContainsFunc(winner.Evidence, same) {
			winner.Evidence = append(winner.Evidence, e)
		}
	}
	if wording(&winner) == wording(&loser) {
		return &winner, nil
	}
	loser.ID = ident.Of(loser.ID, wording(&loser))
	return &winner, &loser
}

// Same reports whether two versions say the same, in the same scope.
func Same(a, b *vault.Conclusion) bool {
	return a.Scope == b.Scope && wording(a) == wording(b) && spell(a.Filled().Evidence) == spell(b.Filled().Evidence)
}

// Twins orders two live conclusions that say the very same. Both results are nil for any other two.
func Twins(a, b *vault.Conclusion) (stays, goes *vault.Conclusion) {
	private := a.Scope == b.Scope && a.Scope != vault.Shared
	if !private || !a.Status.Live() || !b.Status.Live() || wording(a) != wording(b) {
		return nil, nil
	}
	// Kept sorts before unreviewed.
	if cmp.Or(cmp.Compare(a.Status, b.Status), a.Created.Compare(b.Created.Time), cmp.Compare(a.ID, b.ID)) < 0 {
		return a, b
	}
	return b, a
}

// Concepts lays the later revision over the earlier. It returns ours itself if that changes nothing.
func Concepts(ours, theirs *vault.Concept) *vault.Concept {
	if definition(ours) == definition(theirs) && ours.Revision >= theirs.Revision {
		return ours
	}
	earlier := *ours
	later := *theirs
	if cmp.Or(cmp.Compare(ours.Revision, theirs.Revision), cmp.Compare(definition(ours), definition(theirs))) > 0 {
		earlier, later = later, earlier
	}
	merged := earlier
	merged.Name = later.Name
	merged.Origin = later.Origin
	merged.Absorb(&later)
	if definition(&merged) != definition(&later) || earlier.Revision == later.Revision {
		merged.Revision++
	}
	if definition(&merged) == definition(ours) && ours.Revision > theirs.Revision {
		return ours
	}
	return &merged
}

// definition is all that a concept says, whatever the order of its links.
func definition(c *vault.Concept) string {
	var links []string
	for _, link := range c.Links {
		links = append(links, spell(link))
	}
	slices.Sort(links)
	return spell([]any{c.Name, c.Type, c.Medallion, c.Status, c.Definition, links})
}

// wording is all that a conclusion says, apart from its quotes and its trace.
func wording(c *vault.Conclusion) string {
	own := *c
	own.Evidence = nil
	own.Trace = nil
	return spell(own.Filled().Proposal)
}

func erasures(c *vault.Conclusion) int {
	words := wording(c) + spell(c.Evidence)
	return strings.Count(words, vault.ForgottenWords) + strings.Count(words, redact.Masked)
}

func spell(value any) string {
	// These types hold nothing that JSON cannot spell.
	data, _ := json.Marshal(value)
	return string(data)
}
