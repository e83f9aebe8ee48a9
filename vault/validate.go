package vault

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/internal/checkkind"
	"kedge/internal/text"
)

// The limits of a proposal.
const (
	maxClaim = 2000
	maxWhy   = 20_000
	MaxItems = 100
)

var relations = []string{Supersedes, Contradicts, "grounds", Challenges, Extends, About, Repeats}

// oneOf puts a word in its plain spelling, or says what the choices are.
func oneOf(field string, word *string, choices ...string) error {
	plain := text.Letters(*word)
	for _, choice := range choices {
		if text.Letters(choice) == plain {
			*word = choice
			return nil
		}
	}
	if *word == "" {
		return fmt.Errorf("%s is missing: give one of %s", field, strings.Join(choices, ", "))
	}
	return fmt.Errorf("%s %q is not one of %s", field, text.Clip(*word, 40), strings.Join(choices, ", "))
}

// Normalize puts a proposal in its plain form, or names what is wrong with it.
// It looks at the proposal alone; grounding is the boundary's job.
func (p *Proposal) Normalize() error {
	p.Claim = text.Line(p.Claim)
	p.Why = strings.TrimSpace(p.Why)
	for _, list := range []*[]string{&p.Open, &p.Tags, &p.Refs, &p.Cues} {
		*list = Distinct(*list)
	}
	switch {
	case text.Letters(p.Claim) == "":
		return errors.New("claim is missing: say in one sentence what was concluded")
	case utf8.RuneCountInString(p.Claim) > maxClaim:
		return fmt.Errorf("claim is longer than %d characters: move the detail to why", maxClaim)
	case utf8.RuneCountInString(p.Why) > maxWhy:
		return fmt.Errorf("why is longer than %d characters: shorten it", maxWhy)
	case max(len(p.AllPremises()), len(p.Rejected), len(p.Open), len(p.Tags), len(p.Refs), len(p.Files), len(p.Cues),
		len(p.Links), len(p.Evidence), len(p.Trace)) > MaxItems:
		return fmt.Errorf("a list has more than %d items: split the proposal", MaxItems)
	}
	problems := []error{oneOf("kind", &p.Kind, Kinds...)}
	if p.Basis != "" {
		problems = append(problems, oneOf("basis", &p.Basis, Observed, Stated, Suspected))
	}
	for i := range p.Links {
		problems = append(problems, p.Links[i].Normalize())
	}
	for i := range p.Files {
		problems = append(problems, localPath(&p.Files[i]))
	}
	for _, premise := range p.AllPremises() {
		problems = append(problems, premise.normalize())
	}
	for i := range p.Rejected {
		p.Rejected[i].Reopened = false
		if strings.TrimSpace(p.Rejected[i].Option) == "" {
			problems = append(problems, errors.New("a rejected option has no name: fill in option"))
		}
	}
	p.Files = Distinct(p.Files)
	return cmp.Or(problems...)
}

// Normalize checks a conclusion's link.
func (l *Link) Normalize() error {
	l.To = text.Line(l.To)
	if l.To == "" {
		return errors.New("a link has no target: fill in to")
	}
	return oneOf("rel", &l.Rel, relations...)
}

func (p *Premise) normalize() error {
	*p = Premise{Text: text.Line(p.Text), Check: p.Check, Unknown: p.Unknown}
	if p.Check == nil {
		if p.Text == "" {
			return errors.New("a premise is empty: give its text or a check")
		}
		return nil
	}
	err := p.Check.Normalize()
	p.Text = cmp.Or(p.Text, p.Check.String())
	return err
}

// Normalize puts a check in its plain form, or names what it lacks.
func (c *Check) Normalize() error {
	if c.later {
		return nil
	}
	if err := oneOf("check kind", &c.Kind, checkkind.Names()...); err != nil {
		return err
	}
	if err := localPath(&c.File); err != nil {
		return err
	}
	c.Key = strings.TrimSpace(c.Key)
	kind, _ := checkkind.Named(c.Kind)
	fields := map[string]string{"file": c.File, "key": c.Key, "value": strings.TrimSpace(string(c.Value))}
	for _, needed := range kind.Needs {
		if fields[needed] == "" {
			return fmt.Errorf("a %s check needs a %s", c.Kind, needed)
		}
	}
	if strings.Count(c.File, "{") > 4 || strings.Count(c.File, "*") > 12 {
		return fmt.Errorf("the glob %q is too involved: use at most 4 braces and 12 stars", text.Clip(c.File, 80))
	}
	if kind.Dated {
		day, err := text.ParseDate(string(c.Value))
		if err != nil {
			return err
		}
		c.Value = Loose(day.Format(time.DateOnly))
	}
	return nil
}

// String says what a check expects.
func (c *Check) String() string {
	kind, known := checkkind.Named(c.Kind)
	if !known {
		return text.Line(fmt.Sprintf("%s %s %s %s", c.Kind, c.File, c.Key, c.Value))
	}
	return kind.Word(c.File, c.Key, string(c.Value))
}

func localPath(file *string) error {
	*file = strings.TrimSpace(*file)
	if *file == "" {
		return nil
	}
	clean := path.Clean(strings.ReplaceAll(*file, `\`, "/"))
	if path.IsAbs(clean) || clean == ".." || text.HasAnyPrefix(clean, "../", "~/") || len(clean) > 2 && clean[1:3] == ":/" {
		return fmt.Errorf("the path %q leaves the project: give it from the project's root", text.Clip(*file, 120))
	}
	*file = clean
	return nil
}

// Covers reports whether a conclusion's path, folder or glob takes in a file.
func Covers(pattern, file string) bool {
	return pattern == file || strings.HasPrefix(file, pattern+"/") || IsGlob(pattern) && doublestar.MatchUnvalidated(pattern, file)
}

// IsGlob reports whether a path may stand for several files.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }
