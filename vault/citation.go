package vault

import "kedge/internal/checkkind"

// Citation is something in the repository that a note names, as code found it
// when the note was written. It is no reason, so it never makes a note hold.
type Citation struct {
	// Kind is path, name, value, task, tool, dependency or runtime.
	Kind string `json:"kind" yaml:"kind"`
	// Name is as the note has it.
	Name string `json:"name" yaml:"name"`
	// Value is the value or the version that the note gives, if it gives one.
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
