package repeats

import (
	"slices"

	"kedge/internal/prose"
	"kedge/vault"
)

func isMark(c *vault.Conclusion) bool { return slices.Contains(c.Tags, vault.MarkTag) }

// readByRules is true if nobody has compared c with what is known. A model and
// those who write whole proposals name their own links.
func readByRules(c *vault.Conclusion) bool { return c.Origin == vault.ByRules || isMark(c) }

// takesSides is false for a conclusion that reports or asks, and so chooses nothing.
func takesSides(c *vault.Conclusion) bool {
	return c.Origin != vault.ByTools && c.Kind != vault.Gotcha && c.Kind != vault.Question
}

// stance reads a conclusion once for each write.
func (d *Detector) stance(c *vault.Conclusion) prose.Stance {
	stance, read := d.stances[c.ID]
	if !read {
		stance = prose.StanceOf(statement(c), rejectedOptions(c)...)
		d.stances[c.ID] = stance
	}
	return stance
}

func rejectedOptions(c *vault.Conclusion) (options []string) {
	for _, rejected := range c.Rejected {
		options = append(options, rejected.Option)
	}
	return options
}

// reversal says how clearly the later of two conclusions goes back on the earlier.
func (d *Detector) reversal(c, other *vault.Conclusion) prose.Certainty {
	if !readByRules(c) || !takesSides(c) || !takesSides(other) {
		return prose.Unrelated
	}
	if other.Created.After(c.Created.Time) {
		// Sessions can be read out of order, and the earlier word must not retire the later.
		return min(d.stance(other).Overturns(d.stance(c)), prose.Likely)
	}
	certainty := d.stance(c).Overturns(d.stance(other))
	if certainty < prose.Certain && sharesRecord(c, other) {
		// Things said in one breath are meant to stand together.
		return prose.Unrelated
	}
	return certainty
}

// linkReversals links c to the conclusions that it goes back on. It supersedes
// only where one alone is clearly meant. A mark never does, since its author is
// at hand to say so.
func (d *Detector) linkReversals(c *vault.Conclusion, others []*vault.Conclusion) {
	found := map[prose.Certainty][]*vault.Conclusion{}
	for _, other := range others {
		if !linksTo(c, other) {
			certainty := d.reversal(c, other)
			found[certainty] = append(found[certainty], other)
		}
	}
	contested := slices.Concat(found[prose.Certain], found[prose.Likely])
	if len(contested) == 0 && len(found[prose.Possible]) == 1 {
		// A word that many claims have is no sign that any of them chose it.
		contested = found[prose.Possible]
	}
	if len(found[prose.Certain]) == 1 && !isMark(c) {
		addLink(c, vault.Supersedes, contested[0], "a change of mind")
		contested = contested[1:]
	}
	for _, other := range contested {
		addLink(c, vault.Contradicts, other, "it seems to be a change of mind")
	}
}

func linksTo(c, other *vault.Conclusion) bool {
	return slices.ContainsFunc(c.Links, func(l vault.Link) bool { return l.To == other.ID })
}
