package vault

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/internal/text"
)

const cardFile = "project.json"

// card says where a project was last seen.
type card struct {
	Format int    `json:"format"`
	Root   string `json:"root"`
}

// alias ties one way of recognising a checkout to its project, and remembers
// what stood there, so that another repository put in its place is told apart.
type alias struct {
	Project string `json:"project"`
	Birth   string `json:"birth"`
	Remote  string `json:"remote"`
	// Resolved is true once the remote has been recorded as git resolves it, too.
	Resolved bool `json:"resolved,omitempty"`
}

// identity is every name that a checkout goes by, most certain first.
type identity struct {
	names []string
	here  alias
	// newborn is true if the reflog goes back to the repository's creation. If it
	// does not, another birth only means that git has expired old lines.
	newborn bool
}

func identify(checkout git.Checkout) identity {
	var id identity
	if birth := checkout.Birth(); birth != "" {
		id.here.Birth = ident.Of(birth)
		id.newborn = strings.HasPrefix(birth, "0000000")
		id.names = append(id.names, birth)
	}
	id.names = append(id.names, checkout.Main())
	// A remote on this machine is spelt as its path, so it meets that folder's alias.
	if remote := checkout.Remote(); remote != "" {
		id.here.Remote = ident.Of(remote)
		id.names = append(id.names, remote)
	}
	// Work may still be queued for a worktree that has been removed.
	if checkout.Root != checkout.Main() || !disk.Exists(checkout.Root) {
		id.names = append(id.names, worktreeName(checkout))
	}
	return id
}

func worktreeName(checkout git.Checkout) string { return "worktree " + checkout.Root }

// replaces reports whether this is another repository than the one that an alias
// of the same path was made for.
func (id identity) replaces(old alias) bool {
	sameRemote := old.Remote != "" && old.Remote == id.here.Remote
	return differ(old.Birth, id.here.Birth) && !sameRemote && (id.newborn || differ(old.Remote, id.here.Remote))
}

func (h Home) aliasPath(name string) string { return h.Path("aliases", ident.Of(name)) }

func (h Home) alias(name string) (found alias, ok bool) {
	ok = disk.ReadJSON(h.aliasPath(name), &found) && found.Project != "" && filepath.IsLocal(found.Project)
	return found, ok
}

// Find returns the project of the folder dir, and whether it is in the vault.
// It writes nothing. A project that is not in the vault yet reads as empty.
func (h Home) Find(dir string) (p *Project, known bool) {
	checkout := git.Find(dir)
	id := identify(checkout)
	for _, name := range id.names {
		found, ok := h.alias(name)
		if ok && (name != checkout.Main() || !id.replaces(found)) {
			return &Project{h, found.Project, checkout}, true
		}
	}
	// Asking git takes a while, so it comes last.
	if remote := checkout.ResolvedRemote(context.Background()); remote != "" {
		if found, ok := h.alias(remote); ok {
			return &Project{h, found.Project, checkout}, true
		}
	}
	// If the aliases are lost or damaged, a project's card still says where it was.
	if _, ok := h.alias(checkout.Main()); !ok {
		for _, name := range disk.Names(h.Path("projects")) {
			var last card
			if disk.ReadJSON(h.Path("projects", name, cardFile), &last) && (last.Root == checkout.Root || last.Root == checkout.Main()) {
				return &Project{h, name, checkout}, true
			}
		}
	}
	// Without git, only an earlier visit tells a subfolder from a project.
	home, _ := os.UserHomeDir()
	for above := filepath.Dir(checkout.Root); checkout.Common == "" && above != filepath.Dir(above) && above != git.Resolve(home); above = filepath.Dir(above) {
		if found, ok := h.alias(above); ok {
			return &Project{h, found.Project, git.Checkout{Root: above}}, true
		}
	}
	return &Project{h, text.Slug(filepath.Base(checkout.Main())) + "-" + ident.New(), checkout}, false
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// Open is Find for a writer: it mints the project's id on first sight, and
// records every name that the checkout has gained since.
func (h Home) Open(ctx context.Context, dir string) (*Project, error) {
	if p, known := h.Find(dir); known && len(p.unrecorded()) == 0 && p.cardIsCurrent() {
		return p, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	unlock, err := disk.Lock(ctx, h.Path("state", "aliases.lock"))
	if err != nil {
		return nil, fmt.Errorf("cannot open the vault at %s: %w", h, err)
	}
	defer unlock()
	p, _ := h.Find(dir)
	for path, record := range p.unrecorded() {
		if err := disk.WriteJSON(path, record); err != nil {
			return nil, err
		}
	}
	if p.cardIsCurrent() {
		return p, nil
	}
	return p, disk.WriteJSON(p.Path(cardFile), card{Format, p.Checkout.Root})
}

// unrecorded returns the aliases that are missing or out of date, by path.
func (p *Project) unrecorded() map[string]alias {
	if !disk.Exists(p.Checkout.Root) {
		return nil
	}
	id := identify(p.Checkout)
	id.here.Project = p.ID
	id.here.Resolved = true
	last, _ := p.Home.alias(p.Checkout.Main())
	if git.FilesOnly {
		// What only git can tell stays as it was recorded.
		id.here.Birth = cmp.Or(id.here.Birth, last.Birth)
		id.here.Resolved = last.Resolved && last.Remote == id.here.Remote
	} else if last != id.here {
		id.names = Distinct(append(id.names, p.Checkout.ResolvedRemote(context.Background())))
	}
	missing := map[string]alias{}
	for _, name := range id.names {
		found, known := p.Home.alias(name)
		ofPath := name == p.Checkout.Main() || name == worktreeName(p.Checkout)
		if !known || ofPath && found != id.here {
			missing[p.Home.aliasPath(name)] = id.here
		}
	}
	return missing
}

func (p *Project) cardIsCurrent() bool {
	var known card
	return disk.ReadJSON(p.Path(cardFile), &known) && disk.Exists(known.Root)
}
