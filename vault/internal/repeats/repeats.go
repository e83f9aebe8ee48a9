// Package repeats compares a new conclusion with the known ones, to find what it
// repeats, amends or contradicts. It writes nothing: package boundary acts on
// its answers.
package repeats

import (
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/symptom"
	"kedge/internal/text"
	"kedge/internal/topic"
	"kedge/vault"
	"kedge/vault/check"
	"kedge/vault/internal/nearkey"
)

// How alike two claims' subjects must be, as a Jaccard index.
const (
	sameClaim   = 0.75
	sameSubject = 0.5
)

// Known is a project's conclusions as a write in progress sees them.
type Known interface {
	// Get returns a conclusion with the write's changes, or nil.
	Get(id string) *vault.Conclusion
	// Near lists the conclusions from before the write that have a key, newest first.
	Near(key string) []string
	// Changed reports whether the write has made or altered a conclusion.
	Changed(id string) bool
	// State returns what the log says of a conclusion, an anchor or a fingerprint.
	State(id string) vault.State
}

// Detector finds repeats for the length of one write.
type Detector struct {
	known Known
	judge *check.Judge
	// added has the conclusions that this write has stored, oldest first, by their keys.
	added   map[string][]string
	stances map[string]prose.Stance
}

// New returns a detector. The judge tells it which premises are already broken.
func New(known Known, judge *check.Judge) *Detector {
	return &Detector{known: known, judge: judge, added: map[string][]string{}, stances: map[string]prose.Stance{}}
}

// Add makes a newly stored conclusion known to later comparisons.
func (d *Detector) Add(c *vault.Conclusion) {
	for _, key := range vault.Distinct(nearkey.Of(c)) {
		d.added[key] = append(d.added[key], c.ID)
	}
}

// WithClaim lists the ids of the conclusions that make a claim, oldest first.
func (d *Detector) WithClaim(claim string) []string { return d.oldestFirst(nearkey.Claim(claim)) }

// WithSource lists the ids of the conclusions imported from a document, oldest first.
func (d *Detector) WithSource(source string) []string { return d.oldestFirst(nearkey.Source(source)) }

// WithDigest lists the ids of the imported conclusions with a digest, oldest first.
func (d *Detector) WithDigest(digest string) []string { return d.oldestFirst(nearkey.Digest(digest)) }

// Compare returns the known conclusion that c repeats. That one is either live,
// retired with the same quote, or Unwanted. If there is none, Compare gives c
// the links that its wording clearly calls for, and returns nil.
//
// distilled says that a model or a rule drew c from a session. Only then does a
// claim in other words count as a repeat: two claims that a person or an agent
// gave may differ on purpose.
func (d *Detector) Compare(c *vault.Conclusion, distilled bool) *vault.Conclusion {
	for _, id := range c.Linked(vault.Repeats) {
		named := d.known.Get(id)
		if named.Status.Live() || d.Unwanted(named) {
			return named
		}
	}
	c.Links = slices.DeleteFunc(c.Links, func(link vault.Link) bool { return link.Rel == vault.Repeats })
	if same := d.liveWithSameClaim(c); same != nil {
		return same
	}
	if !distilled {
		d.linkByWording(c, d.mayContradict(c))
		return nil
	}
	others := d.mayRepeat(c)
	if same := d.paraphrased(c, others); same != nil {
		return same
	}
	d.linkByWording(c, slices.DeleteFunc(others, retired))
	return nil
}

// Unwanted reports whether a person has dropped a conclusion.
func (d *Detector) Unwanted(c *vault.Conclusion) bool {
	return c.Status == vault.Dropped && !d.known.State(c.ID).Withdrawn
}

// Forgotten reports whether a person has had c's claim, one of its quotes or one
// of its anchors forgotten.
func (d *Detector) Forgotten(c *vault.Conclusion) bool {
	if d.known.State(vault.Fingerprint(c.Claim)).Forgotten {
		return true
	}
	return slices.ContainsFunc(c.Evidence, func(e vault.Evidence) bool {
		return d.known.State(vault.Fingerprint(e.Quote)).Forgotten || d.known.State(e.Anchor).Forgotten
	})
}

// IsReplay reports whether c is what superseded target, proposed once more.
func (d *Detector) IsReplay(c, target *vault.Conclusion) bool {
	return slices.ContainsFunc(d.known.State(target.ID).SupersededBy, func(id string) bool {
		successor := d.known.Get(id)
		return successor != nil && vault.Fingerprint(successor.Claim) == vault.Fingerprint(c.Claim)
	})
}

func retired(c *vault.Conclusion) bool { return !c.Status.Live() }

