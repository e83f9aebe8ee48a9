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
	// Work is the items about a concept.
	Work []*vault.WorkItem
}

type startsData struct {
	Breaks   paged[*node]
	Linked   []*node
	Concepts paged[*node]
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
	work := v.workAbout(vault.ConceptID(at))
	if focus == nil && len(work) > 0 {
		// A work item may name a concept that nothing else does.
		focus = &node{ID: vault.ConceptID(at), Kind: conceptNode, Label: work[0].About, Standing: conceptNode}
	}
	if focus == nil {
		c, err := v.resolve(at)
		if err != nil {
			return page{}, missing("No conclusion, concept or check goes by " + strconv.Quote(at) + ".")
		}
		focus = net.nodes[c.ID]
	}
	data := graphData{Focus: focus, Hops: defaultHops, Work: work}
	data.Links = paginate(focus.sentences(), linksPerPage, v.form)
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

func (v *visit) workAbout(concept string) (items []*vault.WorkItem) {
	for _, item := range v.workItems() {
		if item.About != "" && item.Source != vault.WorkFromQuestion && vault.ConceptID(item.About) == concept {
			items = append(items, item)
		}
	}
	return items
}

// starts offers places to enter the graph, which is never drawn whole.
func (v *visit) starts() startsData {
	net := v.network()
	var concepts, breaks, linked []*node
	for _, n := range net.starts {
		if n.Kind == conceptNode {
			concepts = append(concepts, n)
		} else {
			breaks = append(breaks, n)
		}
	}
	for _, c := range v.all {
		if n := net.nodes[c.ID]; c.Status.Live() && len(n.up)+len(n.down) > 0 {
			linked = append(linked, n)
		}
	}
	degree := func(n *node) int { return len(n.up) + len(n.down) }
	slices.SortStableFunc(linked, func(a, b *node) int { return degree(b) - degree(a) })
	return startsData{
		Breaks:   paginateBy("breaks", breaks, startsShown, v.form),
		Linked:   first(linked, dependentsShown),
		Concepts: paginate(concepts, 2*startsShown, v.form),
	}
}
