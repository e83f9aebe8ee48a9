package vault

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/front"
	"kedge/internal/ident"
	"kedge/internal/text"
)

// Stopped says where a session stopped.
type Stopped struct {
	InFlight   Phrase `json:"in_flight,omitempty" jsonschema:"what was being worked on"`
	RuledOut   Phrase `json:"ruled_out,omitempty" jsonschema:"what was tried and ruled out"`
	LeftBehind Phrase `json:"left_behind,omitempty" jsonschema:"debug code, stashes or processes left behind"`
	Waiting    Phrase `json:"waiting,omitempty" jsonschema:"what waits on the user"`
	Next       Phrase `json:"next,omitempty" jsonschema:"the next step"`
}

// Phrase is a line that a model may also give as a list. One that holds several
// steps has a line for each.
type Phrase string

// PhraseOf makes one phrase of some steps.
func PhraseOf(steps []string) Phrase {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = text.Line(step)
	}
	return Phrase(strings.Join(lines, "\n"))
}

// Steps returns the phrase's lines that are not blank.
func (p Phrase) Steps() (steps []string) {
	for line := range strings.SplitSeq(string(p), "\n") {
		if step := text.Line(line); step != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

// UnmarshalJSON joins a list with semicolons.
func (p *Phrase) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) == nil {
		*p = Phrase(strings.Join(list, "; "))
		return nil
	}
	return json.Unmarshal(data, (*string)(p))
}

// Part is one labelled line of a handover.
type Part struct {
	Label string
	Text  *Phrase
}

// Parts lists the lines in the order in which they are told.
func (s *Stopped) Parts() []Part {
	return []Part{
		{"In flight", &s.InFlight}, {"Ruled out", &s.RuledOut}, {"Left behind", &s.LeftBehind},
		{"Waiting on the user", &s.Waiting}, {"Next", &s.Next},
	}
}

// Handover is where one session stopped. Its id is the session's.
type Handover struct {
	Header  `yaml:",inline"`
	Branch  string   `json:"branch" yaml:"branch,omitempty"`
	Time    Time     `json:"time" yaml:"time"`
	Origin  Origin   `json:"origin" yaml:"origin"`
	Files   []string `json:"files,omitempty" yaml:"files,omitempty"`
	Stopped `yaml:"-"`

	// Filed is when it was written, which after an import is long after Time. Early releases left it out.
	Filed Time `json:"-" yaml:"filed,omitempty"`
	// Said is the person's own word on what is left, and Failing the tests that last
	// failed. They are not in Stopped, so that no model or agent can supply them.
	Said    Phrase `json:"said,omitempty" yaml:"-"`
	Failing Phrase `json:"failing,omitempty" yaml:"-"`
}

// Parts lists all the lines in the order in which they are told.
func (h *Handover) Parts() []Part {
	return append([]Part{{"The user said", &h.Said}, {"Left failing", &h.Failing}}, h.Stopped.Parts()...)
}

// Empty is true if the handover has no line to tell.
func (h *Handover) Empty() bool { return h.Stopped == Stopped{} && h.Said == "" && h.Failing == "" }

// Steps lists what is left to do, the person's word first.
func (h *Handover) Steps() []string {
	return slices.Concat(h.Said.Steps(), h.Failing.Steps(), h.Next.Steps())
}

// StepID is the id of the work item for one of the handover's steps.
func (h *Handover) StepID(step string) string { return ident.Of(WorkFromHandover, "", h.ID, step) }

// BranchGone is true once the handover's branch has been deleted, as it is after a
// merge, even if a new branch has taken its name. It reads refs and asks no more of git.
func (p *Project) BranchGone(h *Handover) bool {
	if h.Branch == "" || h.Branch == "HEAD" || p.Checkout.Common == "" {
		return false
	}
	if p.Checkout.Tip(h.Branch) == "" {
		// A branch has no tip before its first commit.
		current, _ := p.Checkout.Head()
		return current != h.Branch
	}
	return !h.Filed.IsZero() && p.Checkout.BranchStarted(h.Branch).After(h.Filed.Time)
}

// Handovers are filed by branch and named by time, so that the one a session
// needs is the last name in one folder.
func (p *Project) handoverDir(branch string) string {
	return p.Path("handovers", text.Slug(branch)+"-"+ident.Short(ident.Of(branch)))
}

const handoverTime = "20060102-150405"

func handoverName(h *Handover) string {
	return h.Time.UTC().Format(handoverTime) + "." + ident.Safe(h.ID) + ".md"
}

// WriteHandover replaces a session's handover with one that has been redacted.
// An empty one is written too: it says that nothing was left open.
func (p *Project) WriteHandover(h Handover) error {
	h.Format = Format
	h.Filed = Now()
	body := ""
	for _, part := range h.Parts() {
		for _, step := range part.Text.Steps() {
			body += "- **" + part.Label + "**: " + step + "\n"
		}
	}
	data, err := front.Render(&h, body)
	if err != nil {
		return err
	}
	path := filepath.Join(p.handoverDir(h.Branch), handoverName(&h))
	p.withHandovers(func(l *handoverListing) { err = l.replace(path, data, p.revisionPath()) })
	return err
}

func readHandover(path string) *Handover {
	h := &Handover{}
	body, err := readNote(path, MaxNote, h, &h.Header)
	if err != nil {
		return nil
	}
	for line := range strings.SplitSeq(body, "\n") {
		for _, part := range h.Parts() {
			if words, ok := strings.CutPrefix(line, "- **"+part.Label+"**: "); ok {
				*part.Text = PhraseOf(append(part.Text.Steps(), words))
			}
		}
	}
	return h
}
