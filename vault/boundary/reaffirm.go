package boundary

import (
	"fmt"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/vault"
)

// formerReason opens a reason that has lost its premise and was not replaced.
const formerReason = "Former reason, whose premise has failed: "

// Reaffirmation is what a person adds in saying that a claim still stands.
type Reaffirmation struct {
	Premises []vault.Premise
	// Why replaces the reason, unless it is empty.
	Why string
}

// Reaffirm is ReaffirmWith, for new premises alone.
func (w *Writer) Reaffirm(c *vault.Conclusion, premises []vault.Premise) (string, error) {
	return w.ReaffirmWith(c, Reaffirmation{Premises: premises})
}

// ReaffirmWith says that a claim stands although something under it changed. The
// premises that broke, fell due or are in doubt are taken away and the given ones
// added, and a cited value that changed is replaced in its words. A reason that
// rested on such a premise is replaced, or else labelled as a former one. It returns
// the conclusion's id, which is new if the old one was shared.
func (w *Writer) ReaffirmWith(c *vault.Conclusion, r Reaffirmation) (string, error) {
	if !c.Status.Live() {
		return "", fmt.Errorf("%s is %s: `kedge keep` brings it back first", c.ID, c.Status)
	}
	whole, err := vault.ReadConclusion(c.Path)
	if err != nil {
		return "", err
	}
	whole.Scope = c.Scope
	whole.Status = c.Status
	whole.Citations = c.Citations
	whole.Cited = c.Cited
	w.judge.Apply(whole)
	confirm(whole)
	opponents := w.opponents(c)
	lost := LostReason(whole, opponents, r.Premises) != ""
	w.replaceReason(whole, strings.TrimSpace(r.Why), lost)

	doubted := doubtedPremises(c, opponents)
	gone := func(p vault.Premise) bool { return failed(p) || slices.Contains(doubted, p.Text) }
	whole.Premises = append(slices.DeleteFunc(whole.Premises, gone), r.Premises...)
	for i := range whole.Rejected {
		rejected := &whole.Rejected[i]
		restedOnIt := func(p vault.Premise) bool { return failed(p) && restsOn(rejected.Because, p) }
		if slices.ContainsFunc(rejected.Premises, restedOnIt) {
			rejected.Because = asFormer(rejected.Because)
		}
		rejected.Premises = slices.DeleteFunc(rejected.Premises, failed)
	}
	id, err := w.revise(c, whole, true)
	if err != nil {
		return id, err
	}
	for _, news := range opponents {
		if news.DoubtedPremise(c.ID) != "" {
			w.endContest(c, news)
		}
	}
	return id, nil
}

// LostReason returns the reason of a judged conclusion if it rests on a premise
// that reaffirming takes away, and otherwise "". The opponents are those that
// contest it. A premise that is among the added ones is only renewed.
func LostReason(c *vault.Conclusion, opponents []*vault.Conclusion, added []vault.Premise) string {
	_, grounds := prose.Grounds(c.Claim)
	reason := joinReasons(grounds, c.Why)
	if strings.HasPrefix(c.Why, formerReason) {
		return ""
	}
	removed := slices.DeleteFunc(slices.Clone(c.Premises), func(p vault.Premise) bool { return !failed(p) })
	for _, words := range doubtedPremises(c, opponents) {
		removed = append(removed, vault.Premise{Text: words})
	}
	for _, premise := range removed {
		renewed := slices.ContainsFunc(added, func(p vault.Premise) bool { return p.Text == premise.Text })
		if !renewed && restsOn(reason, premise) {
			return reason
		}
	}
	return ""
}

// replaceReason gives c a new reason if there is one, and labels the old one if it is lost.
func (w *Writer) replaceReason(c *vault.Conclusion, why string, lost bool) {
	if !lost && why == "" {
		return
	}
	bare, grounds := prose.Grounds(c.Claim)
	// What rests on a shared conclusion follows it to its new id only if the claim is the same.
	shared := c.Scope == vault.Shared || w.tx.State(c.ID).WasShared
	pinned := shared && slices.ContainsFunc(w.tx.Stored(), func(other *vault.Conclusion) bool {
		return slices.Contains(other.RestsOn(), c.ID)
	})
	if lost && !pinned {
		c.Claim = bare
	}
	switch {
	case why == "":
		c.Why = asFormer(joinReasons(grounds, c.Why))
	case lost && pinned && grounds != "":
		c.Why = why + "\n\n" + asFormer(grounds)
	default:
		c.Why = why
	}
}

func failed(p vault.Premise) bool { return p.Verdict == vault.Broken || p.Due }

// restsOn reports whether a reason says much of what a premise does.
func restsOn(reason string, premise vault.Premise) bool {
	said := prose.Subject(reason)
	if premise.Worded() && prose.Subject(premise.Text).Within(said) >= 0.5 {
		return true
	}
	check := premise.Check
	return check != nil && prose.Subject(check.Key, string(check.Value)).Within(said) >= 0.5
}

func joinReasons(grounds, why string) string {
	if strings.Contains(why, grounds) {
		return why
	}
	return strings.TrimSpace(grounds + ". " + why)
}

func asFormer(reason string) string { return formerReason + strings.TrimPrefix(reason, formerReason) }

// doubtedPremises lists the premises of c that its opponents go against.
func doubtedPremises(c *vault.Conclusion, opponents []*vault.Conclusion) (premises []string) {
	for _, opponent := range opponents {
		premises = append(premises, opponent.DoubtedPremise(c.ID))
	}
	return vault.Distinct(premises)
}
