package hooks

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/vault"
)

// PastSessions groups every host's transcripts, or folders of them, by the checkout that their
// sessions ran in. Those of a worktree or subfolder that is gone go to the checkout that it was
// part of. If root is not empty, it also gets the folders that only their name ties to it.
func PastSessions(root string) map[string][]string {
	found, _ := sortHistories(root)
	return found
}

// UnclaimedSessions groups by folder the past sessions that may be a checkout's: their
// folder is gone, and was named as its worktrees are, but nothing shows that it was one.
func UnclaimedSessions(root string) map[string][]string {
	_, unclaimed := sortHistories(root)
	maps.DeleteFunc(unclaimed, func(dir string, _ []string) bool { return !namedAfter(git.Find(root), dir) })
	return unclaimed
}

// sortHistories groups histories by checkout, and the rest by the folder that is gone.
func sortHistories(root string) (found, unclaimed map[string][]string) {
	type orphan struct {
		host.History
		of host.Host
	}
	found = map[string][]string{}
	var orphans []orphan
	for _, h := range hosts.All {
		for _, history := range h.Histories(root) {
			if checkout := git.Find(history.Dir); disk.Exists(history.Dir) {
				found[checkout.Root] = append(found[checkout.Root], history.Path)
			} else {
				orphans = append(orphans, orphan{history, h})
			}
		}
	}
	owners := newOwners(append(slices.Sorted(maps.Keys(found)), root))
	unclaimed = map[string][]string{}
	for _, o := range orphans {
		if owner := owners.of(o.of, o.History); owner != "" {
			found[owner] = append(found[owner], o.Path)
		} else {
			unclaimed[o.Dir] = append(unclaimed[o.Dir], o.Path)
		}
	}
	return found, unclaimed
}

// owners are what a folder that is gone may have been part of.
type owners struct {
	home vault.Home
	// projects has the root of each project in the vault.
	projects     map[string]string
	repositories []git.Checkout
}

func newOwners(roots []string) owners {
	o := owners{projects: map[string]string{}}
	// Without a vault, git's records are all there is to go by.
	o.home, _ = vault.FindHome()
	for _, p := range o.home.Projects() {
		o.projects[p.ID] = p.Checkout.Root
		roots = append(roots, p.Checkout.Root)
	}
	for _, root := range vault.Distinct(roots) {
		main := git.Find(git.Find(root).Main())
		if main.Common != "" && !slices.Contains(o.repositories, main) {
			o.repositories = append(o.repositories, main)
			// The checkout where a project was last used may be the very one that is gone.
			p, _ := o.home.Find(main.Root)
			o.projects[p.ID] = main.Root
		}
	}
	return o
}

// of returns the root of the checkout that a history belongs to, or "". The surest evidence comes first.
func (o owners) of(h host.Host, history host.History) string {
	dir := git.Resolve(history.Dir)
	for _, repository := range o.repositories {
		if repository.Lists(dir) {
			return repository.Root
		}
	}
	// Find also gives the repository, or the known folder without git, that a subfolder was in.
	p, known := o.home.Find(dir)
	if p.Checkout.Common != "" {
		return p.Checkout.Root
	}
	if known && p.Checkout.Root == dir {
		return existing(o.projects[p.ID])
	}
	var likely []string
	for _, repository := range o.repositories {
		if namedAfter(repository, dir) && repository.Had(firstBranch(h, history.Path)) {
			likely = append(likely, repository.Root)
		}
	}
	if len(likely) == 1 {
		return likely[0]
	}
	if known && len(likely) == 0 {
		return existing(p.Checkout.Root)
	}
	return ""
}

func existing(root string) string {
	if !disk.Exists(root) {
		return ""
	}
	return root
}

// namedAfter is true for a path such as shop-labels, shop.worktrees/labels or worktrees/1f2e/shop.
// The folders that it shares with the repository do not count.
func namedAfter(repository git.Checkout, dir string) bool {
	name := filepath.Base(repository.Main())
	rel, err := filepath.Rel(repository.Main(), git.Resolve(dir))
	return err == nil && slices.ContainsFunc(strings.Split(filepath.ToSlash(rel), "/"), func(step string) bool {
		rest, found := strings.CutPrefix(step, name)
		return found && (rest == "" || strings.ContainsAny(rest[:1], "-_.+@"))
	})
}

// firstBranch returns the first branch that a transcript, or one in a folder, says it began on.
func firstBranch(h host.Host, path string) (branch string) {
	_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error {
		first, _ := host.Sniff(h, path)
		branch = first.Branch
		if branch != "" {
			return fs.SkipAll
		}
		return nil
	})
	return branch
}
