package capture

import (
	"kedge/vault"
)

// LatestAnchors lists the ids of the anchors of a transcript's latest turns, in order, without reading any.
func LatestAnchors(p *vault.Project, t Target) (ids []string) {
	c := savedCursor(p, t)
	for _, each := range c.Turns {
		ids = append(ids, each.Anchors...)
	}
	return latest(ids)
}
