package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/index/pack"
	"kedge/internal/text"
)

const maxHops = 10

type packCommand struct {
	*env
	root    string
	hops    int
	explain bool
}

func newPack(e *env) *cobra.Command {
	c := &packCommand{env: e}
	cmd := &cobra.Command{
		Use:     "pack [WORDS...]",
		Short:   "Print what a session would get at its start, or for a prompt",
		Example: examples("kedge pack", "kedge pack --explain jobs run twice", "kedge pack --root 7k3m --hops 3"),
		Args:    cobra.ArbitraryArgs,
		RunE:    withProject(c.run),
	}
	cmd.Flags().StringVar(&c.root, "root", "", "start from this conclusion or concept")
	cmd.Flags().IntVar(&c.hops, "hops", 1, "how many links to follow")
	cmd.Flags().BoolVar(&c.explain, "explain", false, "say why each item is in or out")
	_ = cmd.RegisterFlagCompletionFunc("root", completeIDs(e))
	return cmd
}

func (c *packCommand) run(w *workspace.Workspace, args []string) error {
	if c.hops < 0 || c.hops > maxHops {
		return usage("--hops must be from 0 to %d", maxHops)
	}
	made, err := w.Pack(c.ctx, workspace.PackRequest{Words: strings.Join(args, " "), Root: c.root, Hops: c.hops})
	if err != nil {
		return err
	}
	made.Items = orEmpty(made.Items)
	return c.report(made, func() {
		if made.Text != "" {
			c.say("%s", made.Text)
		} else if isTerminal(os.Stdout) {
			c.note("The pack is empty: there is nothing worth saying.")
		}
		if c.explain {
			c.printReasons(made.Items)
		}
	})
}

func (c *packCommand) printReasons(items []*pack.Item) {
	for _, item := range items {
		state := render.Faint("out")
		if item.In {
			state = render.Good("in ")
		}
		c.say("%s %6.2f  %s", state, item.Rank, text.Clip(render.Words(item.Text), 100))
		c.say("            %s", render.Faint(render.Words(item.Why)))
	}
}
