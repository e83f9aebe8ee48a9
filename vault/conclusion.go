package vault

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/front"
	"kedge/internal/ident"
	"kedge/internal/redact"
	"kedge/internal/text"
)

// MaxNote is the size limit of a conclusion's, concept's or handover's file.
const MaxNote = 1 << 20

// Origin says who proposed a conclusion.
type Origin string

// The origins.
const (
	ByPerson Origin = "person"
	ByAgent  Origin = "agent"
	ByModel  Origin = "model"
	ByRules  Origin = "offline"
	ByTools  Origin = "tools"
	ByImport Origin = "import"
)

// Header opens every file.
type Header struct {
	Format int    `json:"format" yaml:"format"`
	ID     string `json:"id" yaml:"id"`
}

// Conclusion is a stored proposal, with its standing.
type Conclusion struct {
	Header   `yaml:",inline"`
	Proposal `yaml:",inline"`

	Created Time   `json:"created" yaml:"created"`
	Origin  Origin `json:"origin" yaml:"origin,omitempty"`
	Author  string `json:"author,omitempty" yaml:"author,omitempty"`
	Session string `json:"session,omitempty" yaml:"session,omitempty"`
	// Branch and Commit are where its checks held when it was written.
	Branch string `json:"branch,omitempty" yaml:"branch,omitempty"`
	Commit string `json:"commit,omitempty" yaml:"commit,omitempty"`
	// Source is the document that it was imported from, and Digest a hash of what that said.
	Source string `json:"source,omitempty" yaml:"source,omitempty"`
	Digest string `json:"digest,omitempty" yaml:"digest,omitempty"`
	// Project is set in user scope: the one project whose files its checks are about.
	Project string `json:"project,omitempty" yaml:"project,omitempty"`
	// Citations are what its words name. Cited is a hash of the words that were
	// searched for them, and is empty until they have been.
	Citations []Citation `json:"citations" yaml:"citations,omitempty"`
	Cited     string     `json:"cited,omitempty" yaml:"cited,omitempty"`
	Unknown   Unknown    `json:"-" yaml:",inline"`

	// The rest comes from the log, the file's place and the checkout.
	Status       Status   `json:"status" yaml:"-"`
	Scope        Scope    `json:"scope" yaml:"-"`
	Verdict      Verdict  `json:"verdict" yaml:"-"`
	Contested    bool     `json:"contested" yaml:"-"`
	Contests     []string `json:"contests,omitempty" yaml:"-"`
	SupersededBy []string `json:"superseded_by,omitempty" yaml:"-"`
	Path         string   `json:"path" yaml:"-"`
	// Outdated does not alter the verdict.
	Outdated []Outdated `json:"outdated" yaml:"-"`
	// Changed says so, in a sentence without its full stop, if the files that it
	// is about have changed a great deal and nobody has verified it since.
	Changed string `json:"changed,omitempty" yaml:"-"`
}

// Reopened reports whether one of its rejected options is open again.
func (c *Conclusion) Reopened() bool {
	return slices.ContainsFunc(c.Rejected, func(r Rejected) bool { return r.Reopened })
}

// Paths returns the files and globs that it is about, rests on or cites.
func (c *Conclusion) Paths() []string {
	paths := c.Proposal.Paths()
	for _, citation := range c.Citations {
		paths = append(paths, citation.File)
	}
	return Distinct(paths)
}

// Due reports whether a premise about the outside world is past its date.
func (c *Conclusion) Due() bool {
	return slices.ContainsFunc(c.AllPremises(), func(p *Premise) bool { return p.Due })
}

// Filled returns a copy whose empty lists are [] in JSON, so that scripts need
// no test for null.
func (c *Conclusion) Filled() *Conclusion {
	f := *c
	f.Premises, f.Rejected, f.Links = filled(f.Premises), filled(f.Rejected), filled(f.Links)
	f.Open, f.Tags, f.Refs, f.Files, f.Cues = filled(f.Open), filled(f.Tags), filled(f.Refs), filled(f.Files), filled(f.Cues)
	f.Evidence, f.Trace = filled(f.Evidence), filled(f.Trace)
	f.Citations = filled(f.Citations)
	f.Outdated = filled(f.Outdated)
	for i := range f.Rejected {
		f.Rejected[i].Premises = filled(f.Rejected[i].Premises)
	}
	return &f
}

func filled[T any](list []T) []T { return append([]T{}, list...) }

// Markdown is the conclusion's file: the claim is its heading and the reason
// its body.
func (c *Conclusion) Markdown() ([]byte, error) {
	meta := *c
	meta.Format, meta.Claim, meta.Why = Format, "", ""
	return front.Render(&meta, "# "+c.Claim+"\n\n"+c.Why)
}

// FileName is the claim, for people, and the id, which keeps it unique.
func (c *Conclusion) FileName() string { return text.Slug(c.Claim) + "-" + c.ID + ".md" }

// ReadConclusion reads a conclusion's file.
func ReadConclusion(path string) (*Conclusion, error) {
	data, err := disk.Read(path, MaxNote)
	if err != nil {
		return nil, err
	}
	c, err := ParseConclusion(data, filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c.Path = path
	return c, nil
}

// ParseConclusion is the inverse of Markdown. A file without an id gets one
// from its name.
func ParseConclusion(data []byte, name string) (*Conclusion, error) {
	c := &Conclusion{}
	body, err := parseNote(data, name, c, &c.Header)
	if err != nil {
		return nil, err
	}
	if c.Claim == "" {
		c.Claim, body = front.Title(body)
	}
	c.Why = strings.TrimSpace(c.Why + "\n\n" + body)
	// A file may have been edited by hand, or come from a repository.
	redact.BuiltIn.All(&c.Proposal)
	c.Citations = validCitations(c.Citations)
	redact.BuiltIn.All(&c.Citations)
	if err := c.Normalize(); err != nil {
		return nil, fmt.Errorf("line %d: %w", lineOfCause(data, err), err)
	}
	return c, nil
}

// lineOfCause finds the value that an error quotes, or else points at the top.
func lineOfCause(data []byte, err error) int {
	if quoted := strings.Split(err.Error(), `"`); len(quoted) > 2 {
		if before, _, found := strings.Cut(text.Decode(data), quoted[1]); found {
			return strings.Count(before, "\n") + 1
		}
	}
	return 1
}

func parseNote(data []byte, name string, meta any, header *Header) (body string, err error) {
	body, err = front.Parse(data, meta, "open", "tags", "refs", "files", "cues", "premises")
	header.ID = cmp.Or(strings.ToLower(strings.TrimSpace(header.ID)), ident.Of(name))
	switch {
	case header.Format > Format:
		return "", fmt.Errorf("line 2: format %d is newer than this kedge reads: upgrade kedge", header.Format)
	case err != nil:
		return "", err
	case !ident.Valid(header.ID):
		return "", fmt.Errorf("line 3: the id %q may hold only letters, digits, - and _", text.Clip(header.ID, 40))
	}
	header.Format = Format
	return body, nil
}

func readNote(path string, limit int64, meta any, header *Header) (body string, err error) {
	data, err := disk.Read(path, limit)
	if err != nil {
		return "", err
	}
	if body, err = parseNote(data, filepath.Base(path), meta, header); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return body, nil
}
