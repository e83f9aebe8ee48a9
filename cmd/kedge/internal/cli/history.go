package cli

import (
	"slices"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
)

// pastSessions lists the history folders of a project's worktrees, clones and subfolders.
func pastSessions(w *workspace.Workspace) []string {
	own := w.Project.Checkout
	var folders []string
	for root, dirs := range hooks.PastSessions(own.Root) {
		p, _ := w.Project.Home.Find(root)
		if p.ID == w.Project.ID || p.Checkout.Main() == own.Main() {
			folders = append(folders, dirs...)
		}
	}
	slices.Sort(folders)
	return folders
}
