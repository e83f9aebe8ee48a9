package capture

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strconv"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

// A sighting is the hash of a record, the hash of its session, and the day.
const (
	sightingSize = 16
	shards       = 64
)

var order = binary.LittleEndian

// seen is the set of the records that a project has filed. It is split into
// shards, so that a hook reads only a few small files.
type seen struct {
	project *vault.Project
	loaded  [shards]map[uint64]uint32
	// added holds the sightings that are not on disk yet.
	added []byte
}

func newSeen(p *vault.Project) *seen { return &seen{project: p} }

func (s *seen) path(shard uint64) string {
	return s.project.Path("state", "seen", strconv.FormatUint(shard, 10))
}

func (s *seen) read(shard uint64) []byte {
	data, _ := os.ReadFile(s.path(shard))
	return data[:len(data)-len(data)%sightingSize]
}

func sessionHash(session string) uint32 { return uint32(ident.Hash(session)) }

func today() uint32 { return uint32(time.Now().Unix() / 86400) }

// first notes a key and reports whether it is new. If not, by is the hash of
// the session that it was seen in.
func (s *seen) first(session string, key ...string) (isNew bool, by uint32) {
	hash := ident.Hash(key...)
	shard := &s.loaded[hash%shards]
	if *shard == nil {
		*shard = map[uint64]uint32{}
		for sighting := range slices.Chunk(s.read(hash%shards), sightingSize) {
			(*shard)[order.Uint64(sighting)] = order.Uint32(sighting[8:])
		}
	}
	if by, known := (*shard)[hash]; known {
		return false, by
	}
	by = sessionHash(session)
	(*shard)[hash] = by
	s.added = order.AppendUint32(order.AppendUint32(order.AppendUint64(s.added, hash), by), today())
	return true, by
}

// store appends sightings. Storing the same ones twice does no harm.
func (s *seen) store(sightings []byte) error {
	var byShard [shards][]byte
	for sighting := range slices.Chunk(sightings[:len(sightings)-len(sightings)%sightingSize], sightingSize) {
		shard := order.Uint64(sighting) % shards
		byShard[shard] = append(byShard[shard], sighting...)
	}
	for shard, data := range byShard {
		if len(data) == 0 {
			continue
		}
		f, err := disk.Open(s.path(uint64(shard)), os.O_WRONLY, disk.Private)
		if err != nil {
			return err
		}
		info, err := f.Stat()
		if err == nil {
			// This writes over a sighting that a full disk cut short.
			_, err = f.WriteAt(data, info.Size()-info.Size()%sightingSize)
		}
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (s *seen) expire(before time.Time) error {
	for shard := range uint64(shards) {
		all := s.read(shard)
		var kept []byte
		for sighting := range slices.Chunk(all, sightingSize) {
			if int64(order.Uint32(sighting[12:]))*86400 >= before.Unix()-86400 {
				kept = append(kept, sighting...)
			}
		}
		if len(kept) < len(all) {
			if err := disk.Write(s.path(shard), kept, disk.Private); err != nil {
				return err
			}
		}
	}
	return nil
}
