package ui

import (
	"html/template"
	"strings"

	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

const (
	// quoteContext is how many bytes are shown on each side of a quote.
	quoteContext    = 220
	dependentsShown = 12
)

// argument is all that is known of one conclusion.
type argument struct {
	*vault.Conclusion
	Steps      []vault.Step
	Quotes     []quote
	History    []vault.Event
	Opponents  []*vault.Conclusion
	Successors []*vault.Conclusion
	// Resting counts the conclusions that rest on it, at any depth. Dependents are the nearest few.
	Dependents []*vault.Conclusion
	Resting    int
	Related    []sentence
	Buttons    []button
	// Seen is the version that its forms name.
	Seen string
	// LosesReason is true if reaffirming it calls for a new reason.
	LosesReason bool
}

// quote is evidence in its place. Session is empty if the anchor is gone.
type quote struct {
	vault.Evidence
	Session string
	Context template.HTML
}

func conclusion(v *visit) (page, error) {
	c, err := v.resolve(v.form.Get("id"))
	if err != nil {
		return page{}, err
	}
	return page{Template: "conclusion", Title: text.Clip(c.Claim, 60), Data: v.argument(c)}, nil
}

func (v *visit) argument(c *vault.Conclusion) argument {
	net := v.network()
	resting := v.lookup(net.restingOn(c.ID))
	a := argument{
		Conclusion: c,
		Steps:      v.workspace.Project.Trace(c.ID),
		History:    catalog.History(v.events(), c.ID),
		Opponents:  v.lookup(c.Contests),
		Successors: v.lookup(c.SupersededBy),
		Dependents: first(resting, dependentsShown),
		Resting:    len(resting),
		Buttons:    buttonsFor(c),
		Seen:       v.seen(c),
	}
	a.LosesReason = c.Status.Live() && boundary.LostReason(c, a.Opponents, nil) != ""
	for _, s := range net.sentences(c.ID) {
		if !s.Carries() && len(a.Related) < dependentsShown {
			a.Related = append(a.Related, s)
		}
	}
	for _, evidence := range c.Evidence {
		a.Quotes = append(a.Quotes, v.place(evidence, c.Session))
	}
	return a
}

func (v *visit) place(evidence vault.Evidence, session string) quote {
	q := quote{Evidence: evidence}
	p := v.workspace.Project
	anchor, err := p.Anchor(sessionOf(p, evidence.Anchor, session), evidence.Anchor)
	if err != nil {
		return q
	}
	q.Session = anchor.Session
	if evidence.DiffersFrom(anchor.Entries) {
		q.Source = vault.FromEdit
	}
	for _, entry := range anchor.Entries {
		for _, said := range []string{entry.Text, entry.Detail} {
			start, end := boundary.FindQuote(said, evidence.Quote)
			if end > 0 && (q.Context == "" || entry.Record == evidence.Record) {
				q.Context = highlight(around(said, start, end), evidence.Quote)
			}
		}
	}
	return q
}

// around is said[start:end] with some whole words on each side.
func around(said string, start, end int) string {
	before := said[:start]
	after := said[end:]
	if len(before) > quoteContext {
		before = before[len(before)-quoteContext:]
		before = "…" + strings.ToValidUTF8(before[strings.IndexAny(before, " \n")+1:], "")
	}
	return before + said[start:end] + text.Clip(after, quoteContext)
}
