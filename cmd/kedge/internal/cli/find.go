package cli

import (
	"fmt"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// findConcept returns the concept with a name. One that is linked to counts,
// even if nobody has defined it.
func findConcept(view *workspace.View, name string) (*vault.Concept, error) {
	if concept := view.Concept(name); concept != nil {
		return concept, nil
	}
	id := vault.ConceptID(name)
	if isLinkedTo(view, id) {
		return &vault.Concept{Header: vault.Header{Format: vault.Format, ID: id}, Name: name}, nil
	}
	var names []string
	for _, concept := range view.Concepts() {
		names = append(names, strings.ToLower(concept.Name))
	}
	if nearest := text.Nearest(name, names); nearest != "" {
		return nil, fmt.Errorf("no concept is called %q: did you mean %q?", name, nearest)
	}
	return nil, fmt.Errorf("no concept is called %q: `kedge concept` lists them", name)
}

// isLinkedTo reports whether any conclusion or concept links to the concept with an id.
func isLinkedTo(view *workspace.View, id string) bool {
	if len(view.Into(id)) > 0 {
		return true
	}
	for _, concept := range view.Concepts() {
		for _, link := range concept.Links {
			if vault.ConceptID(link.To) == id {
				return true
			}
		}
	}
	return false
}

// findWorkItem returns the one work item whose id starts with prefix.
func findWorkItem(view *workspace.View, prefix string) (*vault.WorkItem, error) {
	items := view.Work(view.All())
	var ids []string
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	id, err := catalog.Expand(prefix, ids)
	if err != nil {
		return nil, fmt.Errorf("no one work item has the id %q: `kedge work` lists them", prefix)
	}
	return items[slices.Index(ids, id)], nil
}
