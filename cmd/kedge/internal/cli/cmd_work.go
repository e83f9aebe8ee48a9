package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

// recentlyDone is how many finished items the roadmap shows.
const recentlyDone = 10

// roadmapSections are in the order printed. A status is a work item's or a concept's.
var roadmapSections = []struct{ status, title string }{
	{catalog.WorkDoing, "In progress"},
	{catalog.WorkOpen, "Open"},
	{"building", "Being built"},
	{"planned", "Planned"},
	{catalog.WorkDone, "Done lately"},
}

type workCommand struct {
	*env
	markdown bool
}

func newWork(e *env) *cobra.Command {
	c := &workCommand{env: e}
	cmd := &cobra.Command{
		Use:     "work",
		Short:   "Show work items and the roadmap",
		Example: examples("kedge work", "kedge work --markdown > ROADMAP.md", `kedge work add "Move jobs to River"`),
		Args:    onlySubcommands,
		RunE:    e.withView(c.run),
	}
	cmd.Flags().BoolVar(&c.markdown, "markdown", false, "print Markdown")
	cmd.AddCommand(
		newWorkAdd(e),
		newWorkSet(e, "start", catalog.WorkDoing),
		newWorkSet(e, "done", catalog.WorkDone),
		newWorkSet(e, "reopen", catalog.WorkOpen),
	)
	return cmd
}

func (c *workCommand) run(view *workspace.View, _ []string) error {
	items := orEmpty(view.Work(view.All()))
	return c.report(items, func() { c.printRoadmap(items, view.Concepts()) })
}

func (c *workCommand) printRoadmap(items []*vault.WorkItem, concepts []*vault.Concept) {
	byStatus := map[string][]string{}
	for _, item := range items {
		byStatus[item.Status] = append(byStatus[item.Status], c.itemLine(item))
	}
	for _, concept := range concepts {
		byStatus[concept.Status] = append(byStatus[concept.Status], c.conceptLine(concept))
	}
	if c.markdown {
		c.say("# Roadmap\n")
	}
	done := byStatus[catalog.WorkDone]
	c.say("%d in progress, %d open, %d done.", len(byStatus[catalog.WorkDoing]), len(byStatus[catalog.WorkOpen]), len(done))
	byStatus[catalog.WorkDone] = done[max(0, len(done)-recentlyDone):]
	for _, section := range roadmapSections {
		lines := byStatus[section.status]
		if len(lines) == 0 {
			continue
		}
		if c.markdown {
			c.say("\n## %s\n", section.title)
		} else {
			c.say("\n%s", render.Bold(section.title))
		}
		c.say("%s", strings.Join(lines, "\n"))
	}
}

func (c *workCommand) itemLine(item *vault.WorkItem) string {
	origin := render.Words(item.Source)
	if item.Source == vault.WorkByHand {
		origin = render.Words(item.About)
	}
	line := render.Words(item.Title)
	if origin != "" {
		line += " (" + origin + ")"
	}
	switch {
	case !c.markdown:
		return "  " + ident.Short(item.ID) + "  " + line
	case item.Status == catalog.WorkDone:
		return "- [x] " + line
	}
	return "- [ ] " + line
}

func (c *workCommand) conceptLine(concept *vault.Concept) string {
	line := render.Words(concept.Name + ": " + text.Clip(concept.Definition, 100))
	if c.markdown {
		return "- " + line
	}
	return "  " + line
}

type workAddCommand struct {
	*env
	about string
	share bool
}

func newWorkAdd(e *env) *cobra.Command {
	c := &workAddCommand{env: e}
	cmd := &cobra.Command{
		Use:     "add TITLE...",
		Short:   "Add a work item",
		Example: examples(`kedge work add --about billing --share "Retry failed invoices"`),
		Args:    cobra.MinimumNArgs(1),
		RunE:    e.withAdmission(c.run),
	}
	cmd.Flags().StringVar(&c.about, "about", "", "the concept that it belongs to")
	cmd.Flags().BoolVar(&c.share, "share", false, "put it in the repository too")
	return cmd
}

func (c *workAddCommand) run(w *workspace.Workspace, args []string) error {
	wanted := vault.WorkItem{Title: strings.Join(args, " "), About: c.about, Source: vault.WorkByHand}
	// Forgetting an agent's session takes its items along.
	wanted.Session = hooks.FindCaller(nil).Session
	var item *vault.WorkItem
	err := w.Write(c.ctx, func(writer *boundary.Writer) (err error) {
		item, err = writer.AddWork(wanted)
		if err != nil || !c.share {
			return err
		}
		return writer.ShareWork(item)
	})
	if err != nil {
		return err
	}
	return reportIDs(c.env, item.ID)
}

// workSetCommand is start, done and reopen, which differ only in the status that they set.
type workSetCommand struct {
	*env
	status string
}

func newWorkSet(e *env, verb, status string) *cobra.Command {
	c := &workSetCommand{env: e, status: status}
	return &cobra.Command{
		Use:     verb + " ID",
		Short:   "Set a work item to " + status,
		Example: examples("kedge work " + verb + " 4fq2"),
		Args:    cobra.ExactArgs(1),
		RunE:    withProject(c.run),
	}
}

func (c *workSetCommand) run(w *workspace.Workspace, args []string) error {
	view, err := c.openView(w)
	if err != nil {
		return err
	}
	defer view.Close()
	item, err := findWorkItem(view, args[0])
	if err != nil {
		return err
	}
	err = w.Write(c.ctx, func(writer *boundary.Writer) error {
		writer.SetWork(item, c.status)
		return nil
	})
	if err != nil {
		return err
	}
	if item.Source == vault.WorkFromQuestion && c.status == catalog.WorkDone {
		c.note("Sessions are told of the question until you edit, supersede or drop %s.", ident.Short(item.About))
	}
	return reportOutcomes(c.env, outcome{item.ID, c.status})
}
