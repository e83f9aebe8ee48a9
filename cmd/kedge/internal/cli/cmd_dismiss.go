package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/git"
	"kedge/internal/instruction"
	"kedge/vault/boundary"
)

type dismissCommand struct {
	*env
	undo, share bool
}

func newDismiss(e *env) *cobra.Command {
	c := &dismissCommand{env: e}
	cmd := &cobra.Command{
		Use:     "dismiss FILE:LINE...",
		Short:   "Stop reporting a line of an instruction file as outdated, until its text changes",
		Example: examples("kedge dismiss docs/rules.md:14", "kedge dismiss docs/rules.md:14 --share", "kedge dismiss 7k3m --undo"),
		Args:    cobra.MinimumNArgs(1),
		RunE:    withProject(c.run),
	}
	cmd.Flags().BoolVar(&c.undo, "undo", false, "report the line again")
	cmd.Flags().BoolVar(&c.share, "share", false, "log it in the repository's .kedge/, for your team and CI")
	return cmd
}

func (c *dismissCommand) run(w *workspace.Workspace, names []string) error {
	lines, err := c.resolve(w, names)
	if err != nil {
		return err
	}
	err = w.Write(c.ctx, func(writer *boundary.Writer) error {
		for _, line := range lines {
			if err := writer.Dismiss(line.ID, c.undo, c.share); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Hooks read the last check's findings, and should not have to wait for the watcher.
	if _, err := review.CheckInstructions(c.ctx, w, instruction.Options{}); err != nil {
		return err
	}
	if c.share {
		c.note("Commit .kedge/ to give it to your team; kedge never commits or pushes.")
	}
	done := "dismissed"
	if c.undo {
		done = "no longer dismissed"
	}
	var outcomes []outcome
	for _, line := range lines {
		outcomes = append(outcomes, outcome{line.ID, done})
	}
	return c.report(outcomes, func() {
		for _, line := range lines {
			c.say("%s %s", render.Words(line.Place()), done)
		}
	})
}

// resolve returns a finding for each name, or an error if one has none.
func (c *dismissCommand) resolve(w *workspace.Workspace, names []string) (lines []instruction.Finding, err error) {
	report, err := review.CheckInstructions(c.ctx, w, instruction.Options{})
	if err != nil {
		return nil, err
	}
	known := slices.Concat(report.Findings, report.Dismissed)
	for _, name := range names {
		line, err := findingNamed(w.Project.Checkout, known, name)
		if err != nil {
			return nil, err
		}
		if c.share && filepath.IsAbs(line.File) {
			return nil, fmt.Errorf("%s is outside the repository, so your team does not have it: leave out --share", line.File)
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// findingNamed takes FILE:LINE, or the start of an id. FILE is from the current
// folder, or else from the project's root, which is how findings are printed.
func findingNamed(checkout git.Checkout, known []instruction.Finding, name string) (instruction.Finding, error) {
	colon := strings.LastIndex(name, ":")
	if colon < 0 {
		return findingWithID(known, name)
	}
	number, err := strconv.Atoi(name[colon+1:])
	if err != nil {
		return instruction.Finding{}, usage("%q is not FILE:LINE", name)
	}
	for _, file := range []string{name[:colon], filepath.Join(checkout.Root, name[:colon])} {
		file = instruction.NameOf(checkout, file)
		for _, finding := range known {
			if finding.File == file && finding.Line == number {
				return finding, nil
			}
		}
	}
	return instruction.Finding{}, fmt.Errorf("nothing is outdated at %s: `kedge check --instructions` lists what is", name)
}

func findingWithID(known []instruction.Finding, prefix string) (found instruction.Finding, err error) {
	for _, finding := range known {
		if prefix == "" || !strings.HasPrefix(finding.ID, prefix) || finding.ID == found.ID {
			continue
		}
		if found.ID != "" {
			return found, fmt.Errorf("the ids of several lines start with %q: give more of it", prefix)
		}
		found = finding
	}
	if found.ID == "" {
		return found, fmt.Errorf("no finding has the id %q: give FILE:LINE as `kedge check --instructions` prints it", prefix)
	}
	return found, nil
}
