package cli

import (
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
)

type sessionsCommand struct {
	*env
	limit int
}

func newSessions(e *env) *cobra.Command {
	c := &sessionsCommand{env: e}
	cmd := &cobra.Command{
		Use:     "sessions",
		Short:   "List this project's sessions, latest first",
		Example: examples("kedge sessions", "kedge sessions --limit 5"),
		Args:    cobra.NoArgs,
		RunE:    withProject(c.run),
	}
	cmd.Flags().IntVarP(&c.limit, "limit", "n", 0, "the most sessions; 0 for all")
	return cmd
}

func (c *sessionsCommand) run(w *workspace.Workspace, _ []string) error {
	if c.limit < 0 {
		return usage("--limit must be 0 or more")
	}
	sessions, err := w.Sessions()
	if err != nil {
		return err
	}
	if c.limit > 0 {
		sessions = sessions[:min(len(sessions), c.limit)]
	}
	return c.report(sessions, func() {
		for _, s := range sessions {
			when := s.Last.Local().Format("2 Jan 2006 15:04")
			c.say("%s  %s", render.Bold(s.ID), dotted(when, s.Host, s.Branch, text.Count(s.Anchors, "anchor")))
			if s.Opening != "" {
				c.say("  %s", text.Clip(render.Words(s.Opening), 100))
			}
		}
		if len(sessions) == 0 {
			c.note("No session of this project is filed. `kedge import` files past ones.")
		}
	})
}
