package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/disk"
	"kedge/internal/git"
)

type whyCommand struct{ *env }

func newWhy(e *env) *cobra.Command {
	c := &whyCommand{env: e}
	return &cobra.Command{
		Use:     "why PATH",
		Short:   "Show the conclusions that are about a file, rest on it or cite it",
		Example: examples("kedge why deploy/values.yaml", "kedge why queue/"),
		Args:    cobra.ExactArgs(1),
		RunE:    e.withQuickView(c.run),
	}
}

func (c *whyCommand) run(view *workspace.View, args []string) error {
	// The path is taken from the current folder, or failing that from the project's root.
	path := args[0]
	fromRoot := filepath.Join(view.Project.Checkout.Root, path)
	if !disk.Exists(path) && disk.Exists(fromRoot) {
		path = fromRoot
	}
	found, err := view.Why(git.Resolve(path))
	if err != nil {
		return err
	}
	return c.report(forJSON(view, found), func() {
		for _, conclusion := range found {
			c.say("%s", render.Conclusion(conclusion))
		}
		if len(found) == 0 {
			c.note("No conclusion is about %s. `kedge search` also looks in sessions.", args[0])
		}
	})
}
