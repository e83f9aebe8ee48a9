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
	"kedge/hooks"
	"kedge/internal/text"
	"kedge/vault"
)

var exportFormats = []string{"json", "adr", "mermaid", "dot", "conventions"}

const exportedRecords = "only kept decisions are, and the earlier decisions that they superseded."

type exportCommand struct {
	*env
	format      string
	dir         string
	allProjects bool
	anchors     bool
}

func newExport(e *env) *cobra.Command {
	c := &exportCommand{env: e}
	instructions := hooks.DefaultHost().MainInstructions[0]
	cmd := &cobra.Command{
		Use:   "export [" + strings.Join(exportFormats, "|") + "]",
		Short: "Write decision records, JSON, a graph, or the kept conventions for an instruction file",
		Example: examples(
			"kedge export adr --out docs/adr",
			"kedge export --all-projects --anchors > backup.json",
			"kedge export mermaid",
			"kedge export conventions >> "+instructions,
		),
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: exportFormats,
		RunE:      e.withView(c.run),
	}
	cmd.Flags().StringVar(&c.format, "format", "", "the same as the argument")
	cmd.Flags().StringVar(&c.dir, "out", "", "a folder for the decision records; without it they are printed")
	cmd.Flags().BoolVar(&c.allProjects, "all-projects", false, "export every project, as JSON")
	cmd.Flags().BoolVar(&c.anchors, "anchors", false, "add the private anchors to the JSON, for a backup")
	return cmd
}

func (c *exportCommand) run(view *workspace.View, args []string) error {
	format := cmp.Or(c.format, "json")
	if len(args) > 0 && args[0] != "" {
		format = args[0]
	}
	if c.dir != "" && format != "adr" {
		return usage("--out is for adr; redirect the other formats")
	}
	if c.json && format != "json" {
		return usage("--json asks for another format than %s: give one of the two", format)
	}
	if (c.allProjects || c.anchors) && format != "json" {
		return usage("--all-projects and --anchors are for json, not %s", format)
	}
	if c.allProjects {
		return c.exportAllProjects(view.Project.Home)
	}
	switch format {
	case "json":
		return c.printJSON(c.archive(view))
	case "adr":
		return c.exportRecords(view)
	case "mermaid":
		_, _ = fmt.Fprint(c.out, export.Mermaid(view.Judged(false), view.Concepts()))
	case "dot":
		_, _ = fmt.Fprint(c.out, export.DOT(view.Judged(false), view.Concepts()))
	case "conventions":
		block := export.Conventions(view.Judged(false))
		if block == "" {
			c.note("There is no kept convention to export.")
		}
		_, _ = fmt.Fprint(c.out, block)
	default:
		return usage("the format is one of %s, not %q", strings.Join(exportFormats, ", "), format)
	}
	return nil
}

func (c *exportCommand) exportRecords(view *workspace.View) error {
	decisions := keptDecisions(view)
	if c.dir == "" {
		for _, decision := range decisions {
			c.say("%s", export.Record(decision, nil))
		}
		c.note("Exported %s; "+exportedRecords, text.Count(len(decisions), "record"))
		return nil
	}
	written, outdated, err := export.Records(c.dir, decisions)
	for _, name := range outdated {
		path := filepath.Join(c.dir, name)
		c.warn("%s differs from what kedge has, and was left alone: delete it to have it written again", path)
	}
	c.note("Exported %s; "+exportedRecords, text.Count(written, "new record"))
	return err
}

// keptDecisions returns the kept decisions and the earlier decisions that they superseded, oldest first.
func keptDecisions(view *workspace.View) []*vault.Conclusion {
	isKept := func(c *vault.Conclusion) bool { return c.Status == vault.Kept }
	var decisions []*vault.Conclusion
	for _, c := range slices.Backward(view.Judged(true)) {
		if c.Kind != vault.Decision {
			continue
		}
		// A guess that was replaced before anyone approved it was never a decision of the team's.
		approved := c.Origin == vault.ByImport || c.Scope == vault.Shared || view.States(c.ID)[c.ID].Reviewed
		wasKept := c.Status == vault.Superseded && approved
		if isKept(c) || wasKept && slices.ContainsFunc(view.Current(c.ID), isKept) {
			decisions = append(decisions, c)
		}
	}
	return decisions
}
