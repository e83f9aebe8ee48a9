package boundary

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

// Undo is what it takes to reverse a writer's changes.
type Undo struct {
	// files holds each touched file as it was, and written as it was left; nil for one that was not there.
	files, written map[string][]byte
	// statuses holds each conclusion as it was before its status changed.
	statuses []vault.Conclusion
	// settled holds the pairs whose contest was ended.
	settled [][2]*vault.Conclusion
	events  map[vault.Scope][]vault.Event
	// left holds each conclusion that an event names, as it was left.
	left map[string]Version
	// setup holds the files that prepared the repository, as they were.
	setup          map[string][]byte
	branch, commit string
	// wanted is false until Undoable is called, so that other writes read no files for it.
	wanted bool
}

// restoring is the event that gives a conclusion a status back.
var restoring = map[vault.Status]vault.Op{
	vault.Unreviewed: vault.OpRestored,
	vault.Kept:       vault.OpKept,
	vault.Dropped:    vault.OpDropped,
	vault.Lapsed:     vault.OpLapsed,
}

func (u *Undo) remember(path string) {
	if _, known := u.files[path]; u.wanted && !known {
		u.files[path], _ = os.ReadFile(path)
	}
}

// rememberUnshared has the undo end a conclusion's being shared. Only the event that makes
// it unreviewed does that, so the undo, which goes backwards, logs that and then keeps it.
func (u *Undo) rememberUnshared(c *vault.Conclusion) {
	u.statuses = append(u.statuses,
		vault.Conclusion{Header: c.Header, Status: vault.Kept},
		vault.Conclusion{Header: c.Header, Status: vault.Unreviewed})
}

// Undoable starts keeping what is needed to reverse the changes that follow.
// The result is complete once Write has returned.
func (w *Writer) Undoable() *Undo {
	w.tx.undo = Undo{
		files:   map[string][]byte{},
		written: map[string][]byte{},
		left:    map[string]Version{},
		setup:   map[string][]byte{},
		wanted:  true,
	}
	return &w.tx.undo
}

// completeUndo notes how the committed changes left things, while the lock is still held.
func (w *Writer) completeUndo() {
	u := &w.tx.undo
	if !u.wanted {
		return
	}
	u.events = w.tx.events
	u.branch, u.commit = w.project.Checkout.Head()
	for path := range u.files {
		u.written[path], _ = os.ReadFile(path)
	}
	for _, event := range slices.Concat(slices.Collect(maps.Values(u.events))...) {
		for _, id := range vault.Distinct([]string{event.Subject, event.Other}) {
			if c := w.tx.catalog.Get(id); c != nil {
				version := w.storedVersion(c)
				version.Findings = ""
				u.left[id] = version
			}
		}
	}
}

// Reverse puts files back, and logs events that cancel the earlier ones. Events in the
// repository's log are taken out of it instead, unless they have been committed.
// Write fails with ErrChanged if anything that is to be reversed has changed since.
func (w *Writer) Reverse(u *Undo) {
	w.refused = w.stillAsLeft(u)
	if w.refused != nil {
		return
	}
	for path, data := range u.files {
		if u.untouched(path) {
			w.tx.restore(path, data)
		}
	}
	logs := maps.Clone(u.events)
	if len(logs[vault.Shared]) > 0 && !w.committed(u) {
		w.refused = w.retract(u)
		delete(logs, vault.Shared)
	}
	w.cancel(u, logs)
}

func (u *Undo) untouched(path string) bool {
	now, _ := os.ReadFile(path)
	return bytes.Equal(now, u.written[path])
}

func (w *Writer) stillAsLeft(u *Undo) error {
	refuse := func(change string) error {
		return fmt.Errorf("that can no longer be undone (%s), so %w", change, ErrChanged)
	}
	branch, commit := w.project.Checkout.Head()
	switched := branch != u.branch || branch == "" && commit != u.commit
	if switched && len(u.events[vault.Shared]) > 0 {
		return refuse("it was done on another branch: switch back first")
	}
	for _, id := range slices.Sorted(maps.Keys(u.left)) {
		if changes := w.changesSince(id, u.left[id]); len(changes) > 0 {
			return refuse(ident.Short(id) + " has changed since: " + strings.Join(changes, "; "))
		}
	}
	for path := range u.files {
		// The other files are the watcher's records, which it may have renewed. Those are left as they are.
		if filepath.Ext(path) == ".md" && !u.untouched(path) {
			return refuse(filepath.Base(path) + " has changed since")
		}
	}
	return nil
}

// cancel logs the opposite of some events, in the logs that have them.
func (w *Writer) cancel(u *Undo, logs map[vault.Scope][]vault.Event) {
	record := func(op vault.Op, subject, other string) {
		var scopes []vault.Scope
		for scope, events := range logs {
			if slices.ContainsFunc(events, func(e vault.Event) bool { return e.Subject == subject }) {
				scopes = append(scopes, scope)
			}
		}
		w.tx.record(op, subject, other, scopes...)
	}
	for _, was := range slices.Backward(u.statuses) {
		if was.Status == vault.Superseded && len(was.SupersededBy) > 0 {
			record(vault.OpSuperseded, was.ID, was.SupersededBy[0])
		} else {
			record(restoring[was.Status], was.ID, "")
		}
	}
	for _, both := range u.settled {
		record(vault.OpContested, both[0].ID, both[1].ID)
	}
	for _, event := range slices.Concat(logs[vault.InProject], logs[vault.Shared]) {
		if event.Op == vault.OpDismissed {
			record(vault.OpUndismissed, event.Subject, "")
		}
	}
}

// restore gives a file its earlier content, or removes it if it had none.
func (tx *transaction) restore(path string, data []byte) {
	if data != nil {
		tx.put(path, data)
	} else if disk.Exists(path) {
		tx.remove(path)
	}
}
