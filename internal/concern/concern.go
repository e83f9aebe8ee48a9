// Package concern says which repository each turn is about, in a session that started above several.
package concern

import (
	"slices"

	"kedge/internal/git"
	"kedge/internal/nested"
	"kedge/vault"
)

// Repositories maps the ids of a session's anchors, which are in order, to the root of the one
// repository that each concerns. An anchor that concerns none, or several alike, is left out.
//
// What a turn edits counts first, then what it looks at, and the user's words decide between
// those. A turn with none of these goes on with the subject of the one before.
func Repositories(above git.Checkout, anchors []*vault.Anchor) map[string]string {
	var visited []string
	for _, a := range anchors {
		visited = vault.Distinct(append(visited, a.Repositories...))
	}
	if len(visited) == 0 {
		return nil
	}
	roots := map[string]string{}
	// Each subagent has a subject of its own.
	subjects := map[string][]string{}
	for _, a := range anchors {
		if a.Source == vault.FromSummary || a.Mark {
			continue
		}
		if found := candidates(above, a, visited); len(found) > 0 || len(a.Files) > 0 {
			subjects[a.Agent] = found
		}
		// A repository may have been removed since, and the anchor's file edited.
		if subject := subjects[a.Agent]; len(subject) == 1 && git.Find(subject[0]).Common != "" {
			roots[a.ID] = subject[0]
		}
	}
	return roots
}

func candidates(above git.Checkout, a *vault.Anchor, visited []string) []string {
	var edited, words []string
	for _, e := range a.Entries {
		if e.Role == vault.RoleTool && a.ClassOf(e) == vault.ToolEdit {
			edited = append(edited, e.Text)
		} else if e.Role == vault.RoleUser {
			words = append(words, nested.Words(e.Text)...)
		}
	}
	worked := nested.Named(above, above.Root, edited)
	if len(worked) == 0 {
		worked = a.Repositories
	}
	// A folder's name may be an everyday word, so it counts only for a repository that was worked in.
	eligible := worked
	if len(worked) == 0 {
		eligible = visited
	}
	named := nested.Named(above, above.Root, words)
	named = slices.DeleteFunc(named, func(root string) bool { return !slices.Contains(eligible, root) })
	if len(named) > 0 {
		return named
	}
	return worked
}
