package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/instruction"
	"kedge/vault"
)

// The values of --format.
const (
	formatText   = "text"
	formatGitHub = "github"
)

type checkCommand struct {
	*env
	since        string
	format       string
	strict       bool
	instructions bool
}

func newCheck(e *env) *cobra.Command {
	c := &checkCommand{env: e}
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Run every check; exit 1 if a kept conclusion is broken or has a reopened option",
		Example: examples(
			"kedge check",
			"kedge check --instructions",
			"kedge check --since origin/main --strict --format github",
		),
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.since, "since", "", "report only what held at this revision and does not now")
	flags.BoolVar(&c.strict, "strict", false, "also exit 1 if a kept conclusion or a line of an instruction file is outdated")
	flags.BoolVar(&c.instructions, "instructions", false, "check only the instruction files, which needs no install; exit 1 on a finding")
	flags.StringVar(&c.format, "format", formatText, "text, or github for annotations on a pull request")
	formats := cobra.FixedCompletions([]string{formatText, formatGitHub}, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("format", formats)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	switch {
	case c.format != formatText && c.format != formatGitHub:
		return usage("--format is text or github, not %q", c.format)
	case c.format == formatGitHub && c.json:
		return usage("give --format github or --json, not both")
	case c.instructions:
		return withProject(c.runInstructions)(cmd, args)
	}
	return withProject(c.runAll)(cmd, args)
}

func (c *checkCommand) runAll(w *workspace.Workspace, _ []string) error {
	view, err := c.openView(w)
	if err != nil {
		return err
	}
	defer view.Close()
	notes, err := c.checkNotes(view)
	if err != nil {
		return err
	}
	var lines instruction.Report
	// JSON has no place for instruction lines, so there they matter only to --strict.
	if !c.json || c.strict {
		lines, err = c.staleLines(w)
		if err != nil {
			return err
		}
	}
	c.printRemarks(slices.Concat(view.Judge.Remarks(), lines.Remarks))
	if err := c.print(view, notes, lines); err != nil {
		return err
	}
	fails := func(note *vault.Conclusion) bool { return note.Status == vault.Kept && c.wouldFail(notes, note) }
	if slices.ContainsFunc(notes.reported, fails) || c.strict && len(lines.Findings) > 0 {
		return errFinding
	}
	return nil
}

func (c *checkCommand) print(view *workspace.View, notes checkedNotes, lines instruction.Report) error {
	// This also reads the traces, which the plain output shows too.
	notes.reported = forJSON(view, notes.reported)
	if c.json {
		for _, finding := range lines.Findings {
			c.note("%s", staleLineRow(finding))
		}
		return c.printJSON(notes.reported)
	}
	if c.format == formatGitHub {
		c.printAnnotations(view, notes)
	} else {
		c.printNotes(view, notes)
	}
	c.printStaleLines(lines.Findings)
	c.printNoteCount(notes)
	if lines.Files > 0 {
		c.printLineCount(lines)
	}
	return nil
}
