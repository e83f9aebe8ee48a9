package hashfile

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAMapHoldsWhatWasAddedAndNotDeleted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m := Map(filepath.Join(t.TempDir(), "new", "map"))
	var all []Entry
	for _, count := range []int{1, 10, 300, 3, 5000, 200, 100, 7} {
		for range count {
			all = append(all, Entry{Key: random.Uint64(), Value: uint64(len(all))})
		}
		must(t, m.Add(all[len(all)-count:]))
		expect(t, m, all, func(Entry) bool { return true })
	}
	reader := m.Open()
	if len(reader.appended) == 0 || len(reader.appended) > int(reader.count)*entrySize/mergeShare {
		t.Errorf("%d bytes are unsorted beside %d sorted entries", len(reader.appended), reader.count)
	}
	reader.Close()
	must(t, m.DeleteFunc(func(e Entry) bool { return e.Value%2 == 0 }))
	expect(t, m, all, func(e Entry) bool { return e.Value%2 == 1 })
}

func expect(t *testing.T, m Map, entries []Entry, held func(Entry) bool) {
	t.Helper()
	reader := m.Open()
	defer reader.Close()
	for _, e := range entries {
		value, found := reader.Get(e.Key)
		if found != held(e) || found && value != e.Value {
			t.Fatalf("%v: got %d and %t", e, value, found)
		}
		if _, found := reader.Get(e.Value); found {
			t.Fatalf("the number of %v was taken for a key", e)
		}
	}
}

func TestATornEntryIsWrittenOver(t *testing.T) {
	m := Map(filepath.Join(t.TempDir(), "map"))
	entries := []Entry{{Key: 101, Value: 1}, {Key: 102, Value: 2}}
	must(t, os.WriteFile(string(m), Encode(nil, entries...)[:entrySize+10], 0o600))
	expect(t, m, entries, func(e Entry) bool { return e.Key == 101 })
	must(t, m.Add(entries[1:]))
	expect(t, m, entries, func(Entry) bool { return true })
}
