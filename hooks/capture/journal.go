package capture

import (
	"encoding/json"

	"kedge/internal/disk"
	"kedge/vault"
)

// journal is one step of reading, whole. It exists only while it is applied;
// whoever next takes the project's lock finishes one that a crash left.
type journal struct {
	// Anchors are files by anchor id.
	Anchors map[string]string
	Seen    []byte
	Cursor  *cursor
}

func journalPath(p *vault.Project) string { return p.Path("state", "journal.json") }

func (j *journal) commit(p *vault.Project) error {
	data, err := json.Marshal(j)
	if err == nil {
		err = disk.WriteCache(journalPath(p), data)
	}
	if err != nil {
		return err
	}
	return j.apply(p)
}

// apply syncs the anchors before it records that they were read. After a power
// cut, what was not synced can only lead to reading again.
func (j *journal) apply(p *vault.Project) error {
	files := map[string][]byte{}
	for id, content := range j.Anchors {
		if err := p.SetPending(j.Cursor.Session, id); err != nil {
			return err
		}
		files[p.AnchorPath(j.Cursor.Session, id)] = []byte(content)
	}
	if err := disk.WriteAll(files); err != nil {
		return err
	}
	if err := storeSightings(p, j.Seen); err != nil {
		return err
	}
	state, err := json.Marshal(j.Cursor)
	if err == nil {
		err = disk.WriteCache(cursorPath(p, Target{j.Cursor.Transcript, j.Cursor.Session}), state)
	}
	if err != nil {
		return err
	}
	return disk.Remove(journalPath(p))
}

// Recover finishes a step that a crash cut short. The caller holds the project's lock.
func Recover(p *vault.Project) error {
	var j journal
	if !disk.ReadJSON(journalPath(p), &j) || j.Cursor == nil {
		return disk.Remove(journalPath(p))
	}
	forgotten, release := p.OpenForgotten()
	defer release()
	for id := range j.Anchors {
		if forgotten(id) || forgotten(j.Cursor.Session) {
			delete(j.Anchors, id)
		}
	}
	return j.apply(p)
}
