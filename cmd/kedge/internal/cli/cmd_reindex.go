package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/index"
	"kedge/internal/text"
)

type reindexCommand struct{ *env }

func newReindex(e *env) *cobra.Command {
	c := &reindexCommand{env: e}
	return &cobra.Command{
		Use:     "reindex",
		Short:   "Throw the caches away and build them from the files",
		Example: examples("kedge reindex"),
		Args:    cobra.NoArgs,
		RunE:    withProject(c.run),
	}
}

func (c *reindexCommand) run(w *workspace.Workspace, _ []string) error {
	if err := w.Register(c.ctx); err != nil {
		return err
	}
	if err := index.Rebuild(c.ctx, w.Project); err != nil {
		return err
	}
	view, err := c.openView(w)
	if err != nil {
		return err
	}
	defer view.Close()
	sessions := len(w.Project.Sessions())
	return c.report(map[string]int{"conclusions": view.Total, "sessions": sessions}, func() {
		c.say("Indexed %s and %s.", text.Count(view.Total, "conclusion"), text.Count(sessions, "session"))
	})
}
