package boundary

import (
	"maps"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/vault"
)

// Looking only at the latest few under each key keeps adding linear.
const perKey = 25

// neighbors finds the conclusions that share a claim, a record, a file or a word.
type neighbors struct {
	byKey map[string][]string
	// assumers has the conclusions with a premise in words, by its terms.
	assumers map[string][]string
	// Words are indexed on first use, since only distilled proposals need them.
	unsplit []*vault.Conclusion
}

func (w *Writer) nearby() *neighbors {
	if w.neighbors == nil {
		w.neighbors = &neighbors{byKey: map[string][]string{}, assumers: map[string][]string{}}
		for _, c := range slices.Backward(w.catalog.All()) {
			w.neighbors.add(c)
		}
	}
	return w.neighbors
}

func claimKey(c *vault.Conclusion) string { return "claim " + vault.Fingerprint(c.Claim) }

func placeKeys(c *vault.Conclusion) (keys []string) {
	for _, e := range c.Evidence {
		if e.Record != "" {
			keys = append(keys, "record "+e.Record)
		}
	}
	for _, file := range c.Paths() {
		keys = append(keys, "file "+file)
	}
	return keys
}

func wordKeys(c *vault.Conclusion) []string {
	words := []string{c.Claim}
	for _, premise := range c.Premises {
		words = append(words, premise.Text)
	}
	return slices.Sorted(maps.Keys(prose.Subject(words...)))
}

func (n *neighbors) add(c *vault.Conclusion) {
	for _, key := range append(placeKeys(c), claimKey(c), "source "+c.Source, "digest "+c.Digest) {
		n.byKey[key] = append(n.byKey[key], c.ID)
	}
	for _, premise := range c.Premises {
		if premise.Check == nil {
			for term := range prose.Subject(premise.Text) {
				n.assumers[term] = append(n.assumers[term], c.ID)
			}
		}
	}
	n.unsplit = append(n.unsplit, &vault.Conclusion{Header: c.Header, Proposal: vault.Proposal{Claim: c.Claim, Premises: c.Premises}})
}

// assuming lists the latest few ids with a premise in words that c's claim touches.
func (n *neighbors) assuming(c *vault.Conclusion) (ids []string) {
	if len(n.assumers) == 0 {
		return nil
	}
	for _, term := range slices.Sorted(maps.Keys(prose.Subject(c.Claim))) {
		ids = append(ids, n.assumers[term][max(0, len(n.assumers[term])-perKey):]...)
	}
	return vault.Distinct(ids)
}

// around lists the ids that share most keys with c, closest first.
func (n *neighbors) around(c *vault.Conclusion) []string {
	for _, other := range n.unsplit {
		for _, key := range wordKeys(other) {
			n.byKey[key] = append(n.byKey[key], other.ID)
		}
	}
	n.unsplit = nil
	closeness := map[string]float64{}
	for _, key := range slices.Concat(placeKeys(c), wordKeys(c), slices.Collect(maps.Keys(prose.Subject(c.Why)))) {
		ids := n.byKey[key]
		for _, id := range ids[max(0, len(ids)-perKey):] {
			closeness[id] += 1 + 1/float64(len(ids))
			if strings.HasPrefix(key, "record ") {
				closeness[id] += 100
			}
		}
	}
	ids := slices.Sorted(maps.Keys(closeness))
	slices.SortStableFunc(ids, func(a, b string) int { return int(1000 * (closeness[b] - closeness[a])) })
	return ids[:min(len(ids), 2*perKey)]
}
