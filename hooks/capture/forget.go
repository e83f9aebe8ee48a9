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
	for _, name := range disk.Names(p.CursorDir()) {
		var c cursor
		path := filepath.Join(p.CursorDir(), name)
		if filepath.Ext(name) != ".json" || !disk.ReadJSON(path, &c) {
			continue
		}
		before := len(c.Tasks) + len(c.Calls) + len(c.Queued)
		c.Tasks = slices.DeleteFunc(c.Tasks, func(t task) bool { return forgotten(vault.TaskID(c.Session, t.Title)) })
		c.Calls = slices.DeleteFunc(c.Calls, func(k call) bool { return forgotten(k.Anchor) || forgotten(k.Record) })
		c.Queued = slices.DeleteFunc(c.Queued, func(q queued) bool { return forgotten(q.Record) })
		if len(c.Tasks)+len(c.Calls)+len(c.Queued) == before {
			continue
		}
		if err := disk.WriteJSON(path, c); err != nil {
			return err
		}
	}
	return nil
}
