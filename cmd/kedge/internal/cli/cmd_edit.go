package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
)

type editCommand struct{ *env }

func newEdit(e *env) *cobra.Command {
	c := &editCommand{env: e}
	return &cobra.Command{
		Use:               "edit ID",
		Short:             "Edit a conclusion in $EDITOR, and keep it",
		Example:           examples("kedge edit 7k3m"),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
}

func (c *editCommand) run(w *workspace.Workspace, args []string) error {
	draft, err := c.newDraft(w, args[0])
	if err != nil {
		return err
	}
	editor := draft.Editor()
	editor.Stdin = os.Stdin
	editor.Stdout = os.Stdout
	editor.Stderr = os.Stderr
	if err := editor.Run(); err != nil {
		return fmt.Errorf("the editor failed (%w): set $EDITOR", err)
	}
	return draft.Finish(func(action review.Action) error { return act(c.env, w, action, action.ID) })
}

// newDraft has a view of its own, so that none stays open while the editor runs.
func (c *editCommand) newDraft(w *workspace.Workspace, id string) (*review.Draft, error) {
	view, err := c.openView(w)
	if err != nil {
		return nil, err
	}
	defer view.Close()
	conclusion, err := view.Resolve(id)
	if err != nil {
		return nil, err
	}
	return review.NewDraft(w.Project, conclusion)
}
