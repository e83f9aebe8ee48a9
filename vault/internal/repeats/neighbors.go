package repeats

import (
	"maps"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/vault"
)

// perKey is how many of the latest conclusions under a key are looked at. The
// limit keeps the cost of one comparison from growing with the vault.
const perKey = 25

// neighbors finds the conclusions that share a claim, a record, a file or a word.
type neighbors struct {
	byKey map[string][]string
	// assumers has the conclusions with a premise that has no check, by that premise's terms.
	assumers map[string][]string
	// unsplit holds the conclusions whose words are not yet in byKey. Splitting is
	// left until around is called, since most writes never need it.
	unsplit []*vault.Conclusion
}

// newNeighbors takes conclusions newest first.
func newNeighbors(all []*vault.Conclusion) *neighbors {
	n := &neighbors{byKey: map[string][]string{}, assumers: map[string][]string{}}
	for _, c := range slices.Backward(all) {
		n.add(c)
	}
	return n
}

func claimKey(claim string) string   { return "claim " + vault.Fingerprint(prose.WithoutTopic(claim)) }
func sourceKey(source string) string { return "source " + source }
func digestKey(digest string) string { return "digest " + digest }

// latest returns the last perKey ids.
func latest(ids []string) []string { return ids[max(0, len(ids)-perKey):] }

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
	words := append(rejectedOptions(c), statement(c))
	for _, premise := range assumed(c) {
		words = append(words, premise.Text)
	}
	return slices.Sorted(maps.Keys(prose.Subject(words...)))
}

func (n *neighbors) add(c *vault.Conclusion) {
	keys := append(placeKeys(c), claimKey(c.Claim), sourceKey(c.Source), digestKey(c.Digest))
	for _, key := range keys {
		n.byKey[key] = append(n.byKey[key], c.ID)
	}
	for _, premise := range c.Premises {
		if premise.Check == nil {
			for term := range prose.Subject(premise.Text) {
				n.assumers[term] = append(n.assumers[term], c.ID)
			}
		}
	}
	words := vault.Proposal{Claim: statement(c), Why: c.Why, Premises: c.Premises, Rejected: c.Rejected}
	n.unsplit = append(n.unsplit, &vault.Conclusion{Header: c.Header, Proposal: words})
}

// assuming lists the latest few ids with a premise that has no check and shares a term with c's claim.
func (n *neighbors) assuming(c *vault.Conclusion) (ids []string) {
	if len(n.assumers) == 0 {
		return nil
	}
	for _, term := range slices.Sorted(maps.Keys(prose.Subject(statement(c)))) {
		ids = append(ids, latest(n.assumers[term])...)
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
	reason := slices.Collect(maps.Keys(prose.Subject(c.Why)))
	for _, key := range slices.Concat(placeKeys(c), wordKeys(c), reason) {
		ids := n.byKey[key]
		for _, id := range latest(ids) {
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
