package hashfile

import (
	"bytes"
	"os"
)

// Reader looks keys up in a map as it was when it was opened. A file that cannot be read counts as empty.
type Reader struct {
	appended []byte
	// sorted is nil if there is no such file, and count is the number of its entries.
	sorted *os.File
	count  int64
	block  []byte
}

// Open returns a reader, which the caller closes.
func (m Map) Open() *Reader {
	r := &Reader{}
	r.appended, _ = os.ReadFile(m.appended())
	info, err := os.Stat(m.sorted())
	if err != nil {
		return r
	}
	r.sorted, err = os.Open(m.sorted())
	if err == nil {
		r.count = info.Size() / entrySize
		r.block = make([]byte, blockEntries*entrySize)
	}
	return r
}

// Close lets go of the map's files.
func (r *Reader) Close() {
	if r.sorted != nil {
		_ = r.sorted.Close()
	}
}

// Get returns the number of a key.
func (r *Reader) Get(key uint64) (value uint64, found bool) {
	value, found = scan(r.appended, key)
	if found || r.count == 0 {
		return value, found
	}
	low := int64(0)
	for high := r.count; high-low > blockEntries; {
		middle := low + (high-low)/2
		_, _ = r.sorted.ReadAt(r.block[:entrySize], middle*entrySize)
		if order.Uint64(r.block) <= key {
			low = middle
		} else {
			high = middle
		}
	}
	n, _ := r.sorted.ReadAt(r.block, low*entrySize)
	return scan(r.block[:n], key)
}

// scan finds a key among entries in any order.
func scan(data []byte, key uint64) (value uint64, found bool) {
	wanted := order.AppendUint64(nil, key)
	for at := 0; ; at++ {
		next := bytes.Index(data[at:], wanted)
		at += next
		if next < 0 || at+entrySize > len(data) {
			return 0, false
		}
		if at%entrySize == 0 {
			return order.Uint64(data[at+8:]), true
		}
	}
}
