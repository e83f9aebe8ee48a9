package review

import (
	"context"
	"fmt"
	"slices"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/vault"
)

// ShareWarnings says what a teammate will lack of what has just been shared.
// The view may be from before that.
func ShareWarnings(view *workspace.View, shared []string) (warnings []string) {
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	for _, id := range shared {
		c := view.Get(id)
		if c == nil {
			continue
		}
		id = ident.Short(id)
		for _, premise := range c.AllPremises() {
			if groundID := premise.RestsOn(); groundID != "" {
				ground := view.Get(groundID)
				if ground != nil && ground.Scope != vault.Shared && !slices.Contains(shared, ground.ID) {
					warn("%s rests on %s, which your team cannot check until you share it too",
						id, ident.Short(ground.ID))
				}
			} else if check := premise.Check; check != nil && view.Judge.Ignored(check.File) {
				warn("%s has a check on %s, which git ignores: it is unchecked wherever that file is missing",
					id, check.File)
			}
		}
	}
	if view.Judge.Ignored(".kedge/log") {
		warn("git ignores .kedge/, so your team will not get it: take it out of the ignore file")
	}
	return vault.Distinct(warnings)
}

// warnOfSharing gives the first of some finished actions the warnings about all that they shared.
func warnOfSharing(ctx context.Context, w *workspace.Workspace, actions []Action, done []Done) {
	var shared []string
	for i, action := range actions {
		if action.Verb == Share {
			shared = append(shared, done[i].ID)
		}
	}
	if len(shared) == 0 {
		return
	}
	view, err := w.QuickView(ctx)
	if err != nil {
		done[0].Warnings = append(done[0].Warnings, "what was shared could not be read again: "+err.Error())
		return
	}
	defer view.Close()
	done[0].Warnings = append(done[0].Warnings, ShareWarnings(view, shared)...)
}
