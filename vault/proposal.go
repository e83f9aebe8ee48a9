package vault

import "strings"

// The kinds of conclusion.
const (
	Decision   = "decision"
	Gotcha     = "gotcha"
	Convention = "convention"
	DeadEnd    = "dead-end"
	Question   = "question"
)

// Kinds lists every kind of conclusion.
var Kinds = []string{Decision, Gotcha, Convention, DeadEnd, "experiment", "assumption", Question, "meeting"}

// MarkTag is on a conclusion that a mark states.
const MarkTag = "mark"

// How a claim is known.
const (
	Observed  = "observed"
	Stated    = "stated"
	Suspected = "suspected"
)

// The relations from a conclusion.
const (
	Supersedes  = "supersedes"
	Contradicts = "contradicts"
	Challenges  = "challenges"
	Extends     = "extends"
	// About leads to a concept, by name; the others lead to a conclusion.
	About = "about"
	// Repeats is never stored: it adds the proposal's evidence to the conclusion that it names.
	Repeats = "repeats"
)

// The kinds of check.
const (
	CheckExists     = "exists"
	CheckAbsent     = "absent"
	CheckContains   = "contains"
	CheckLacks      = "lacks"
	CheckKey        = "key"
	CheckDependency = "dependency"
	CheckUntil      = "until"
	CheckRecheck    = "recheck"
	CheckConclusion = "conclusion"
)

// Verdict says whether a premise or a conclusion holds in the checkout at hand.
type Verdict string

// The verdicts.
const (
	Holds     Verdict = "holds"
	Broken    Verdict = "broken"
	Unchecked Verdict = "unchecked"
)

// Unknown keeps the keys that a person added to a file, through every rewrite.
type Unknown = map[string]any

// Proposal is a conclusion before the write boundary has accepted it.
type Proposal struct {
	Kind     string     `json:"kind" yaml:"kind"`
	Claim    string     `json:"claim" yaml:"claim,omitempty"`
	Why      string     `json:"why" yaml:"why,omitempty"`
	Basis    string     `json:"basis" yaml:"basis,omitempty"`
	Premises []Premise  `json:"premises" yaml:"premises,omitempty"`
	Rejected []Rejected `json:"rejected" yaml:"rejected,omitempty"`
	Open     []string   `json:"open" yaml:"open,omitempty"`
	Surprise string     `json:"surprise" yaml:"surprise,omitempty"`
	Fix      string     `json:"fix" yaml:"fix,omitempty"`
	// Operational is about this machine or running the agent, not the project.
	Operational bool     `json:"operational" yaml:"operational,omitempty"`
	Tags        []string `json:"tags" yaml:"tags,omitempty"`
	Refs        []string `json:"refs" yaml:"refs,omitempty"`
	Files       []string `json:"files" yaml:"files,omitempty"`
	// Cues are the symptoms and other words that a later task would use.
	Cues     []string   `json:"cues" yaml:"cues,omitempty"`
	Links    []Link     `json:"links" yaml:"links,omitempty"`
	Evidence []Evidence `json:"evidence" yaml:"evidence,omitempty"`
	Trace    []Step     `json:"trace" yaml:"-"`
}

// Premise is a condition under which a claim holds.
type Premise struct {
	Text  string `json:"text" yaml:"text"`
	Check *Check `json:"check,omitempty" yaml:"check,omitempty"`

	// Verdict, Found and Due are computed when read, and never stored.
	Verdict Verdict `json:"verdict" yaml:"-"`
	Found   string  `json:"found" yaml:"-"`
	Due     bool    `json:"due,omitempty" yaml:"-"`

	Unknown Unknown `json:"-" yaml:",inline"`
}

// Worded is false for a premise whose text only spells out its check.
func (p *Premise) Worded() bool { return p.Check == nil || p.Text != p.Check.String() }

// RestsOn returns the id of the conclusion that the premise's check names, or ""
// if it has no check of that kind.
func (p *Premise) RestsOn() string {
	if p.Check == nil || p.Check.Kind != CheckConclusion {
		return ""
	}
	return string(p.Check.Value)
}

