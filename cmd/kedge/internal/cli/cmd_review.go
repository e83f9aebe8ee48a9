package cli

import (
	"os"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
)

type reviewCommand struct {
	*env
	limit int
}

func newReview(e *env) *cobra.Command {
	c := &reviewCommand{env: e}
	cmd := &cobra.Command{
		Use:     "review",
		Short:   "Go through what needs a person, one key for each",
		Example: examples("kedge review", "kedge review --limit 50", "kedge review --json"),
		Args:    cobra.NoArgs,
		RunE:    withProject(c.run),
	}
	cmd.Flags().IntVarP(&c.limit, "limit", "n", 10, "how many to go through")
	return cmd
}

func (c *reviewCommand) run(w *workspace.Workspace, _ []string) error {
	if c.limit < 1 {
		return usage("--limit must be at least 1")
	}
	if c.json || !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return c.listQueue(w)
	}
	summary, err := review.Terminal(c.ctx, w, c.limit)
	c.say("%s", summary)
	if err != nil || c.ctx.Err() != nil {
		return err
	}
	view, err := w.View(c.ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	if waiting := len(review.Queue(view.Judged(false), nil)); waiting > 0 {
		c.say("%d still waiting.", waiting)
	}
	return nil
}

func (c *reviewCommand) listQueue(w *workspace.Workspace) error {
	view, err := c.openView(w)
	if err != nil {
		return err
	}
	defer view.Close()
	queue := review.Queue(view.Judged(false), w.Project.Usage())
	waiting := len(queue)
	queue = queue[:min(waiting, c.limit)]
	return c.report(forJSON(view, queue), func() {
		for _, conclusion := range queue {
			c.say("%s", render.Row(conclusion))
		}
		if waiting == 0 {
			c.note("Nothing is waiting for review.")
			return
		}
		c.note("Showing %d of %d waiting.", len(queue), waiting)
		c.note("Without a terminal, act on these with keep, drop, share, reaffirm or settle.")
	})
}
