package capture

import (
	"cmp"
	"slices"

	"kedge/hooks"
	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/nested"
	"kedge/internal/policy"
	"kedge/vault"
)

// maxRecalled is how many of the repositories that one call names are asked for notes.
const maxRecalled = 3

// pathsOf lists what may be paths in a tool call.
func pathsOf(action host.Action, part host.Part) []string {
	if len(action.Files) > 0 {
		return action.Files
	}
	texts := []string{part.Text, action.Target}
	if action.Class == "" && action.Tasks == nil && action.Brief+action.Plan+action.Asked == "" {
		texts = append(texts, stringsIn(part.Input)...)
	}
	paths := []string{action.Searched}
	for _, each := range texts {
		paths = append(paths, nested.Words(each)...)
	}
	return paths
}

// adoptNested takes up the rules of the repositories below the project that the session has worked
// in. It also takes the patterns of those that it may yet work in, since a prompt comes before its calls.
func (f *filer) adoptNested() error {
	for _, root := range nested.Configured(f.project.Checkout) {
		// Settings that cannot be read stop a session only once it goes there.
		if there, err := f.base.In(root); err == nil {
			f.base.Redact = there.Redact
		}
	}
	for _, root := range f.cursor.Visited {
		if _, err := f.narrowBy(root); err != nil {
			return err
		}
	}
	return f.adopt(f.base)
}

// narrowBy adds a repository's patterns and excluded paths to the session's, and returns its policy.
func (f *filer) narrowBy(root string) (policy.Policy, error) {
	if there, known := f.nested[root]; known {
		return there, nil
	}
	there, err := f.base.In(root)
	if err != nil {
		return there, err
	}
	f.nested[root] = there
	f.base.Redact = there.Redact
	f.base.ExcludePaths = there.ExcludePaths
	here, err := f.base.In(cmp.Or(f.entered, f.project.Checkout.Root))
	if err != nil {
		return there, err
	}
	return there, f.adopt(here)
}

// visit takes up the policy of each repository below the project that a record names. Work in
// one that is excluded or paused is withheld, and so is all after it, until the session turns elsewhere.
func (f *filer) visit(record host.Record) error {
	above := f.project.Checkout
	if above.Common != "" {
		return nil
	}
	c := f.cursor
	dir := cmp.Or(f.entered, above.Root)
	f.touched = nested.Named(above, dir, []string{"."})
	var mentioned []string
	for _, part := range record.Parts {
		switch part.Kind {
		case host.Call:
			action := f.host.Action(part.Tool, part.Input)
			named := nested.Named(above, dir, pathsOf(action, part))
			f.touched = vault.Distinct(append(f.touched, named...))
			if len(named)+len(action.Files) > 0 {
				c.Subject = f.touched
			}
		case host.Prompt, host.Enqueued, host.Interjected:
			mentioned = nested.Named(above, above.Root, nested.Words(part.Text))
			if len(mentioned) > 0 && part.Kind == host.Prompt {
				c.Subject = nil
			}
		}
	}
	c.Visited = latest(vault.Distinct(append(c.Visited, f.touched...)))
	f.barred = false
	for _, root := range slices.Concat(f.touched, mentioned, c.Subject) {
		there, err := f.narrowBy(root)
		if err != nil {
			return err
		}
		f.barred = f.barred || there.Withholds(record.Time)
	}
	return nil
}

// Subject returns the repositories below a project that a session worked in last, whether or not that was filed.
func Subject(p *vault.Project, t Target) []string {
	return savedCursor(p, t).Subject
}

// Nested returns a tool call as it is seen from each repository below the project that it works in.
// It leaves out those that are excluded, or that have no notes.
func Nested(call *hooks.Call, p *vault.Project) (calls []*hooks.Call) {
	if p.Checkout.Common != "" || call.Settings.Recall.ToolBudget == 0 {
		return nil
	}
	h := hosts.Named(call.Host)
	use := h.Decode(call.Raw)
	paths := append(pathsOf(h.Action(use.Tool, use.Input), host.Part{Input: use.Input}), ".")
	for _, root := range nested.Named(p.Checkout, cmp.Or(use.WorkDir, call.Dir), paths) {
		there, known := call.Home.Find(root)
		if !known && !disk.Exists(there.Shelf(vault.Shared).Dir) || len(calls) == maxRecalled {
			continue
		}
		if moved := call.In(root); moved != nil && moved.Settings.Recall.ToolBudget > 0 {
			calls = append(calls, moved)
		}
	}
	return calls
}

// Introduced reports whether the context of a call holds the opening pack of a repository below its project.
func Introduced(call *hooks.Call, above, repository *vault.Project) bool {
	last := func(p *vault.Project, moment vault.Moment) (found vault.Injection) {
		for _, in := range p.Injections(call.Session) {
			if in.Moment == moment && in.Agent == call.Agent {
				found = in
			}
		}
		return found
	}
	return last(repository, vault.AtStart).Time.After(last(above, vault.AtCompaction).Time)
}

// hasNestedNotes is hasNotes for the repositories below the project.
func hasNestedNotes(call *hooks.Call, p *vault.Project) bool {
	return slices.ContainsFunc(Nested(call, p), func(moved *hooks.Call) bool {
		there, _ := call.Home.Find(moved.Dir)
		return !Introduced(call, p, there) || hasNotes(moved, there)
	})
}
