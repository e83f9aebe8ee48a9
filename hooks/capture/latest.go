package capture

import (
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/vault"
)

// LatestAnchors lists the ids of the anchors of a transcript's latest turns, in order, without reading any.
func LatestAnchors(p *vault.Project, t Target) (ids []string) {
	var c cursor
	t.Transcript = git.Resolve(t.Transcript)
	disk.ReadJSON(cursorPath(p, t), &c)
	for _, each := range c.Turns {
		ids = append(ids, each.Anchors...)
	}
	return latest(ids)
}
