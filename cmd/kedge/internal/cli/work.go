package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

const recentlyDone = 10

func workItem(view *workspace.View, prefix string) (*vault.WorkItem, error) {
	items := view.Work(view.All())
	var ids []string
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	id, err := catalog.Expand(prefix, ids)
	if err != nil {
		return nil, fmt.Errorf("no one work item has the id %q: `kedge work` lists them", prefix)
	}
	return items[slices.Index(ids, id)], nil
}

func (a *app) work() *cobra.Command {
	var markdown bool
	cmd := command("work", "Show work items and the roadmap", "kedge work\nkedge work --markdown > ROADMAP.md\nkedge work add \"Move jobs to River\"", onlySubcommands,
		a.viewing(func(view *workspace.View, _ []string) error {
			items := append([]*vault.WorkItem{}, view.Work(view.All())...)
			return a.report(items, func() { a.printRoadmap(items, view.Concepts(), markdown) })
		}))
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown")
	var about string
	var share bool
	add := command("add TITLE...", "Add a work item", "kedge work add --about billing --share \"Retry failed invoices\"", cobra.MinimumNArgs(1),
		a.inProject(func(w *workspace.Workspace, args []string) error {
			var item *vault.WorkItem
			err := w.Write(a.ctx, func(writer *boundary.Writer) (err error) {
				if item, err = writer.AddWork(vault.WorkItem{Title: strings.Join(args, " "), About: about, Source: vault.WorkByHand}); err == nil && share {
					err = writer.ShareWork(item)
				}
				return err
			})
			if err != nil {
				return err
			}
			return a.printIDs(item.ID)
		}))
	add.Flags().StringVar(&about, "about", "", "the concept that it belongs to")
	add.Flags().BoolVar(&share, "share", false, "put it in the repository too")
	cmd.AddCommand(add, a.setWork("start", catalog.WorkDoing), a.setWork("done", catalog.WorkDone), a.setWork("reopen", catalog.WorkOpen))
	return cmd
}

func (a *app) setWork(verb, status string) *cobra.Command {
	return command(verb+" ID", "Set a work item to "+status, "kedge work "+verb+" 4fq2", cobra.ExactArgs(1), a.inProject(func(w *workspace.Workspace, args []string) error {
		return a.viewing(func(view *workspace.View, _ []string) error {
			item, err := workItem(view, args[0])
			if err == nil {
				err = w.Write(a.ctx, func(writer *boundary.Writer) error {
					writer.SetWork(item, status)
					return nil
				})
			}
			if err != nil {
				return err
			}
			if item.Source == vault.WorkFromQuestion && status == catalog.WorkDone {
				a.note("Sessions are told of the question until you edit, supersede or drop %s.", ident.Short(item.About))
			}
			return a.printOutcomes([]outcome{{item.ID, status}})
		})(nil)
	}))
}

func (a *app) printRoadmap(items []*vault.WorkItem, concepts []*vault.Concept, markdown bool) {
	groups := map[string][]string{}
	for _, item := range items {
		origin := item.Source
		if item.Source == vault.WorkByHand {
			origin = item.About
		}
		line := strings.TrimSuffix(render.Words(item.Title)+" ("+render.Words(origin)+")", " ()")
		if markdown {
			line = either(item.Status == catalog.WorkDone, "- [x] ", "- [ ] ") + line
		} else {
			line = "  " + ident.Short(item.ID) + "  " + line
		}
		groups[item.Status] = append(groups[item.Status], line)
	}
	for _, concept := range concepts {
		groups[concept.Status] = append(groups[concept.Status], either(markdown, "- ", "  ")+render.Words(concept.Name+": "+text.Clip(concept.Definition, 100)))
	}
	done := groups[catalog.WorkDone]
	if markdown {
		a.say("# Roadmap\n")
	}
	a.say("%d in progress, %d open, %d done.", len(groups[catalog.WorkDoing]), len(groups[catalog.WorkOpen]), len(done))
	groups[catalog.WorkDone] = done[max(0, len(done)-recentlyDone):]
	for _, group := range [][2]string{
		{catalog.WorkDoing, "In progress"}, {catalog.WorkOpen, "Open"}, {"building", "Being built"}, {"planned", "Planned"}, {catalog.WorkDone, "Done lately"},
	} {
		if lines := groups[group[0]]; len(lines) > 0 && markdown {
			a.say("\n## %s\n\n%s", group[1], strings.Join(lines, "\n"))
		} else if len(lines) > 0 {
			a.say("\n%s\n%s", render.Bold(group[1]), strings.Join(lines, "\n"))
		}
	}
}
