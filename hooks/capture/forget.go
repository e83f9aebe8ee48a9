package capture

import (
	"path/filepath"
	"slices"

	"kedge/internal/disk"
	"kedge/vault"
)

// DropForgotten takes what has been forgotten out of a project's cursors, and out of
// a journal that a crash left. The caller holds the project's lock.
func DropForgotten(p *vault.Project) error {
	if err := Recover(p); err != nil {
		return err
	}
	forgotten, release := p.OpenForgotten()
	defer release()
	cursors := map[string]*cursor{}
	// A later summary may retell a forgotten anchor, in any transcript of its session.
	gapped := map[string]bool{}
	hasForgotten := func(t turn) bool { return slices.ContainsFunc(t.Anchors, forgotten) }
	for _, name := range disk.Names(p.CursorDir()) {
		c := &cursor{}
		path := filepath.Join(p.CursorDir(), name)
		if filepath.Ext(name) == ".json" && disk.ReadJSON(path, c) {
			cursors[path] = c
			gapped[c.Session] = gapped[c.Session] || slices.ContainsFunc(c.Turns, hasForgotten)
		}
	}
	for path, c := range cursors {
		before := len(c.Tasks) + len(c.Calls) + len(c.Queued)
		c.Tasks = slices.DeleteFunc(c.Tasks, func(t task) bool { return forgotten(vault.TaskID(c.Session, t.Title)) })
		c.Calls = slices.DeleteFunc(c.Calls, func(k call) bool { return forgotten(k.Anchor) || forgotten(k.Record) })
		c.Queued = slices.DeleteFunc(c.Queued, func(q queued) bool { return forgotten(q.Record) })
		newGap := gapped[c.Session] && !c.Gap
		if !newGap && len(c.Tasks)+len(c.Calls)+len(c.Queued) == before {
			continue
		}
		c.Gap = c.Gap || newGap
		if err := disk.WriteJSON(path, c); err != nil {
			return err
		}
	}
	return nil
}
