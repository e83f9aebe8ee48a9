package capture

import (
	"strconv"
	"time"

	"kedge/internal/hashfile"
	"kedge/internal/ident"
	"kedge/vault"
)

const (
	shards        = 64
	secondsPerDay = 86400
)

// seen is the set of the records that a project has filed. A sighting maps the hash
// of a record to the hash of its session, in the low half, and the day, in the high.
// The set is split into shards, so that no merge or expiry has much to rewrite.
type seen struct {
	project *vault.Project
	readers map[uint64]*hashfile.Reader
	// fresh maps the keys that are not on disk yet to their sessions, and added holds their sightings.
	fresh map[uint64]uint32
	added []byte
}

func newSeen(p *vault.Project) *seen {
	return &seen{project: p, readers: map[uint64]*hashfile.Reader{}, fresh: map[uint64]uint32{}}
}

func (s *seen) close() {
	for _, reader := range s.readers {
		reader.Close()
	}
}

func seenShard(p *vault.Project, shard uint64) hashfile.Map {
	return hashfile.Map(p.Path("state", "seen", strconv.FormatUint(shard, 10)))
}

func sessionHash(session string) uint32 { return uint32(ident.Hash(session)) }

func dayOf(t time.Time) int64 { return t.Unix() / secondsPerDay }

// first notes a key and reports whether it is new. If not, by is the hash of
// the session that it was seen in.
func (s *seen) first(session string, key ...string) (isNew bool, by uint32) {
	hash := ident.Hash(key...)
	if by, known := s.find(hash); known {
		return false, by
	}
	by = sessionHash(session)
	s.fresh[hash] = by
	s.added = hashfile.Encode(s.added, hashfile.Entry{Key: hash, Value: uint64(dayOf(time.Now()))<<32 | uint64(by)})
	return true, by
}

// has reports whether a key has been noted.
func (s *seen) has(key ...string) bool {
	_, known := s.find(ident.Hash(key...))
	return known
}

func (s *seen) find(hash uint64) (by uint32, known bool) {
	if by, known := s.fresh[hash]; known {
		return by, true
	}
	shard := hash % shards
	if s.readers[shard] == nil {
		s.readers[shard] = seenShard(s.project, shard).Open()
	}
	value, known := s.readers[shard].Get(hash)
	return uint32(value), known
}

// storeSightings adds to the set on disk. Storing the same ones twice does no harm.
func storeSightings(p *vault.Project, sightings []byte) error {
	byShard := map[uint64][]hashfile.Entry{}
	for _, sighting := range hashfile.Decode(sightings) {
		shard := sighting.Key % shards
		byShard[shard] = append(byShard[shard], sighting)
	}
	for shard, entries := range byShard {
		if err := seenShard(p, shard).Add(entries); err != nil {
			return err
		}
	}
	return nil
}

// sightedBefore returns a test for the sightings of the days before a time's.
func sightedBefore(t time.Time) func(hashfile.Entry) bool {
	return func(sighting hashfile.Entry) bool { return int64(sighting.Value>>32) < dayOf(t) }
}
