// Package workspace is one project as the command line, the MCP server, the
// review and the web page all use it.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"kedge/config"
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/disk"
	"kedge/internal/policy"
	"kedge/internal/redact"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
	"kedge/vault/check"
	"kedge/vault/queue"
)

// Workspace is a project and the settings that apply in it.
type Workspace struct {
	Project *vault.Project
	Config  config.Config
	// Policy says whether a session's words may be stored here now.
	Policy policy.Policy
	// Ignored lists what the repository's settings asked for and may not.
	Ignored []string

	// user has the settings before any repository narrowed them.
	user *config.Config
	// session is that of the agent who was admitted, if it runs in this project.
	session capture.Target
}

// Open finds the project of a folder. It writes nothing; the first write adds
// the project to the vault.
func Open(dir string, flags map[string]string) (*Workspace, error) {
	home, err := vault.FindHome()
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(flags)
	if err != nil {
		return nil, err
	}
	project, _ := home.Find(dir)
	return Of(project, settings)
}

// Of narrows the user's settings by those of a project's repository.
func Of(project *vault.Project, settings config.Config) (w *Workspace, err error) {
	w = &Workspace{Project: project, Config: settings, user: &settings}
	w.Config.Settings, w.Ignored, err = settings.In(project.Checkout.Root)
	if err != nil {
		return w, err
	}
	w.Policy, err = policy.For(project.Home, settings.Capture, project.Checkout.Root)
	if err != nil {
		return w, err
	}
	// The policy has the strictest lists. Its Paused stands for a pause of any kind, and not only for the setting.
	paused := w.Config.Capture.Paused
	w.Config.Capture = w.Policy.Capture
	w.Config.Capture.Paused = paused
	return w, nil
}

// Known reports whether the project is in the vault.
func (w *Workspace) Known() bool { return disk.Exists(w.Project.Path()) }

// Register adds the project to the vault, or brings its aliases up to date.
func (w *Workspace) Register(ctx context.Context) error {
	if !disk.Exists(w.Project.Checkout.Root) {
		return nil
	}
	project, err := w.Project.Home.Open(ctx, w.Project.Checkout.Root)
	if err == nil && project.ID != w.Project.ID {
		w.Project = project
	}
	return err
}

// Write makes changes through the write boundary, and has the watcher index them.
func (w *Workspace) Write(ctx context.Context, change func(*boundary.Writer) error) error {
	if err := w.Register(ctx); err != nil {
		return err
	}
	if err := boundary.Write(ctx, w.Project, w.Config.Capture, change); err != nil {
		return err
	}
	w.Nudge()
	return nil
}

// Nudge asks the watcher to look at the project. Reading does not depend on it.
func (w *Workspace) Nudge() {
	if !w.Config.Watcher.Autostart {
		return
	}
	home := w.Project.Home
	err := queue.Send(home, queue.Signal{Kind: queue.Refresh, Dir: w.Project.Checkout.Root})
	home.Report("kedge", errors.Join(err, hooks.Wake(home)))
}

// View is a project's conclusions at one moment, and a judge of them.
type View struct {
	*catalog.Catalog
	Judge *check.Judge

	// patterns is nil unless the user has their own.
	patterns *redact.Redactor
}

// Mask applies the user's patterns to what is about to be shown, since one may
// have been added after that was stored.
func (v *View) Mask(pointer any) {
	if v.patterns != nil {
		v.patterns.All(pointer)
	}
}

// View looks at every file as it is now. Close it when done.
func (w *Workspace) View(ctx context.Context) (*View, error) { return w.view(ctx, catalog.Refresh) }

// QuickView is View for work that reads only a few conclusions. In a large vault its lookups
// may lack an edit that was made in place.
func (w *Workspace) QuickView(ctx context.Context) (*View, error) { return w.view(ctx, catalog.Latest) }

func (w *Workspace) view(ctx context.Context, open func(context.Context, *vault.Project) (*catalog.Catalog, error)) (*View, error) {
	cat, err := open(ctx, w.Project)
	if err != nil {
		return nil, err
	}
	view := &View{Catalog: cat, Judge: check.NewJudge(ctx, w.Project, cat.Get)}
	view.Judge.Exclude(w.Config.Capture)
	if len(w.Config.Capture.Redact) > 0 {
		view.patterns, err = w.Config.Capture.Redactor()
	}
	return view, err
}

