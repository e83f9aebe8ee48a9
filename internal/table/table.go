// Package table is an immutable hash table in one file. A lookup is two small
// reads and takes no lock, which no embedded database offers to a process that
// must never wait for a writer.
//
// The layout is a slot count, the slots (hash, offset, length, checksum), and
// then each key followed by its value.
package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"iter"
	"os"
	"slices"
)

const (
	headerSize = 4
	slotSize   = 16
	// slotsPerRead is enough for nearly every lookup, even of a key that is absent.
	slotsPerRead = 8
)

// ErrDamaged means that the table is not what Build wrote.
var ErrDamaged = errors.New("the lookup table is damaged")

var order = binary.LittleEndian

// Build encodes values by key.
func Build(values map[string][]byte) []byte {
	slots := uint32(2*len(values) + 1)
	start := headerSize + int(slots)*slotSize
	size := start
	for key, value := range values {
		size += len(key) + 1 + len(value)
	}
	out := make([]byte, start, size)
	order.PutUint32(out, slots)
	for key, value := range values {
		offset := len(out)
		out = append(append(append(out, key...), 0), value...)
		hash := sum([]byte(key))
		for at := hash % slots; ; at = (at + 1) % slots {
			if slot := out[headerSize+at*slotSize:]; order.Uint32(slot[4:]) == 0 {
				order.PutUint32(slot, hash)
				order.PutUint32(slot[4:], uint32(offset))
				order.PutUint32(slot[8:], uint32(len(out)-offset))
				order.PutUint32(slot[12:], sum(out[offset:]))
				break
			}
		}
	}
	return out
}

// Table reads what Build wrote.
type Table struct {
	source io.ReaderAt
	size   int64
	slots  uint32
}

// Open reads the table's header.
func Open(source io.ReaderAt, size int64) (*Table, error) {
	header := make([]byte, headerSize)
	if _, err := source.ReadAt(header, 0); err != nil {
		return nil, ErrDamaged
	}
	slots := order.Uint32(header)
	if slots == 0 || headerSize+int64(slots)*slotSize > size {
		return nil, ErrDamaged
	}
	return &Table{source, size, slots}, nil
}

// Get returns the value of key, or nil when there is none.
func (t *Table) Get(key string) ([]byte, error) {
	hash := sum([]byte(key))
	for slot := range t.slotsFrom(hash % t.slots) {
		offset, length := int64(order.Uint32(slot[4:])), int64(order.Uint32(slot[8:]))
		if offset == 0 {
			return nil, nil
		}
		if offset+length > t.size {
			break
		}
		if order.Uint32(slot) != hash {
			continue
		}
		entry := make([]byte, length)
		if _, err := t.source.ReadAt(entry, offset); err != nil || sum(entry) != order.Uint32(slot[12:]) {
			break
		}
		if value, found := bytes.CutPrefix(entry, append([]byte(key), 0)); found {
			return value, nil
		}
	}
	return nil, ErrDamaged
}

// GetFrom is Get for one key of the table in a file.
func GetFrom(path, key string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	t, err := Open(file, info.Size())
	if err != nil {
		return nil, err
	}
	return t.Get(key)
}

// slotsFrom yields each slot once, going round from one. It ends early if a read fails.
func (t *Table) slotsFrom(at uint32) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for left := t.slots; left > 0; {
			count := min(slotsPerRead, left, t.slots-at)
			slots := make([]byte, count*slotSize)
			if _, err := t.source.ReadAt(slots, headerSize+int64(at)*slotSize); err != nil {
				return
			}
			for slot := range slices.Chunk(slots, slotSize) {
				if !yield(slot) {
					return
				}
			}
			left -= count
			at = (at + count) % t.slots
		}
	}
}

// All calls visit with each key and its value, in no order. Keys must have no NUL in them.
func (t *Table) All(visit func(key string, value []byte)) error {
	data := make([]byte, t.size)
	if _, err := t.source.ReadAt(data, 0); err != nil {
		return ErrDamaged
	}
	for slot := range slices.Chunk(data[headerSize:headerSize+t.slots*slotSize], slotSize) {
		offset := int64(order.Uint32(slot[4:]))
		end := offset + int64(order.Uint32(slot[8:]))
		if offset == 0 {
			continue
		}
		if end > t.size || sum(data[offset:end]) != order.Uint32(slot[12:]) {
			return ErrDamaged
		}
		key, value, _ := bytes.Cut(data[offset:end], []byte{0})
		visit(string(key), value)
	}
	return nil
}

func sum(data []byte) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write(data)
	return hash.Sum32()
}
