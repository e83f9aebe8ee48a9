package cli

import (
	"bytes"
	"encoding/json"
	"os"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
)

func (e *env) printJSON(value any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := os.Stdout.Write(render.SafeJSON(e.mask().JSON(data.Bytes())))
	return err
}

// orEmpty makes a nil list print as [] in JSON, and not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// forJSON returns conclusions as JSON shows them: with their traces, and no list null.
func forJSON(view *workspace.View, conclusions []*vault.Conclusion) []*vault.Conclusion {
	all := make([]*vault.Conclusion, len(conclusions))
	for i, c := range conclusions {
		c.Trace = view.Project.Trace(c.ID)
		view.Mask(&c.Trace)
		all[i] = c.Filled()
	}
	return all
}

// reportIDs prints the ids of what a command stored, one to a line.
func reportIDs(e *env, ids ...string) error {
	return e.report(ids, func() {
		for _, id := range ids {
			e.say("%s", id)
		}
	})
}

// outcome says what a command did to one item.
type outcome struct {
	ID   string `json:"id"`
	Done string `json:"done"`
}

func reportOutcomes(e *env, outcomes ...outcome) error {
	return e.report(outcomes, func() {
		for _, o := range outcomes {
			e.say("%s %s", o.ID, o.Done)
		}
	})
}
