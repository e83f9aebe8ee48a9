package catalog

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"kedge/internal/table"
)

// A layer is an immutable table of records and of lists. A record is a conclusion, a concept, the
// events of a subject, or a file that could not be read. Its key is its name: a letter for its kind,
// and an id. The highest layer that has a name has the record, and an empty one is a removal.
//
// A list's key starts with a slash. Each of its lines belongs to a record, and counts unless a
// higher layer has replaced that record.
const (
	kindNote    = "n"
	kindConcept = "c"
	kindEvents  = "e"
	kindUnread  = "u"

	// keyReplaces has the names of a layer's records that lower layers have too.
	keyReplaces = "replaces"
	// keyGroups has a line for each group of checks: its revision and its name.
	keyGroups = "groups"

	endOfLine = "\x00"
	// A list in cutAt is whole only under its key with this in front.
	wholePrefix = "/whole"
)

// line is an entry of a list. Its text is its order, the record's name and a value, with spaces between.
type line string

func (l line) name() string {
	_, rest, _ := strings.Cut(string(l), " ")
	name, _, _ := strings.Cut(rest, " ")
	return name
}

func (l line) id() string { return l.name()[1:] }

func (l line) value() string {
	_, rest, _ := strings.Cut(string(l), " ")
	_, value, _ := strings.Cut(rest, " ")
	return value
}

func splitLines(list []byte) (lines []line) {
	for text := range strings.SplitSeq(string(list), endOfLine) {
		if text != "" {
			lines = append(lines, line(text))
		}
	}
	return lines
}

func joinLines(lines []line) (list []byte) {
	for _, l := range lines {
		list = append(append(list, l...), endOfLine...)
	}
	return list
}

// layerInfo is what the manifest says of a layer.
type layerInfo struct {
	File string
	Size int64
	Sum  uint32
	// Made is when its newest record was made, in nanoseconds.
	Made int64
}

type layer struct {
	layerInfo
	table *table.Table
	// source is a file, or the bytes of a layer that has not been saved.
	source io.ReaderAt
	// replaced caches keyReplaces.
	replaced map[string]bool
	once     sync.Once
}

func openLayer(info layerInfo, source io.ReaderAt) (*layer, error) {
	t, err := table.Open(source, info.Size)
	return &layer{layerInfo: info, table: t, source: source}, err
}

func (l *layer) close() {
	if file, ok := l.source.(*os.File); ok {
		_ = file.Close()
	}
}

func (l *layer) reader() io.Reader { return io.NewSectionReader(l.source, 0, l.Size) }

// sound reads it all, so that damage anywhere is found.
func (l *layer) sound() bool {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, l.reader())
	return err == nil && sum.Sum32() == l.Sum
}

// draft is a layer that is being made.
type draft struct {
	records  map[string][]byte
	lists    map[string][]line
	replaces map[string]bool
	size     int
	made     int64
}

func newDraft() *draft {
	return &draft{records: map[string][]byte{}, lists: map[string][]line{}, replaces: map[string]bool{}}
}

// add takes a record whose name the draft does not have yet.
func (d *draft) add(r *record) {
	d.records[r.name] = r.value
	d.size += len(r.value)
	for _, e := range r.entries {
		d.lists[e.key] = append(d.lists[e.key], e.line)
		d.size += len(e.key) + len(e.line)
	}
}

// addBeneath takes what a lower layer has and the draft has not replaced.
func (d *draft) addBeneath(l *layer) error {
	records := map[string][]byte{}
	var replaces []string
	err := l.table.All(func(key string, value []byte) {
		switch {
		case key == keyReplaces:
			replaces = strings.Fields(string(value))
		case key == keyGroups || cutAt[key] > 0:
			// encode makes these again.
		case key[0] == '/':
			key = strings.TrimPrefix(key, wholePrefix)
			for _, line := range splitLines(value) {
				if !d.replaces[line.name()] {
					d.lists[key] = append(d.lists[key], line)
				}
			}
		default:
			records[key] = value
		}
	})
	for name, value := range records {
		if !d.replaces[name] {
			d.records[name] = value
		}
		delete(d.replaces, name)
	}
	for _, name := range replaces {
		d.replaces[name] = true
	}
	d.made = max(d.made, l.Made)
	return err
}

// encode returns the draft as a layer in memory.
func (d *draft) encode() (*layer, error) {
	values := d.records
	var groups []string
	for key, lines := range d.lists {
		slices.Sort(lines)
		if strings.HasPrefix(key, keyNear) {
			lines = lines[:min(len(lines), nearest)]
		}
		if cut := cutAt[key]; cut > 0 {
			values[wholePrefix+key] = joinLines(lines)
			lines = lines[:min(len(lines), cut)]
		}
		values[key] = joinLines(lines)
		if name, isGroup := strings.CutPrefix(key, keyGroup); isGroup {
			groups = append(groups, fmt.Sprintf("%d %s%s", sumOf(lines), name, endOfLine))
		}
	}
	slices.Sort(groups)
	values[keyGroups] = []byte(strings.Join(groups, ""))
	values[keyReplaces] = []byte(strings.Join(slices.Collect(maps.Keys(d.replaces)), " "))
	data := table.Build(values)
	return openLayer(layerInfo{Size: int64(len(data)), Sum: crc32.ChecksumIEEE(data), Made: d.made}, bytes.NewReader(data))
}

// sumOf hashes some texts so that the hashes of any split of them add up to it.
func sumOf[T ~string](texts []T) (sum uint64) {
	for _, text := range texts {
		hash := fnv.New64a()
		_, _ = io.WriteString(hash, string(text))
		// FNV alone would let a byte that goes up in one text cancel one that goes down in another.
		mixed := hash.Sum64() * 0x9e3779b97f4a7c15
		sum += mixed ^ mixed>>29
	}
	return sum
}
