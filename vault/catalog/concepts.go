package catalog

import (
	"slices"
	"strings"

	"kedge/internal/text"
	"kedge/internal/words"
	"kedge/vault"
)

// Concepts returns every concept, in order of name.
func (c *Catalog) Concepts() []*vault.Concept { return c.concepts(c.list(keyConcepts)) }

// Concept returns the concept with a name or the start of an id, or nil.
func (c *Catalog) Concept(name string) *vault.Concept {
	ids := []string{vault.ConceptID(name), name}
	if len(name) >= 4 {
		others := func(id string) bool { return !strings.HasPrefix(id, name) }
		ids = append(ids, slices.DeleteFunc(c.list(keyConcepts+"/"+name[:prefixLength]), others)...)
	}
	if found := c.concepts(ids); len(found) > 0 {
		return found[0]
	}
	return nil
}

// ConceptsIn returns the concepts that some text may name. Each has a word in common with it.
func (c *Catalog) ConceptsIn(text string) []*vault.Concept {
	if c.ConceptCount == 0 {
		return nil
	}
	var ids []string
	for _, root := range words.Roots(text) {
		ids = append(ids, c.list(keyConceptWord+root)...)
	}
	return c.concepts(ids)
}

// ConceptsAround returns the concept with an id, if there is one, and those that link to it.
func (c *Catalog) ConceptsAround(id string) []*vault.Concept {
	return c.concepts(append([]string{id}, c.list(keyConceptInto+id)...))
}

func (c *Catalog) concepts(ids []string) (found []*vault.Concept) {
	for _, id := range vault.Distinct(ids) {
		var s stored
		if c.get(kindConcept+id, &s) {
			found = append(found, s.Concept)
		}
	}
	return found
}

// addConcept takes the accounts of one concept, of which each shelf may have one.
func (r *record) addConcept(files []file) {
	if len(files) == 0 {
		return
	}
	slices.SortStableFunc(files, func(a, b file) int { return a.concept.Revision - b.concept.Revision })
	concept := files[0].concept
	for _, f := range files[1:] {
		concept.Absorb(f.concept)
	}
	latest := files[len(files)-1]
	concept.Scope = latest.scope
	concept.Path = latest.concept.Path
	concept.Origin = latest.concept.Origin
	r.stored.Concept = concept

	r.order = strings.ReplaceAll(strings.ToLower(text.Line(concept.Name)), " ", "!")
	r.add(keyConcepts)
	r.add(keyConcepts + "/" + concept.ID[:min(len(concept.ID), prefixLength)])
	if roots := words.Roots(concept.Name); len(roots) > 0 {
		r.add(keyConceptWord + slices.MaxFunc(roots, func(a, b string) int { return len(a) - len(b) }))
	}
	for _, link := range concept.Links {
		r.add(keyConceptInto + vault.ConceptID(link.To))
	}
}
