package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault/catalog"
)

type impactCommand struct{ *env }

func newImpact(e *env) *cobra.Command {
	c := &impactCommand{env: e}
	return &cobra.Command{
		Use:               "impact NAME",
		Short:             "Show what depends on a concept, what feeds it, who owns it and which decisions are at stake",
		Example:           examples("kedge impact orders"),
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeConcepts(e),
		RunE:              e.withView(c.run),
	}
}

func (c *impactCommand) run(view *workspace.View, args []string) error {
	concept, err := findConcept(view, strings.Join(args, " "))
	if err != nil {
		return err
	}
	impact := view.Impact(concept)
	for i, conclusion := range impact.Conclusions {
		impact.Conclusions[i] = view.Judge.Apply(conclusion).Filled()
	}
	return c.report(impact, func() {
		printConcept(c.env, concept)
		c.printReaches("Depends on it", impact.Dependents)
		c.printReaches("Feeds it", impact.Sources)
		c.printReaches("Owns it", impact.Owners)
		c.say("\n%s (%d)", render.Bold("Decisions at stake"), len(impact.Conclusions))
		for _, conclusion := range impact.Conclusions {
			c.say("  %s", render.Row(conclusion))
		}
	})
}

func (c *impactCommand) printReaches(title string, reaches []catalog.Reach) {
	c.say("\n%s (%d)", render.Bold(title), len(reaches))
	for _, reach := range reaches {
		indent := strings.Repeat("  ", reach.Hops)
		link := render.Words(reach.Link + "  " + reach.Note)
		c.say("%s%s  %s", indent, render.Words(reach.Name), render.Faint(link))
	}
}