// liveWithSameClaim returns the newest one, unless c means to supersede it.
func (d *Detector) liveWithSameClaim(c *vault.Conclusion) *vault.Conclusion {
	for _, id := range slices.Backward(d.WithClaim(c.Claim)) {
		same := d.known.Get(id)
		if same != nil && same.Status.Live() && !slices.Contains(c.Linked(vault.Supersedes), id) {
			return same
		}
	}
	return nil
}

// mayContradict lists the live conclusions with a premise that c's claim touches
// and that has no check, so that nothing else would notice it failing. For a
// mark it adds every close conclusion.
func (d *Detector) mayContradict(c *vault.Conclusion) []*vault.Conclusion {
	ids := d.assuming(c)
	if isMark(c) {
		ids = vault.Distinct(append(ids, d.around(c)...))
	}
	return slices.DeleteFunc(d.getAll(ids), retired)
}

// mayRepeat lists the close conclusions, except those that c already links to as
// something different from itself.
func (d *Detector) mayRepeat(c *vault.Conclusion) []*vault.Conclusion {
	linked := func(id string) bool {
		return slices.ContainsFunc(c.Links, func(l vault.Link) bool { return l.To == id && l.Rel != vault.Extends })
	}
	return d.getAll(slices.DeleteFunc(d.around(c), linked))
}

func (d *Detector) getAll(ids []string) []*vault.Conclusion {
	var found []*vault.Conclusion
	for _, id := range ids {
		if c := d.known.Get(id); c != nil {
			found = append(found, c)
		}
	}
	return found
}

// paraphrased returns the first of others that says the same as c in other words,
// or was drawn from the same words. If c is a model's reading of what the offline
// rules found, it is no repeat: it gets a link that supersedes their version.
func (d *Detector) paraphrased(c *vault.Conclusion, others []*vault.Conclusion) *vault.Conclusion {
	claim := gist(c)
	subject := prose.Subject(claim)
	for _, other := range others {
		if other.Status.Live() && d.reversal(c, other) == prose.Certain || otherFailures(c, other) {
			continue
		}
		otherClaim := gist(other)
		likeness := subject.Likeness(prose.Subject(otherClaim))
		agrees := likeness >= sameSubject && prose.Agree(claim, otherClaim) &&
			!d.stance(c).Differs(d.stance(other)) && d.reversal(c, other) < prose.Likely
		saysSame := agrees && likeness >= sameClaim
		// One write may draw several conclusions from one sentence.
		sameWords := !d.known.Changed(other.ID) && sharesQuote(c, other)
		improves := c.Origin == vault.ByModel && other.Origin == vault.ByRules && other.Status == vault.Unreviewed
		switch {
		case d.Unwanted(other) && (sameWords || agrees):
			return other
		case improves && (sameWords || saysSame):
			addLink(c, vault.Supersedes, other, "the same words, read by a model")
		case sameWords && (other.Status != vault.Superseded || c.Origin == other.Origin):
			return other
		case saysSame && other.Status.Live():
			return other
		}
	}
	return nil
}

// otherFailures is true for two lessons from tools whose errors differ in a port, a code or a name.
func otherFailures(a, b *vault.Conclusion) bool {
	details := func(c *vault.Conclusion) []string { return symptom.Of(strings.Join(c.Cues, "\n")).Details }
	return a.Origin == vault.ByTools && b.Origin == vault.ByTools && !slices.Equal(details(a), details(b))
}

// statement is a claim without its topic.
func statement(c *vault.Conclusion) string { return topic.Without(c.Claim) }

// gist is a claim without its reason, if that leaves enough words to compare.
func gist(c *vault.Conclusion) string {
	claim, _ := prose.Reason(statement(c))
	if len(prose.Subject(claim)) >= 2 {
		return claim
	}
	return statement(c)
}

// sharesQuote is true when the main quote of one conclusion overlaps a quote of the other.
func sharesQuote(a, b *vault.Conclusion) bool {
	return mainQuoteIn(a, b) && (a.Origin != b.Origin || mainQuoteIn(b, a))
}

func mainQuoteIn(c, other *vault.Conclusion) bool {
	if len(c.Evidence) == 0 {
		return false
	}
	main := c.Evidence[0]
	words := text.Letters(main.Quote)
	return slices.ContainsFunc(other.Evidence, func(e vault.Evidence) bool {
		otherWords := text.Letters(e.Quote)
		return e.Record == main.Record && (strings.Contains(words, otherWords) || strings.Contains(otherWords, words))
	})
}

// Quotes reports whether c already quotes the same place as e.
func Quotes(c *vault.Conclusion, e vault.Evidence) bool {
	return slices.ContainsFunc(c.Evidence, func(known vault.Evidence) bool {
		return known.Record == e.Record && (e.Record != "" || known.Quote == e.Quote)
	})
}
