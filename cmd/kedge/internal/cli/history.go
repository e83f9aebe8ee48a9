package cli

import (
	"maps"
	"slices"
	"strings"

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

// warnOfUnclaimed names the past sessions that may be a project's, and that import leaves out.
func (e *env) warnOfUnclaimed(w *workspace.Workspace) {
	unclaimed := hooks.UnclaimedSessions(w.Project.Checkout.Root)
	for _, dir := range slices.Sorted(maps.Keys(unclaimed)) {
		if !w.Config.Capture.Excludes(dir) {
			e.warn("left out the sessions of %s, which is gone; if it was a worktree of this project, run "+
				"`kedge import %s`", dir, strings.Join(unclaimed[dir], " "))
		}
	}
}
