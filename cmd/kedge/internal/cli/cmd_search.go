package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
)

const maxResults = 1000

type searchCommand struct {
	*env
	limit       int
	allProjects bool
}

func newSearch(e *env) *cobra.Command {
	c := &searchCommand{env: e}
	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Search conclusions and what was said in sessions",
		Example: examples(
			"kedge search why a mutex",
			"kedge search --all-projects flaky upload",
			"kedge search --limit 3 -- --force-with-lease",
		),
		Args: cobra.MinimumNArgs(1),
		RunE: withProject(c.run),
	}
	cmd.Flags().IntVarP(&c.limit, "limit", "n", 10, "the most results")
	cmd.Flags().BoolVar(&c.allProjects, "all-projects", false, "search every project that is not excluded")
	return cmd
}

func (c *searchCommand) run(w *workspace.Workspace, args []string) error {
	if c.limit < 1 || c.limit > maxResults {
		return usage("--limit must be from 1 to %d", maxResults)
	}
	words := strings.Join(args, " ")
	results, err := c.search(w, words)
	if err != nil {
		return err
	}
	return c.report(results, func() {
		for _, r := range results {
			lines := []string{render.Bold(r.Label()), render.Words(r.Excerpt(words))}
			for _, o := range r.Outdated {
				lines = append(lines, "Outdated: "+render.Outdated(o))
			}
			c.say("%s\n", strings.Join(lines, "\n  "))
		}
		if len(results) == 0 {
			c.note("Nothing matches. Try other words.")
		}
	})
}

func (c *searchCommand) search(w *workspace.Workspace, words string) ([]workspace.Result, error) {
	if !c.allProjects {
		return w.Search(c.ctx, words, c.limit)
	}
	results, skipped := w.SearchAll(c.ctx, words, c.limit)
	if c.ctx.Err() != nil {
		return nil, c.ctx.Err()
	}
	for _, problem := range skipped {
		c.warn("%v", problem)
	}
	return results, nil
}
