package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
	"kedge/vault/boundary"
)

type conceptCommand struct{ *env }

func newConcept(e *env) *cobra.Command {
	c := &conceptCommand{env: e}
	cmd := &cobra.Command{
		Use:   "concept [NAME]",
		Short: "List the concepts, show one, or define them",
		Example: examples(
			"kedge concept",
			`kedge concept add billing --type service --definition "Charges cards."`,
			"kedge concept link checkout calls billing",
		),
		Args: cobra.MaximumNArgs(1),
		RunE: e.withView(c.run),
	}
	cmd.AddCommand(newConceptAdd(e), newConceptLink(e))
	return cmd
}

func (c *conceptCommand) run(view *workspace.View, args []string) error {
	if len(args) == 1 && args[0] != "list" {
		concept, err := findConcept(view, args[0])
		if err != nil {
			return err
		}
		return c.report(concept, func() { printConcept(c.env, concept) })
	}
	concepts := orEmpty(view.Concepts())
	return c.report(concepts, func() {
		for _, concept := range concepts {
			printConcept(c.env, concept)
		}
		if len(concepts) == 0 {
			c.note("No concepts yet. Define one with `kedge concept add`.")
		}
	})
}

type conceptAddCommand struct {
	*env
	concept vault.Concept
}

func newConceptAdd(e *env) *cobra.Command {
	c := &conceptAddCommand{env: e}
	cmd := &cobra.Command{
		Use:     "add NAME",
		Short:   "Define a concept, or change one",
		Example: examples("kedge concept add orders --type table --medallion silver --status live"),
		Args:    cobra.ExactArgs(1),
		RunE:    e.withAdmission(c.run),
	}
	cmd.Flags().StringVar(&c.concept.Type, "type", "", strings.Join(vault.ConceptTypes, ", "))
	cmd.Flags().StringVar(&c.concept.Definition, "definition", "", "what it is")
	cmd.Flags().StringVar(&c.concept.Status, "status", "", "planned, building, live or deprecated")
	cmd.Flags().StringVar(&c.concept.Medallion, "medallion", "", "bronze, silver or gold, for a table")
	return cmd
}

func (c *conceptAddCommand) run(w *workspace.Workspace, args []string) error {
	c.concept.Name = args[0]
	return saveConcepts(c.env, w, c.concept)
}

type conceptLinkCommand struct {
	*env
	link vault.Link
}

func newConceptLink(e *env) *cobra.Command {
	c := &conceptLinkCommand{env: e}
	cmd := &cobra.Command{
		Use:     "link FROM REL TO",
		Short:   "Link two concepts: depends_on, calls, reads, writes, feeds, owns or part_of",
		Example: examples(`kedge concept link nightly-import writes orders --note "at 02:00"`),
		Args:    cobra.ExactArgs(3),
		RunE:    e.withAdmission(c.run),
	}
	cmd.Flags().StringVar(&c.link.Note, "note", "", "a remark on the link")
	cmd.Flags().StringVar(&c.link.Source, "source", "", "how you know")
	return cmd
}

func (c *conceptLinkCommand) run(w *workspace.Workspace, args []string) error {
	c.link.Rel = args[1]
	c.link.To = args[2]
	from := vault.Concept{Name: args[0], Links: []vault.Link{c.link}}
	to := vault.Concept{Name: args[2]}
	return saveConcepts(c.env, w, to, from)
}

// saveConcepts stores concepts in order, and reports the last of them.
func saveConcepts(e *env, w *workspace.Workspace, concepts ...vault.Concept) error {
	var saved *vault.Concept
	err := w.Write(e.ctx, func(writer *boundary.Writer) (err error) {
		for _, concept := range concepts {
			saved, err = writer.Concept(concept, boundary.Source{Origin: vault.ByPerson})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.report(saved, func() { printConcept(e, saved) })
}

func printConcept(e *env, c *vault.Concept) {
	facts := vault.Distinct([]string{c.Layer, c.Type, c.Medallion, c.Status})
	e.say("%s  %s", render.Bold(render.Words(c.Name)), render.Faint(strings.Join(facts, " · ")))
	if c.Definition != "" {
		e.say("  %s", render.Words(c.Definition))
	}
	for _, link := range c.Links {
		e.say("  %s", render.Words(link.Rel+" "+link.To+"  "+link.Note))
	}
}
