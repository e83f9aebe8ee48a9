// Package hashfile maps hashes to numbers on disk, so that neither a lookup nor an
// addition reads or writes the whole map.
//
// A map is two files of 16-byte entries. New entries are appended to the first, in
// no order. Once that is a fixed share of the whole it is merged into the second,
// which is sorted, so each entry is rewritten only a few times on average.
package hashfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"

	"kedge/internal/disk"
)

const (
	entrySize = 16
	// Appended entries are merged when they pass both minMerge bytes and 1/mergeShare of the sorted ones.
	minMerge   = 4 << 10
	mergeShare = 16
	// A search reads this many entries at once, instead of halving them further.
	blockEntries = 256
)

var order = binary.LittleEndian

// Entry is a hash and its number.
type Entry struct{ Key, Value uint64 }

// Encode appends entries to data, as they are in a file.
func Encode(data []byte, entries ...Entry) []byte {
	for _, e := range entries {
		data = order.AppendUint64(data, e.Key)
		data = order.AppendUint64(data, e.Value)
	}
	return data
}

// Decode is the inverse of Encode. It drops an entry that is cut short.
func Decode(data []byte) []Entry {
	entries := make([]Entry, len(data)/entrySize)
	for i := range entries {
		entries[i] = Entry{order.Uint64(data[i*entrySize:]), order.Uint64(data[i*entrySize+8:])}
	}
	return entries
}

// Map is the path of a map. One without files is empty. Its writers hold a lock of their own.
type Map string

func (m Map) appended() string { return string(m) }

func (m Map) sorted() string { return string(m) + ".sorted" }

// Stamp changes whenever one of the map's files does.
func (m Map) Stamp() string { return disk.Stamp(m.appended()) + " " + disk.Stamp(m.sorted()) }

// Add stores entries. Storing the same ones twice does no harm.
func (m Map) Add(entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	size, err := m.append(entries)
	if err != nil || size <= minMerge {
		return err
	}
	info, err := os.Stat(m.sorted())
	if err == nil && size <= info.Size()/mergeShare {
		return nil
	}
	return m.DeleteFunc(func(Entry) bool { return false })
}

// append returns the new size of the file.
func (m Map) append(entries []Entry) (size int64, err error) {
	f, err := disk.Open(m.appended(), os.O_WRONLY, disk.Private)
	if err != nil {
		return 0, err
	}
	info, err := f.Stat()
	if err == nil {
		// This writes over an entry that a full disk cut short.
		size = info.Size() - info.Size()%entrySize
		_, err = f.WriteAt(Encode(nil, entries...), size)
	}
	return size + int64(len(entries))*entrySize, errors.Join(err, f.Close())
}

// All reads every entry.
func (m Map) All() ([]Entry, error) {
	var entries []Entry
	for _, path := range []string{m.sorted(), m.appended()} {
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		entries = append(entries, Decode(data)...)
	}
	return entries, nil
}

// DeleteFunc removes the entries that unwanted is true for, and merges the rest. A
// crash between its two writes only leaves some entries in both files.
func (m Map) DeleteFunc(unwanted func(Entry) bool) error {
	entries, err := m.All()
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, unwanted)
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
	entries = slices.Compact(entries)
	if err := disk.Write(m.sorted(), Encode(nil, entries...), disk.Private); err != nil {
		return err
	}
	return disk.Remove(m.appended())
}
