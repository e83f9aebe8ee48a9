// Package packkey makes and reads the key under which a pack records that it
// told of an outdated note. The capture hook reads such keys, and does not link the pack.
package packkey

import (
	"strings"

	"kedge/internal/ident"
)

const outdatedMark = "!outdated!"

// Outdated is the key for a note and what was found, so that another finding is news again.
func Outdated(id, found string) string { return id + outdatedMark + ident.Of(found) }

// OutdatedNote returns the id of the note, if Outdated made the key, and otherwise the key.
func OutdatedNote(key string) (id string, ok bool) {
	id, _, ok = strings.Cut(key, outdatedMark)
	return id, ok
}
