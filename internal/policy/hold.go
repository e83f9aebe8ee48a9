package policy

import (
	"errors"
	"path/filepath"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

const holdsDir = "paused"

// Hold says that a hook saw a session paused. It keeps the session paused for
// every reader, until what was said has been passed over at the next prompt.
type Hold struct {
	Session
	// Own is true if the session's environment is the cause, which no command can change.
	Own bool `json:"own,omitempty"`
	// Resumed is true once `kedge resume` has passed over the main transcript.
	// The hold is then only on subagents.
	Resumed bool `json:"resumed,omitempty"`

	path string
}

// HoldOn returns the hold on a session, or nil.
func HoldOn(home vault.Home, session string) (found *Hold, err error) {
	for _, path := range places(home, holdsDir, ident.Safe(session)) {
		hold := &Hold{path: path}
		err := readJSON(path, hold)
		if absent(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		hold.ID = session
		if found == nil || found.Resumed {
			found = hold
		}
	}
	return found, nil
}

// Holds lists the holds that can be read.
func Holds(home vault.Home) (holds []*Hold) {
	for _, dir := range places(home, holdsDir) {
		for _, session := range disk.Names(dir) {
			hold := &Hold{path: filepath.Join(dir, session)}
			if readJSON(hold.path, hold) == nil {
				hold.ID = session
				holds = append(holds, hold)
			}
		}
	}
	return holds
}

// Seen is when a hook last saw the session paused, or `kedge resume` ended that.
func (h *Hold) Seen() time.Time { return disk.Modified(h.path) }

// Resume narrows a hold to the session's subagents.
func (h *Hold) Resume() error {
	h.Resumed = true
	return disk.WriteJSON(h.path, h)
}

// Release ends the hold on a session.
func Release(home vault.Home, session string) (err error) {
	for _, path := range places(home, holdsDir, ident.Safe(session)) {
		if disk.Exists(path) {
			err = errors.Join(err, disk.Remove(path))
		}
	}
	return err
}
