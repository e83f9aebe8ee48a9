package repeats

import (
	"cmp"
	"maps"
	"slices"

	"kedge/vault"
	"kedge/vault/internal/nearkey"
)

// withKey lists the conclusions under a key, newest first: those of this write, then the stored.
func (d *Detector) withKey(key string) []string {
	added := d.added[key]
	if !nearkey.IsExact(key) {
		added = added[max(0, len(added)-nearkey.PerKey):]
	}
	added = slices.Clone(added)
	slices.Reverse(added)
	ids := append(added, d.known.Near(key)...)
	if nearkey.IsExact(key) {
		return vault.Distinct(ids)
	}
	return ids[:min(len(ids), nearkey.PerKey)]
}

func (d *Detector) oldestFirst(key string) []string {
	ids := d.withKey(key)
	slices.Reverse(ids)
	return ids
}

// assuming lists the latest few ids with a premise that has no check and shares a word with c's claim.
func (d *Detector) assuming(c *vault.Conclusion) (ids []string) {
	for _, key := range nearkey.Assumed(statement(c)) {
		ids = append(ids, d.withKey(key)...)
	}
	return vault.Distinct(ids)
}

// around lists the ids that share most keys with c, closest first.
func (d *Detector) around(c *vault.Conclusion) []string {
	closeness := map[string]float64{}
	count := func(keys []string, weight float64) {
		for _, key := range vault.Distinct(keys) {
			ids := d.withKey(key)
			for _, id := range ids {
				closeness[id] += weight + 1/float64(len(ids))
			}
		}
	}
	said := statement(c) + "\n" + c.Why
	count(nearkey.Records(c), 100)
	count(slices.Concat(nearkey.Files(c), nearkey.Words(c), nearkey.Worded(c.Why), nearkey.Premised(said)), 1)
	count(nearkey.Reasoned(said), 0.5)
	ids := slices.Sorted(maps.Keys(closeness))
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(closeness[b], closeness[a]) })
	return ids[:min(len(ids), 2*nearkey.PerKey)]
}
