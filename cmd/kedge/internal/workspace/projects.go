package workspace

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/config"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/text"
	"kedge/vault"
)

// usedFolders change when a project is used, and not by upkeep or a search.
var usedFolders = []string{"anchors", vault.LiveDir, vault.ConceptsDir, vault.WorkDir, "usage.jsonl"}

// ProjectName says which project something is from.
type ProjectName struct {
	ID string `json:"id"`
	// Name is that of its folder, which two projects may share.
	Name string `json:"name"`
	// Root is the checkout where it was last used.
	Root string `json:"root"`
}

// NameOf names a project.
func NameOf(p *vault.Project) ProjectName {
	return ProjectName{ID: p.ID, Name: filepath.Base(p.Checkout.Main()), Root: p.Checkout.Root}
}

// ProjectSummary is what the vault holds of a project. Shared notes are in its repository, and do not count.
type ProjectSummary struct {
	ProjectName
	Conclusions int       `json:"conclusions"`
	Sessions    int       `json:"sessions"`
	Bytes       int64     `json:"bytes"`
	LastUsed    time.Time `json:"last_used,omitzero"`
	Excluded    bool      `json:"excluded"`
	// Missing is true if its checkout is gone.
	Missing bool `json:"missing"`
}

// Projects sums up every project, last used first. It opens none of their notes.
func Projects(home vault.Home, settings config.Config) []ProjectSummary {
	all := []ProjectSummary{}
	for _, p := range home.Projects() {
		all = append(all, Summarize(p, settings))
	}
	slices.SortStableFunc(all, func(a, b ProjectSummary) int { return b.LastUsed.Compare(a.LastUsed) })
	return all
}

// Summarize sums up one project.
func Summarize(p *vault.Project, settings config.Config) ProjectSummary {
	live, _ := p.Shelf(vault.InProject).Files(vault.LiveDir)
	s := ProjectSummary{
		ProjectName: NameOf(p),
		Conclusions: len(live),
		Sessions:    len(slices.DeleteFunc(p.Sessions(), func(id string) bool { return !isSession(p, id) })),
		Excluded:    isExcluded(p, settings),
		Missing:     !disk.Exists(p.Checkout.Root),
	}
	_ = fs.WalkDir(os.DirFS(p.Path()), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			s.Bytes += info.Size()
			top, _, _ := strings.Cut(name, "/")
			if slices.Contains(usedFolders, top) && info.ModTime().After(s.LastUsed) {
				s.LastUsed = info.ModTime().UTC()
			}
		}
		return nil
	})
	return s
}

// isExcluded goes by the name in a project's id, if the checkout where it was last used is gone.
func isExcluded(p *vault.Project, settings config.Config) bool {
	if settings.Capture.Excludes(p.Checkout.Root) {
		return true
	}
	name := p.ID[:max(0, strings.LastIndex(p.ID, "-"))]
	namesIt := func(pattern string) bool { return text.Slug(filepath.Base(pattern)) == name }
	return !disk.Exists(p.Checkout.Root) && slices.ContainsFunc(settings.Capture.ExcludeProjects, namesIt)
}

// FindProject returns the one project that has an id, a name or a checkout's path.
func FindProject(home vault.Home, name string) (*vault.Project, error) {
	var found []*vault.Project
	var choices []string
	for _, p := range home.Projects() {
		if p.ID == name {
			return p, nil
		}
		if NameOf(p).Name == name || name != "" && p.Checkout.Root == git.Resolve(name) {
			found = append(found, p)
			choices = append(choices, fmt.Sprintf("%s (%s)", p.ID, p.Checkout.Root))
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no project has the name, id or folder %q: `kedge projects` lists them", name)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%q may be %s: give its id", name, strings.Join(choices, " or "))
}

// Other opens another project by its id, name or folder, unless it is excluded.
func (w *Workspace) Other(name string) (*Workspace, error) {
	p, err := FindProject(w.Project.Home, name)
	if err != nil {
		return nil, err
	}
	other, err := w.enter(p)
	if other == nil && err == nil {
		err = fmt.Errorf("the project %q is excluded: see capture.exclude_projects in `kedge config`", name)
	}
	return other, err
}

// enter opens a project under the user's settings and its own. It returns nil for an excluded one.
func (w *Workspace) enter(p *vault.Project) (*Workspace, error) {
	if isExcluded(p, w.Config) {
		return nil, nil
	}
	if p.ID == w.Project.ID && w.Policy.Excluded {
		return nil, nil
	}
	if p.ID == w.Project.ID {
		return w, nil
	}
	other, err := Of(p, *cmp.Or(w.user, &w.Config))
	if err != nil {
		return nil, err
	}
	return other, nil
}
