package catalog

import (
	"cmp"
	"maps"
	"slices"

	"kedge/vault"
	"kedge/vault/internal/nearkey"
)

const nearest = nearkey.PerKey

// Near lists the latest few conclusions, retired ones too, that have a key of package nearkey. Newest are first.
func (c *Catalog) Near(key string) []string {
	if nearkey.IsExact(key) {
		return c.list(keySame + key)
	}
	ids := c.list(keyNear + key)
	return ids[:min(len(ids), nearest)]
}

// Assuming lists a few conclusions whose premises have most words in common with some text.
func (c *Catalog) Assuming(said string) []string {
	shared := map[string]float64{}
	for _, key := range nearkey.Premised(said) {
		ids := c.Near(key)
		for _, id := range ids {
			shared[id] += 1 + 1/float64(len(ids))
		}
	}
	ids := slices.Sorted(maps.Keys(shared))
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(shared[b], shared[a]) })
	return ids[:min(len(ids), 2*nearest)]
}

func (r *record) addNeighbors(c *vault.Conclusion) {
	for _, key := range nearkey.Of(c) {
		if nearkey.IsExact(key) {
			r.add(keySame + key)
		} else {
			r.add(keyNear + key)
		}
	}
}
