package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/imports"
	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/instruction"
	"kedge/vault"
	"kedge/vault/catalog"
)

type showCommand struct{ *env }

func newShow(e *env) *cobra.Command {
	c := &showCommand{env: e}
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show a conclusion with its premises and evidence, or whatever else has that id",
		Example:           examples("kedge show 7k3m"),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              e.withQuickView(c.run),
	}
}

func (c *showCommand) run(view *workspace.View, args []string) error {
	conclusion, err := view.Show(args[0])
	if err == nil {
		return c.report(conclusion.Filled(), func() {
			path := c.mask().NotePath(conclusion.Path, conclusion.Claim)
			c.say("%s\n%s", render.Conclusion(conclusion), render.Faint(strings.ReplaceAll(path, "\n", " ")))
		})
	}
	if anchor := view.Anchor(args[0]); anchor != nil {
		return c.report(anchor, func() { c.say("%s", render.Anchor(anchor)) })
	}
	if !errors.Is(err, catalog.ErrUnknown) {
		return err
	}
	return c.showOther(view, args[0], err)
}

// showOther shows a work item, concept, session, import or line of an instruction file, or else returns unknown.
func (c *showCommand) showOther(view *workspace.View, id string, unknown error) error {
	if item, err := findWorkItem(view, id); err == nil {
		return c.report(item, func() {
			c.say("%s  %s", item.ID, render.Bold(render.Words(item.Title)))
			c.say("work item, %s; source: %s", item.Status, render.Words(item.Source+" "+item.About))
		})
	}
	if concept := cmp.Or(view.Concept(id), conceptWithID(view, id)); concept != nil {
		return c.report(concept, func() { printConcept(c.env, concept) })
	}
	if session, err := catalog.Expand(id, view.Project.Sessions()); err == nil {
		return c.showSession(view, session)
	}
	if record, found := imports.Find(view.Project, id); found {
		return c.report(record, func() { c.say("%s", describeImport(record)) })
	}
	return c.showFinding(id, unknown)
}

func (c *showCommand) showFinding(id string, unknown error) error {
	w, err := workspace.Open(".", nil)
	if err != nil {
		return err
	}
	report, err := review.CheckInstructions(c.ctx, w, instruction.Options{})
	if err != nil {
		return errors.Join(unknown, err)
	}
	finding, err := findingWithID(slices.Concat(report.Findings, report.Dismissed), id)
	if err != nil {
		return unknown
	}
	return c.report(finding, func() { c.say("%s", staleLineRow(finding)) })
}

func (c *showCommand) showSession(view *workspace.View, session string) error {
	anchors, err := view.Project.Anchors(session)
	if err != nil {
		c.warn("skipped %v", err)
	}
	for _, anchor := range anchors {
		view.Mask(&anchor.Entries)
	}
	return c.report(map[string]any{"session": session, "anchors": orEmpty(anchors)}, func() {
		for _, anchor := range anchors {
			c.say("%s", render.Anchor(anchor))
		}
	})
}

// conceptWithID returns the one concept whose id starts with prefix, or nil.
func conceptWithID(view *workspace.View, prefix string) *vault.Concept {
	found := slices.DeleteFunc(view.Concepts(), func(c *vault.Concept) bool { return !strings.HasPrefix(c.ID, prefix) })
	if len(found) != 1 || prefix == "" {
		return nil
	}
	return found[0]
}
