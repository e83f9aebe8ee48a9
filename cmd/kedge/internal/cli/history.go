package cli

import (
	"path/filepath"
	"slices"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
	"kedge/hooks/transcript"
	"kedge/internal/disk"
	"kedge/internal/git"
)

// histories groups the client's history folders by the checkout that their
// sessions ran in, where that still exists.
func histories() map[string][]string {
	found := map[string][]string{}
	base := hooks.Histories()
	for _, name := range disk.Names(base) {
		folder := filepath.Join(base, name)
		for _, file := range disk.Names(folder) {
			first, _ := transcript.Sniff(filepath.Join(folder, file))
			if filepath.IsAbs(first.Dir) && disk.Exists(first.Dir) {
				root := git.Find(first.Dir).Root
				found[root] = append(found[root], folder)
				break
			}
		}
	}
	return found
}

// pastSessions lists the history folders of a project's worktrees, clones and subfolders.
func pastSessions(w *workspace.Workspace) []string {
	own := w.Project.Checkout
	named := hooks.HistoryDir(own.Root)
	claimed := false
	var folders []string
	for root, dirs := range histories() {
		if slices.Contains(dirs, named) {
			claimed = true
		}
		p, _ := w.Project.Home.Find(root)
		if p.ID == w.Project.ID || p.Checkout.Main() == own.Main() {
			folders = append(folders, dirs...)
		}
	}
	// The paths a-b and a/b give a folder the same name. So the name decides only
	// if no session in the folder says where it ran.
	if !claimed && disk.Exists(named) {
		folders = append(folders, named)
	}
	slices.Sort(folders)
	return folders
}
