package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
)

// Confirmation says what Reaffirm does to an outdated conclusion, as the label of a key or a button.
func Confirmation(c *vault.Conclusion) string {
	hasNewValue := func(o vault.Outdated) bool { return o.Now != "" }
	if slices.ContainsFunc(c.Outdated, hasNewValue) {
		return "confirm it with the new value"
	}
	return "confirm that it still stands"
}

// outdatedBefore returns what is outdated in a conclusion that is about to be
// reaffirmed, since afterwards nothing is. The write reports any error.
func outdatedBefore(ctx context.Context, w *workspace.Workspace, action Action) []vault.Outdated {
	if action.Verb != Reaffirm {
		return nil
	}
	view, err := w.QuickView(ctx)
	if err != nil {
		return nil
	}
	defer view.Close()
	c, err := view.Show(action.ID)
	if err != nil {
		return nil
	}
	return c.Outdated
}

// reaffirmed says what reaffirming a conclusion changed in it.
func reaffirmed(outdated []vault.Outdated) string {
	var changes []string
	for _, o := range outdated {
		if o.Now != "" {
			changes = append(changes, fmt.Sprintf("%s is now %s, not %s", o.Name, o.Now, o.Was))
		} else {
			changes = append(changes, "it stands although "+o.Found)
		}
	}
	if len(changes) == 0 {
		return "reaffirmed"
	}
	return "reaffirmed: " + render.Words(strings.Join(changes, "; "))
}
