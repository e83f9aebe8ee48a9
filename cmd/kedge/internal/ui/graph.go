package ui

import (
	"slices"
	"strconv"

	"kedge/internal/text"
	"kedge/vault"
)

const (
	defaultHops  = 2
	maxHops      = 4
	linksPerPage = 30
	startsShown  = 30
)

type graphData struct {
	Focus   *node
	Concept *vault.Concept
	Drawing drawing
	Hops    int
	Depths  []int
	Links   paged[sentence]
}

type startsData struct {
	Breaks, Linked []*node
	Concepts       paged[*node]
}

func graphPage(v *visit) (page, error) {
	net := v.network()
	at := v.form.Get("at")
	if at == "" {
		return page{Template: "starts", Title: "Graph", Data: v.starts()}, nil
	}
	focus := net.nodes[at]
	if focus == nil {
		focus = net.nodes[vault.ConceptID(at)]
	}
	if focus == nil {
		c, err := v.resolve(at)
		if err != nil {
			return page{}, missing("No conclusion, concept or check goes by " + strconv.Quote(at) + ".")
		}
		focus = net.nodes[c.ID]
	}
	data := graphData{Focus: focus, Hops: defaultHops, Links: paginate(net.sentences(focus.ID), linksPerPage, v.form)}
	if hops, err := strconv.Atoi(v.form.Get("hops")); err == nil {
		data.Hops = min(max(hops, 1), maxHops)
	}
	for depth := range maxHops {
		data.Depths = append(data.Depths, depth+1)
	}
	if i := slices.IndexFunc(v.concepts, func(c *vault.Concept) bool { return c.ID == focus.ID }); i >= 0 {
		data.Concept = v.concepts[i]
	}
	data.Drawing = draw(focus, data.Hops)
	return page{Template: "graph", Title: "Graph: " + text.Clip(focus.Label, 50), Data: data}, nil
}

// starts offers places to enter the graph, which is never drawn whole.
func (v *visit) starts() (data startsData) {
	net := v.network()
	var concepts []*node
	for _, n := range net.starts {
		if n.Kind == conceptNode {
			concepts = append(concepts, n)
		} else {
			data.Breaks = append(data.Breaks, n)
		}
	}
	for _, c := range v.all {
		if n := net.nodes[c.ID]; c.Status.Live() && len(n.up)+len(n.down) > 0 {
			data.Linked = append(data.Linked, n)
		}
	}
	degree := func(n *node) int { return len(n.up) + len(n.down) }
	slices.SortStableFunc(data.Linked, func(a, b *node) int { return degree(b) - degree(a) })
	return startsData{
		Breaks:   first(data.Breaks, startsShown),
		Linked:   first(data.Linked, dependentsShown),
		Concepts: paginate(concepts, 2*startsShown, v.form),
	}
}
