package cli

import (
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
)

// act applies a review action to each conclusion, all or none, and reports what happened.
func act(e *env, w *workspace.Workspace, action review.Action, ids ...string) error {
	var actions []review.Action
	for _, id := range ids {
		action.ID = id
		actions = append(actions, action)
	}
	done, err := review.Do(e.ctx, w, actions...)
	if err != nil {
		return err
	}
	var outcomes []outcome
	for _, d := range done {
		outcomes = append(outcomes, outcome{d.ID, d.Said})
		for _, warning := range d.Warnings {
			e.warn("%s", warning)
		}
	}
	return reportOutcomes(e, outcomes...)
}
