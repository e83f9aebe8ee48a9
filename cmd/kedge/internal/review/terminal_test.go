//go:build unix

package review

import (
	"testing"

	"kedge/vault"
)

func TestTheTerminalActsOnlyOnWhatItShowed(t *testing.T) {
	d := newDesk(t, 0)
	s := &screen{ctx: d.Context(), workspace: d.w, left: 10}
	id := d.notes[0]
	s.advance(id)
	_, err := Do(d.Context(), d.w, Action{Verb: Drop, ID: id})
	d.Must(err)
	s.press("k")
	d.Has(s.message, "it is now dropped")

	other := s.item.ID
	s.press("k")
	d.editOutside(d.show(other))
	s.press("u")
	d.Has(s.message, "can no longer be undone", "its text was edited")
	if first, second := d.Get(id).Status, d.Get(other).Status; first != vault.Dropped || second != vault.Kept {
		t.Errorf("got %s and %s, want dropped and kept", first, second)
	}
}
