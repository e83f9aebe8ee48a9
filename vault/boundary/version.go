package boundary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

// ErrChanged is the cause of refusing an action or an undo whose subject is no longer as the person saw it.
var ErrChanged = errors.New("nothing was changed")

// Version is a conclusion as a person saw it. It is in parts, so that a refusal
// can say what differs. A part that is empty is not compared.
type Version struct {
	Status vault.Status
	Scope  vault.Scope
	// The rest are digests: of its text, its opponents, what has failed or is
	// outdated in it, the checkout's branch, and the bytes of its file.
	Words, Contests, Findings, Branch, File string
}

// VersionOf returns the version of a judged conclusion, without the branch and the
// file. What is outdated in it must have been redacted, as it is before it is shown.
func VersionOf(c *vault.Conclusion) Version {
	words := []string{c.Kind, c.Claim, c.Why, c.Fix, c.Surprise, c.Basis, fmt.Sprint(c.Open, c.Tags, c.Refs, c.Files)}
	for _, link := range c.Links {
		words = append(words, link.Rel, link.To)
	}
	for _, rejected := range c.Rejected {
		words = append(words, rejected.Option, rejected.Because)
	}
	var findings []string
	for _, premise := range c.AllPremises() {
		words = append(words, premise.Text)
		if premise.Check != nil {
			words = append(words, premise.Check.String())
		}
		if failed(*premise) {
			findings = append(findings, premise.Text)
		}
	}
	for _, outdated := range c.Outdated {
		findings = append(findings, outdated.Name, outdated.Now)
	}
	return Version{
		Status:   c.Status,
		Scope:    c.Scope,
		Words:    ident.Of(words...),
		Contests: ident.Of(c.Contests...),
		Findings: ident.Of(findings...),
	}
}

// On adds the branch that a project's checkout is on.
func (v Version) On(p *vault.Project) Version {
	branch, _ := p.Checkout.Head()
	v.Branch = ident.Of(branch)
	return v
}

// String is the version as a form carries it.
func (v Version) String() string {
	parts := []string{string(v.Status), string(v.Scope), v.Words, v.Contests, v.Findings, v.Branch, v.File}
	return strings.Join(parts, ".")
}

// ParseVersion is the inverse of String. The version of "" matches any.
func ParseVersion(s string) Version {
	parts := append(strings.Split(s, "."), make([]string, 6)...)
	return Version{vault.Status(parts[0]), vault.Scope(parts[1]), parts[2], parts[3], parts[4], parts[5], parts[6]}
}

// Expect refuses the write unless a conclusion is still as it was seen. It looks
// at the vault as it was before this writer's changes.
func (w *Writer) Expect(id string, seen Version) error {
	changes := w.changesSince(id, seen)
	if len(changes) == 0 {
		return nil
	}
	return fmt.Errorf("%s has changed since you saw it (%s), so %w: look at it again",
		ident.Short(id), strings.Join(changes, "; "), ErrChanged)
}

func differs[T ~string](seen, now T) bool { return seen != "" && seen != now }

func (w *Writer) changesSince(id string, seen Version) (changes []string) {
	if seen == (Version{}) {
		return nil
	}
	c := w.tx.catalog.Get(id)
	if c == nil {
		return []string{"it was forgotten, or is not on this branch"}
	}
	if seen.Findings != "" {
		w.judge.Apply(c)
		w.redactor.All(&c.Outdated)
	}
	now := w.storedVersion(c).On(w.project)
	if differs(seen.Status, now.Status) {
		changes = append(changes, "it is now "+statusOf(c))
	}
	if differs(seen.Scope, now.Scope) {
		changes = append(changes, fmt.Sprintf("it is now in %s scope", c.Scope))
	}
	if differs(seen.Words, now.Words) || differs(seen.File, now.File) {
		changes = append(changes, "its text was edited")
	}
	if differs(seen.Contests, now.Contests) {
		changes = append(changes, "what contests it is different")
	}
	if differs(seen.Findings, now.Findings) {
		changes = append(changes, findingsOf(c))
	}
	if differs(seen.Branch, now.Branch) {
		changes = append(changes, "the checkout is on another branch")
	}
	return changes
}

func (w *Writer) storedVersion(c *vault.Conclusion) Version {
	version := VersionOf(c)
	file, _ := disk.Read(c.Path, vault.MaxNote)
	version.File = ident.Of(string(file))
	return version
}

func statusOf(c *vault.Conclusion) string {
	if c.Status == vault.Superseded && len(c.SupersededBy) > 0 {
		return "superseded by " + ident.Short(c.SupersededBy[0])
	}
	return string(c.Status)
}

func findingsOf(c *vault.Conclusion) string {
	var found []string
	for _, premise := range c.AllPremises() {
		if failed(*premise) {
			found = append(found, premise.Found)
		}
	}
	for _, outdated := range c.Outdated {
		found = append(found, outdated.Found)
	}
	if len(found) == 0 {
		return "nothing in it fails any longer"
	}
	return "its checks now find: " + strings.Join(slices.Compact(found), "; ")
}
