package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

func (a *app) concept() *cobra.Command {
	cmd := command("concept [NAME]", "List the concepts, show one, or define them",
		"kedge concept\nkedge concept add billing --type service --definition \"Charges cards.\"\nkedge concept link checkout calls billing", cobra.MaximumNArgs(1),
		a.viewing(func(view *workspace.View, args []string) error {
			if len(args) == 1 && args[0] != "list" {
				concept, err := findConcept(view, args[0])
				if err != nil {
					return err
				}
				return a.report(concept, func() { a.printConcept(concept) })
			}
			concepts := append([]*vault.Concept{}, view.Concepts()...)
			return a.report(concepts, func() {
				for _, concept := range concepts {
					a.printConcept(concept)
				}
				if len(concepts) == 0 {
					a.note("No concepts yet. Define one with `kedge concept add`.")
				}
			})
		}))
	var defined vault.Concept
	add := command("add NAME", "Define a concept, or change one", "kedge concept add orders --type table --medallion silver --status live", cobra.ExactArgs(1),
		func(args []string) error {
			defined.Name = args[0]
			return a.saveConcepts(defined)
		})
	add.Flags().StringVar(&defined.Type, "type", "", strings.Join(vault.ConceptTypes, ", "))
	add.Flags().StringVar(&defined.Definition, "definition", "", "what it is")
	add.Flags().StringVar(&defined.Status, "status", "", "planned, building, live or deprecated")
	add.Flags().StringVar(&defined.Medallion, "medallion", "", "bronze, silver or gold, for a table")
	var link vault.Link
	join := command("link FROM REL TO", "Link two concepts: depends_on, calls, reads, writes, feeds, owns or part_of",
		"kedge concept link nightly-import writes orders --note \"at 02:00\"", cobra.ExactArgs(3), func(args []string) error {
			link.Rel, link.To = args[1], args[2]
			return a.saveConcepts(vault.Concept{Name: args[0], Links: []vault.Link{link}}, vault.Concept{Name: args[2]})
		})
	join.Flags().StringVar(&link.Note, "note", "", "a remark on the link")
	join.Flags().StringVar(&link.Source, "source", "", "how you know")
	cmd.AddCommand(add, join)
	return cmd
}

// saveConcepts reports the first of them.
func (a *app) saveConcepts(concepts ...vault.Concept) error {
	return a.inProject(func(w *workspace.Workspace, _ []string) error {
		var saved *vault.Concept
		err := w.Write(a.ctx, func(writer *boundary.Writer) (err error) {
			for _, concept := range slices.Backward(concepts) {
				if saved, err = writer.Concept(concept, boundary.Source{Origin: vault.ByPerson}); err != nil {
					break
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		return a.report(saved, func() { a.printConcept(saved) })
	})(nil)
}

func (a *app) printConcept(c *vault.Concept) {
	a.say("%s  %s", render.Bold(render.Words(c.Name)), render.Faint(strings.Join(vault.Distinct([]string{c.Layer, c.Type, c.Medallion, c.Status}), " · ")))
	if c.Definition != "" {
		a.say("  %s", render.Words(c.Definition))
	}
	for _, link := range c.Links {
		a.say("  %s", render.Words(link.Rel+" "+link.To+"  "+link.Note))
	}
}

func findConcept(view *workspace.View, name string) (*vault.Concept, error) {
	if concept := view.Concept(name); concept != nil {
		return concept, nil
	}
	var names []string
	linked := len(view.Into(vault.ConceptID(name))) > 0
	for _, concept := range view.Concepts() {
		names = append(names, strings.ToLower(concept.Name))
		linked = linked || slices.ContainsFunc(concept.Links, func(l vault.Link) bool { return vault.ConceptID(l.To) == vault.ConceptID(name) })
	}
	if linked {
		// Something is linked to it, though nobody has defined it.
		return &vault.Concept{Header: vault.Header{Format: vault.Format, ID: vault.ConceptID(name)}, Name: name}, nil
	} else if nearest := text.Nearest(name, names); nearest != "" {
		return nil, fmt.Errorf("no concept is called %q: did you mean %q?", name, nearest)
	}
	return nil, fmt.Errorf("no concept is called %q: `kedge concept` lists them", name)
}

func (a *app) impact() *cobra.Command {
	cmd := command("impact NAME", "Show what depends on a concept, what feeds it, who owns it and which decisions are at stake", "kedge impact orders",
		cobra.MinimumNArgs(1), a.viewing(func(view *workspace.View, args []string) error {
			concept, err := findConcept(view, strings.Join(args, " "))
			if err != nil {
				return err
			}
			impact := view.Impact(concept)
			for i, c := range impact.Conclusions {
				impact.Conclusions[i] = view.Judge.Apply(c).Filled()
			}
			return a.report(impact, func() {
				a.printConcept(concept)
				for i, reaches := range [][]catalog.Reach{impact.Dependents, impact.Sources, impact.Owners} {
					a.say("\n%s (%d)", render.Bold([]string{"Depends on it", "Feeds it", "Owns it"}[i]), len(reaches))
					for _, reach := range reaches {
						a.say("%s%s  %s", strings.Repeat("  ", reach.Hops), render.Words(reach.Name), render.Faint(render.Words(reach.Link+"  "+reach.Note)))
					}
				}
				a.say("\n%s (%d)", render.Bold("Decisions at stake"), len(impact.Conclusions))
				for _, c := range impact.Conclusions {
					a.say("  %s", render.Row(c))
				}
			})
		}))
	cmd.ValidArgsFunction = a.completeConcepts
	return cmd
}
