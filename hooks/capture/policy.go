package capture

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/policy"
)

// Dir returns the folder in which a transcript began, or "" if it does not say.
func (t Target) Dir() string {
	first, _ := host.Sniff(hosts.OfTranscript(t.Transcript), t.Transcript)
	if !filepath.IsAbs(first.Dir) {
		return ""
	}
	return first.Dir
}

// enter takes up the policy of the folder that a record was written in. A record
// that names none is from the same folder as the one before.
func (f *filer) enter(dir string) error {
	if dir == f.entered || !filepath.IsAbs(dir) {
		return nil
	}
	there, err := f.base.In(dir)
	if err != nil {
		return err
	}
	f.entered = dir
	return f.adopt(there)
}

func (f *filer) adopt(p policy.Policy) (err error) {
	if f.redactor == nil || !slices.Equal(p.Redact, f.policy.Redact) {
		f.redactor, err = p.Redactor()
	}
	f.policy = p
	return err
}

// excludes is true for a call that names an excluded path, or runs in one.
func (f *filer) excludes(action host.Action, part host.Part) bool {
	p := f.policy
	switch {
	case !p.ExcludesAny():
		return false
	case len(action.Files) > 0:
		return slices.ContainsFunc(action.Files, p.ExcludesFile)
	}
	texts := []string{part.Text, action.Target}
	if action.Class == "" && action.Brief+action.Plan+action.Asked == "" {
		// Any argument of a tool that kedge does not know may be a path.
		texts = append(texts, stringsIn(part.Input)...)
	}
	if action.Searched != "" && slices.ContainsFunc(texts, p.From(action.Searched).ExcludesText) {
		return true
	}
	return p.ExcludesFile(".") || p.ExcludesFile(action.Searched) || slices.ContainsFunc(texts, p.ExcludesText)
}

func stringsIn(value gjson.Result) (all []string) {
	if value.Type != gjson.JSON {
		return []string{value.Str}
	}
	for _, member := range value.ForEach {
		all = append(all, stringsIn(member)...)
	}
	return all
}