// Judged returns the live conclusions, or with retired all, newest first.
func (v *View) Judged(retired bool) []*vault.Conclusion {
	all := slices.DeleteFunc(v.All(), func(c *vault.Conclusion) bool { return !retired && !c.Status.Live() })
	for _, c := range all {
		v.judge(c)
	}
	return all
}

// judge makes a conclusion ready to be shown: judged, and masked along with what was found.
func (v *View) judge(c *vault.Conclusion) {
	v.Judge.Apply(c)
	v.Mask(&c.Proposal)
	v.Mask(&c.Citations)
	v.Mask(&c.Outdated)
	v.Mask(&c.Changed)
	v.Mask(&c.Author)
}

// CountOutdated counts the live conclusions that are outdated. It judges only those that may be.
func (v *View) CountOutdated() (count int) {
	for _, c := range v.Judge.Findings(v.Catalog, math.MaxInt) {
		if len(c.Outdated) > 0 {
			count++
		}
	}
	return count
}

// Show returns one conclusion, judged and with its trace.
func (v *View) Show(prefix string) (*vault.Conclusion, error) {
	c, err := v.Resolve(prefix)
	if err != nil {
		return nil, err
	}
	c.Trace = v.Project.Trace(c.ID)
	v.Project.MarkAllEditedQuotes(c)
	v.judge(c)
	return c, nil
}

// Anchor returns the anchor whose id starts with prefix, or nil.
func (v *View) Anchor(prefix string) *vault.Anchor {
	anchor := v.Project.FindAnchor(prefix)
	if anchor != nil {
		v.Mask(&anchor.Entries)
	}
	return anchor
}

// Dependents returns the live conclusions that rest on one, at any depth, judged.
func (v *View) Dependents(id string) (found []*vault.Conclusion) {
	seen := map[string]bool{id: true}
	for next := []string{id}; len(next) > 0; next = next[1:] {
		for _, edge := range v.Into(next[0]) {
			c := v.Get(edge.From)
			if c == nil || edge.Rel != catalog.RestsOn || seen[c.ID] {
				continue
			}
			v.judge(c)
			seen[c.ID] = true
			next = append(next, c.ID)
			found = append(found, c)
		}
	}
	return found
}

// Why returns the live conclusions that are about a file or a folder, rest on it or cite it.
func (v *View) Why(path string) ([]*vault.Conclusion, error) {
	file, inside := v.Project.Checkout.Relative(path)
	if !inside {
		return nil, fmt.Errorf("%s is outside the project at %s: give a path inside it", path, v.Project.Checkout.Root)
	}
	about, checked := v.OnFile(file)
	below := v.OnPaths(func(own string) bool {
		return file == "." || vault.Covers(file, own) || vault.Covers(file, v.Judge.Whereabouts(own))
	})
	var found []*vault.Conclusion
	for _, id := range vault.Distinct(slices.Concat(below, about, checked)) {
		if c := v.Get(id); c != nil {
			v.judge(c)
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b *vault.Conclusion) int {
		return cmp.Or(b.Created.Compare(a.Created.Time), cmp.Compare(a.ID, b.ID))
	})
	return found, nil
}

// BrokenSince returns the live conclusions with a premise that is broken now and
// was not at a revision.
func (v *View) BrokenSince(ctx context.Context, revision string) ([]*vault.Conclusion, error) {
	commit, err := v.Project.Checkout.Commit(ctx, revision)
	if err != nil {
		return nil, err
	}
	past := v.Judge.At(commit)
	return slices.DeleteFunc(v.Judged(false), func(c *vault.Conclusion) bool {
		for i, premise := range c.AllPremises() {
			if premise.Verdict != vault.Broken {
				continue
			}
			if then := past.Get(c.ID); then != nil && then.AllPremises()[i].Verdict != vault.Broken {
				return false
			}
		}
		return true
	}), nil
}