// Check is the part of a premise that code can test.
type Check struct {
	Kind  string `json:"kind" yaml:"kind"`
	File  string `json:"file,omitempty" yaml:"file,omitempty"`
	Key   string `json:"key,omitempty" yaml:"key,omitempty"`
	Value Loose  `json:"value,omitempty" yaml:"value,omitempty"`
	// In says where the value of a contains check stood when it was written: in
	// "code" or in a "comment". It is empty if that was not recorded.
	In string `json:"in,omitempty" yaml:"in,omitempty"`

	Unknown Unknown `json:"-" yaml:",inline"`
	// later is true for a stored check of a kind that this release does not know.
	// Unknown then holds all of it.
	later bool
}

// Rejected is an option that lost, and what its losing rests on.
type Rejected struct {
	Option   string    `json:"option" yaml:"option"`
	Because  string    `json:"because" yaml:"because,omitempty"`
	Premises []Premise `json:"premises" yaml:"premises,omitempty"`
	Reopened bool      `json:"reopened" yaml:"-"`

	Unknown Unknown `json:"-" yaml:",inline"`
}

// Link is a typed edge to a conclusion or a concept.
type Link struct {
	Rel    string `json:"rel" yaml:"rel"`
	To     string `json:"to" yaml:"to"`
	Note   string `json:"note,omitempty" yaml:"note,omitempty"`
	Source string `json:"source,omitempty" yaml:"source,omitempty"`

	Unknown Unknown `json:"-" yaml:",inline"`
}

// Evidence is a quote and where it was said.
type Evidence struct {
	Quote   string `json:"quote" yaml:"quote"`
	Speaker string `json:"speaker" yaml:"speaker,omitempty"`
	Anchor  string `json:"anchor" yaml:"anchor,omitempty"`
	Record  string `json:"record" yaml:"record,omitempty"`
	// Source is set when the quote is from a summary or an abandoned branch, is in
	// no anchor, or has been edited.
	Source string `json:"source,omitempty" yaml:"source,omitempty"`

	Unknown Unknown `json:"-" yaml:",inline"`
}

// Step is one move in the argument behind a conclusion.
type Step struct {
	Step string `json:"step"`
	Text string `json:"text"`
}

// AllPremises returns the claim's own premises and those of its rejections.
func (p *Proposal) AllPremises() []*Premise {
	var all []*Premise
	add := func(premises []Premise) {
		for i := range premises {
			all = append(all, &premises[i])
		}
	}
	add(p.Premises)
	for _, rejected := range p.Rejected {
		add(rejected.Premises)
	}
	return all
}

// RestsOn returns the ids of the conclusions that the claim's own premises name.
// The premises of a rejected option are left out, since their failure reopens
// that option and does not break the claim.
func (p *Proposal) RestsOn() []string {
	var ids []string
	for i := range p.Premises {
		if id := p.Premises[i].RestsOn(); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// FurtherReason is the reason, without a first sentence that the claim already gives.
func (p *Proposal) FurtherReason() string {
	first, rest, _ := strings.Cut(p.Why+" ", ". ")
	if len(first) > 10 && strings.Contains(p.Claim, first) {
		return strings.TrimSpace(rest)
	}
	return p.Why
}

// Linked returns the targets of the links with one relation.
func (p *Proposal) Linked(rel string) (targets []string) {
	for _, link := range p.Links {
		if link.Rel == rel {
			targets = append(targets, link.To)
		}
	}
	return targets
}

// Paths returns the files and globs that the proposal is about or rests on.
func (p *Proposal) Paths() []string {
	paths := append([]string{}, p.Files...)
	for _, premise := range p.AllPremises() {
		if premise.Check != nil && premise.Check.File != "" {
			paths = append(paths, premise.Check.File)
		}
	}
	return Distinct(paths)
}

// Distinct drops the empty and the repeated strings, and keeps the order.
func Distinct(values []string) []string {
	seen := map[string]bool{"": true}
	var kept []string
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
