package catalog

import (
	"slices"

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
			forward, backward := flow{holder.Name, link.To, link, holder.Name}, flow{link.To, holder.Name, link, holder.Name}
			switch link.Rel {
			case vault.Owns:
				owners = append(owners, backward)
			case vault.PartOf:
				// A whole depends on its parts, and its owner owns them.
				down, owners = append(down, forward), append(owners, forward)
			case vault.Feeds, vault.Writes:
				down, up = append(down, forward), append(up, backward)
			default:
				down, up = append(down, backward), append(up, forward)
			}
		}
	}
	all := func(flow) bool { return true }
	impact := Impact{
		Concept: concept, Dependents: follow(concept.Name, down, all), Sources: follow(concept.Name, up, all),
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

func follow(start string, flows []flow, report func(flow) bool) []Reach {
	out := map[string][]flow{}
	for _, f := range flows {
		out[vault.ConceptID(f.from)] = append(out[vault.ConceptID(f.from)], f)
	}
	found, seen := []Reach{}, map[string]bool{vault.ConceptID(start): true}
	for next := []Reach{{Name: start}}; len(next) > 0; next = next[1:] {
		for _, f := range out[vault.ConceptID(next[0].Name)] {
			if id := vault.ConceptID(f.to); !seen[id] {
				reach := Reach{f.to, f.holder + " " + f.link.Rel + " " + f.link.To, f.link.Note, next[0].Hops + 1}
				if seen[id], next = true, append(next, reach); report(f) {
					found = append(found, reach)
				}
			}
		}
	}
	return found
}
