package vault

import (
	"encoding/json"
	"slices"
	"strings"

	"kedge/internal/checkkind"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/text"
)

// Citation is something in the repository that a note names, as code found it
// when the note was written. It is no reason, so it never makes a note hold.
type Citation struct {
	// Kind is path, module, name, value, literal, setting, task, tool, dependency or runtime.
	Kind string `json:"kind" yaml:"kind"`
	// Name is what the note calls it.
	Name string `json:"name" yaml:"name"`
	// Value is the value or the version that the note gives, if it gives one. For
	// a literal it is the name of the constant that holds it.
	Value Loose `json:"value,omitempty" yaml:"value,omitempty"`
	// File is where it was found. In a judged conclusion it is where it is now.
	File string `json:"file" yaml:"file"`
}

// Check is the test that a citation is still in its file. Lookups and surveys
// treat it as they treat a premise's check.
func (c Citation) Check() Check {
	return Check{Kind: checkkind.Cited, In: c.Kind, File: c.File, Key: c.Name, Value: c.Value}
}

// Outdated is a citation that is gone or has changed, or a change that a model
// found to go against a note.
type Outdated struct {
	Name string `json:"name"`
	// Found is a sentence without its full stop, which makes sense beside the note.
	Found string `json:"found"`
	// File is where the citation was, and Line where its new value is, if it has one.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Was and Now are set for a value or a version that has changed.
	Was string `json:"was,omitempty"`
	Now string `json:"now,omitempty"`
}

// citedReason is how much of a reason is searched. The rest of a long one, as in
// a decision record, mostly tells of what was there before.
const citedReason = 1000

// Wording is the part of a conclusion in which citations are looked for.
func (p *Proposal) Wording() string {
	parts := []string{p.Claim, text.Head(p.Why, citedReason), p.Fix}
	for _, premise := range p.Premises {
		if premise.Check == nil {
			parts = append(parts, premise.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// IsCited reports whether its citations are those of its present words.
func (c *Conclusion) IsCited() bool { return c.Cited == ident.Of(c.Wording()) }

// SetCitations records what its present words name.
func (c *Conclusion) SetCitations(citations []Citation) {
	c.Citations = citations
	c.Cited = ident.Of(c.Wording())
}

// validCitations leaves out what kedge cannot have written, since a file may come from a repository.
func validCitations(citations []Citation) []Citation {
	citations = slices.DeleteFunc(citations, func(c Citation) bool {
		file := c.File
		return c.Name == "" || len(c.Name) > 500 || file == "" || localPath(&file) != nil || file != c.File
	})
	return citations[:min(len(citations), MaxItems)]
}

// laterCitations are those of a conclusion that was not cited when it was written:
// by an earlier release, or by hand. They are kept apart, so that its file is left as it is.
type laterCitations struct {
	Cited     string     `json:"cited"`
	Citations []Citation `json:"citations"`
}

// CitationsPath is the file of a conclusion's later citations, or for "" their folder.
func (p *Project) CitationsPath(id string) string {
	if id == "" {
		return p.Path("state", "citations")
	}
	return p.Path("state", "citations", ident.Safe(id)+".json")
}

// LoadCitations gives a conclusion that is not cited what SaveCitations stored for it.
func (p *Project) LoadCitations(c *Conclusion) {
	var later laterCitations
	if !c.IsCited() && disk.ReadJSON(p.CitationsPath(c.ID), &later) {
		c.Cited = later.Cited
		c.Citations = validCitations(later.Citations)
	}
}

// SaveCitations stores a conclusion's citations apart from its file.
func (p *Project) SaveCitations(c *Conclusion) error {
	data, err := json.Marshal(laterCitations{c.Cited, c.Citations})
	if err != nil {
		return err
	}
	return disk.WriteCache(p.CitationsPath(c.ID), data)
}
