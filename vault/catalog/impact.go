package catalog

import (
	"slices"

	"kedge/internal/graph"
	"kedge/vault"
)

// Reach is a concept that another one leads to, and the link that leads there.
type Reach struct {
	Name string `json:"name"`
	// Link reads like "checkout calls billing".
	Link string `json:"link"`
	Note string `json:"note,omitempty"`
	Hops int    `json:"hops"`
}

// Impact is what a change to a concept touches.
type Impact struct {
	Concept    *vault.Concept `json:"concept"`
	Dependents []Reach        `json:"dependents"`
	Sources    []Reach        `json:"sources"`
	Owners     []Reach        `json:"owners"`
	// Conclusions are about the concept or about what depends on it.
	Conclusions []*vault.Conclusion `json:"conclusions"`
}

// flow is a link between concepts, turned to point downstream.
type flow struct {
	from, to string
	link     vault.Link
	holder   string
}

// Impact follows a concept's links to any depth.
func (c *Catalog) Impact(concept *vault.Concept) Impact {
	var down, up, owners []flow
	for _, holder := range c.Concepts() {
		for _, link := range holder.Links {
			forward := flow{from: holder.Name, to: link.To, link: link, holder: holder.Name}
			backward := flow{from: link.To, to: holder.Name, link: link, holder: holder.Name}
			switch link.Rel {
			case vault.Owns:
				owners = append(owners, backward)
			case vault.PartOf:
				// A whole depends on its parts, and its owner owns them.
				down = append(down, forward)
				owners = append(owners, forward)
			case vault.Feeds, vault.Writes:
				down = append(down, forward)
				up = append(up, backward)
			default:
				down = append(down, backward)
				up = append(up, forward)
			}
		}
	}
	all := func(flow) bool { return true }
	impact := Impact{
		Concept:     concept,
		Dependents:  follow(concept.Name, down, all),
		Sources:     follow(concept.Name, up, all),
		Owners:      follow(concept.Name, owners, func(f flow) bool { return f.link.Rel == vault.Owns }),
		Conclusions: []*vault.Conclusion{},
	}
	var ids []string
	for _, reach := range slices.Concat([]Reach{{Name: concept.Name}}, impact.Dependents) {
		for _, edge := range c.Into(vault.ConceptID(reach.Name)) {
			ids = append(ids, edge.From)
		}
	}
	for _, id := range vault.Distinct(ids) {
		if conclusion := c.Get(id); conclusion != nil {
			impact.Conclusions = append(impact.Conclusions, conclusion)
		}
	}
	return impact
}

// follow lists the concepts that flows lead to from start, nearest first. It
// leaves out those that were first reached by a flow that report refuses.
func follow(start string, flows []flow, report func(flow) bool) []Reach {
	targets := map[string][]string{}
	// between holds the first flow from one concept to another, by their ids.
	between := map[[2]string]flow{}
	for _, f := range flows {
		from := vault.ConceptID(f.from)
		to := vault.ConceptID(f.to)
		ends := [2]string{from, to}
		if _, known := between[ends]; !known {
			between[ends] = f
			targets[from] = append(targets[from], to)
		}
	}
	next := func(id string) []string { return targets[id] }
	found := []Reach{}
	for step := range graph.Walk(next, vault.ConceptID(start)) {
		f := between[[2]string{step.Parent, step.Node}]
		if step.Depth > 0 && report(f) {
			link := f.holder + " " + f.link.Rel + " " + f.link.To
			found = append(found, Reach{Name: f.to, Link: link, Note: f.link.Note, Hops: step.Depth})
		}
	}
	return found
}
