package ui

import (
	"html/template"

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
	Drifts     []drift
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
		Drifts:     v.drifts(c.Outdated...),
		History:    v.history(c.ID),
		Opponents:  v.lookup(c.Contests),
		Successors: v.lookup(c.SupersededBy),
		Dependents: first(resting, dependentsShown),
		Resting:    len(resting),
		Buttons:    buttonsFor(c),
		Seen:       v.seen(c),
	}
	a.LosesReason = c.Status.Live() && boundary.LostReason(c, a.Opponents, nil) != ""
	for _, s := range net.nodes[c.ID].sentences() {
		if !s.Carries() && len(a.Related) < dependentsShown {
			a.Related = append(a.Related, s)
		}
	}
	for _, evidence := range c.Evidence {
		a.Quotes = append(a.Quotes, v.place(evidence, c.Session))
	}
	return a
}

// history is empty if the catalog cannot be read, since the rest of the page is good without it.
func (v *visit) history(id string) []vault.Event {
	cat, err := catalog.Latest(v.ctx, v.workspace.Project)
	if err != nil {
		return nil
	}
	defer cat.Close()
	return cat.History(id)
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
	shown := maskerOf(&v.workspace)
	anchor.Entries = shown.entries(anchor.Entries)
	if at := quoteSpot(anchor, shown.text(evidence.Quote), evidence.Record); at.found() {
		before, within, after := around(textsOf(anchor)[at.field], at.span, quoteContext)
		q.Context = verbatim(before+within+after, span{start: len(before), end: len(before + within)})
	}
	return q
}
