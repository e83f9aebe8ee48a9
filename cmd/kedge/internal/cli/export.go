package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/export"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
	"kedge/vault"
)

var formats = []string{"json", "adr", "mermaid", "dot", "conventions"}

func (a *app) export() *cobra.Command {
	var format, dir string
	cmd := command("export ["+strings.Join(formats, "|")+"]", "Write decision records, JSON, a graph, or the kept conventions for CLAUDE.md",
		"kedge export adr --out docs/adr\nkedge export mermaid\nkedge export conventions >> CLAUDE.md", cobra.MaximumNArgs(1),
		a.viewing(func(view *workspace.View, args []string) error {
			live := view.Judged(false)
			switch format = cmp.Or(append(args, format, "json")...); {
			case dir != "" && format != "adr":
				return usage("--out is for adr; redirect the other formats")
			case a.json && format != "json":
				return usage("--json asks for another format than %s: give one of the two", format)
			case format == "json":
				a.json = true
				return a.report(map[string]any{
					"format": vault.Format, "conclusions": whole(view, view.Judged(true)),
					"concepts": append([]*vault.Concept{}, view.Concepts()...), "work": append([]*vault.WorkItem{}, view.Work(live)...),
				}, nil)
			case format == "adr":
				return a.exportRecords(view, dir)
			case format == "mermaid":
				fmt.Print(export.Mermaid(live, view.Concepts()))
			case format == "dot":
				fmt.Print(export.DOT(live, view.Concepts()))
			case format == "conventions":
				block := export.Conventions(live)
				if fmt.Print(block); block == "" {
					a.note("There is no kept convention to export.")
				}
			default:
				return usage("the format is one of %s, not %q", strings.Join(formats, ", "), format)
			}
			return nil
		}))
	cmd.ValidArgs = formats
	cmd.Flags().StringVar(&format, "format", "", "the same as the argument")
	cmd.Flags().StringVar(&dir, "out", "", "a folder for the decision records; without it they are printed")
	return cmd
}

// exportRecords writes the kept decisions and those that they superseded, oldest first.
func (a *app) exportRecords(view *workspace.View, dir string) error {
	decisions := slices.DeleteFunc(view.Judged(true), func(c *vault.Conclusion) bool {
		stands := func(c *vault.Conclusion) bool { return c.Status == vault.Kept }
		return c.Kind != vault.Decision || !slices.ContainsFunc(view.Current(c.ID), stands)
	})
	slices.Reverse(decisions)
	if dir == "" {
		for _, c := range decisions {
			fmt.Println(export.Record(c, nil))
		}
		a.note("Exported %s; only kept decisions are.", text.Count(len(decisions), "record"))
		return nil
	}
	written, outdated, err := export.Records(dir, decisions)
	for _, name := range outdated {
		a.warn("%s differs from what kedge has, and was left alone: delete it to have it written again", filepath.Join(dir, name))
	}
	a.note("Exported %s; only kept decisions are.", text.Count(written, "new record"))
	return err
}
