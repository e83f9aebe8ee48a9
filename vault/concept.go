package vault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kedge/internal/front"
	"kedge/internal/ident"
	"kedge/internal/text"
)

// The relations between concepts.
const (
	DependsOn = "depends_on"
	Calls     = "calls"
	Reads     = "reads"
	Writes    = "writes"
	Feeds     = "feeds"
	Owns      = "owns"
	PartOf    = "part_of"
)

var layerOf = map[string]string{
	"feature": "project", "requirement": "project", "risk": "project",
	"service": "system", "api": "system", "store": "system", "queue": "system", "owner": "system",
	"table": "data", "stream": "data", "job": "data", "metric": "data", "term": "data",
}

// ConceptTypes lists the types of concept, layer by layer.
var ConceptTypes = []string{
	"feature", "requirement", "risk", "service", "api", "store", "queue", "owner", "table", "stream", "job", "metric", "term",
}

// Concept is a named thing that conclusions are about. Its name is its
// identity: files that give the same name are read as one concept.
type Concept struct {
	Header `yaml:",inline"`
	Name   string `json:"name" yaml:"-"`
	Type   string `json:"type" yaml:"type,omitempty"`
	// Layer follows from the type.
	Layer      string `json:"layer" yaml:"-"`
	Medallion  string `json:"medallion,omitempty" yaml:"medallion,omitempty"`
	Status     string `json:"status" yaml:"status,omitempty"`
	Definition string `json:"definition" yaml:"-"`
	Links      []Link `json:"links" yaml:"links,omitempty"`
	// Revision decides between two files of one concept, without trusting clocks.
	Revision int     `json:"revision" yaml:"revision"`
	Origin   Origin  `json:"origin" yaml:"origin,omitempty"`
	Unknown  Unknown `json:"-" yaml:",inline"`

	Scope Scope  `json:"scope" yaml:"-"`
	Path  string `json:"path" yaml:"-"`
}

// ConceptID is the id of the concept with a name, however that is spelt.
// The signs that end C++ and C# are part of a name.
func ConceptID(name string) string {
	return ident.Of("concept", text.Letters(name)+name[len(strings.TrimRight(name, "+#")):])
}

// Normalize puts a concept in its plain form, or names what is wrong with it.
func (c *Concept) Normalize() error {
	c.Name, c.Definition = text.Line(c.Name), strings.TrimSpace(c.Definition)
	switch {
	case text.Letters(c.Name) == "" || len(c.Name) > 200:
		return errors.New("a concept needs a name of at most 200 characters")
	case len(c.Definition) > maxWhy || len(c.Links) > MaxItems:
		return fmt.Errorf("a concept may have a definition of %d characters and %d links", maxWhy, MaxItems)
	}
	var problems []error
	optional := func(field string, word *string, choices ...string) {
		if *word != "" {
			problems = append(problems, oneOf(field, word, choices...))
		}
	}
	optional("type", &c.Type, ConceptTypes...)
	optional("status", &c.Status, "planned", "building", "live", "deprecated")
	optional("medallion", &c.Medallion, "bronze", "silver", "gold")
	for i := range c.Links {
		link := &c.Links[i]
		problems = append(problems, oneOf("rel", &link.Rel, DependsOn, Calls, Reads, Writes, Feeds, Owns, PartOf))
		if link.To = text.Line(link.To); text.Letters(link.To) == "" {
			problems = append(problems, errors.New("a link has no target: name a concept"))
		}
	}
	c.ID, c.Layer, c.Links = ConceptID(c.Name), layerOf[c.Type], filled(c.Links)
	return cmp.Or(problems...)
}

// Absorb lays a later account of the same concept over this one. Links add up.
func (c *Concept) Absorb(later *Concept) {
	c.Type, c.Layer = cmp.Or(later.Type, c.Type), cmp.Or(later.Layer, c.Layer)
	c.Medallion, c.Status = cmp.Or(later.Medallion, c.Medallion), cmp.Or(later.Status, c.Status)
	c.Definition, c.Revision = cmp.Or(later.Definition, c.Definition), max(later.Revision, c.Revision)
	c.Links = filled(c.Links)
	for _, link := range later.Links {
		at := slices.IndexFunc(c.Links, func(l Link) bool { return l.Rel == link.Rel && ConceptID(l.To) == ConceptID(link.To) })
		if at < 0 {
			c.Links = append(c.Links, link)
		} else if link.Note != "" {
			c.Links[at] = link
		}
	}
}

// Markdown is the concept's file.
func (c *Concept) Markdown() ([]byte, error) {
	c.Format = Format
	return front.Render(c, "# "+c.Name+"\n\n"+c.Definition)
}

// ReadConcept reads a concept's file.
func ReadConcept(path string) (*Concept, error) {
	c := &Concept{Path: path}
	body, err := readNote(path, MaxNote, c, &c.Header)
	if err != nil {
		return nil, err
	}
	c.Name, c.Definition = front.Title(body)
	if err := c.Normalize(); err != nil {
		return nil, fmt.Errorf("%s: line 1: %w", path, err)
	}
	return c, nil
}
