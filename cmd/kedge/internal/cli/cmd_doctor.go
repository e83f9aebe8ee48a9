package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/health"
	"kedge/cmd/kedge/internal/render"
	"kedge/internal/text"
)

type doctorCommand struct {
	*env
	fix bool
}

func newDoctor(e *env) *cobra.Command {
	c := &doctorCommand{env: e}
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Look for faults and say what to do about each",
		Example: examples("kedge doctor", "kedge doctor --fix"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().BoolVar(&c.fix, "fix", false, "apply the fixes that are safe")
	return cmd
}

func (c *doctorCommand) run(*cobra.Command, []string) error {
	dir, err := binariesDir()
	if err != nil {
		return err
	}
	findings, err := health.Doctor{Dir: ".", Binaries: dir}.Examine(c.ctx, c.fix)
	if err != nil {
		return err
	}
	err = c.report(findings, func() {
		for _, finding := range findings {
			c.printFinding(finding)
		}
	})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(findings, func(f health.Finding) bool { return !f.OK }) {
		return errFinding
	}
	return nil
}

func (c *doctorCommand) printFinding(f health.Finding) {
	state := render.Good("ok   ")
	if f.Fixed {
		state = render.Good("fixed")
	} else if !f.OK {
		state = render.Bad("FAULT")
	}
	detail := f.Detail
	if f.Fixable && !f.OK && !c.fix {
		detail += " (`kedge doctor --fix` mends this)"
	}
	// Further lines start in the column of the first.
	detail = strings.ReplaceAll(text.Clean(detail), "\n", "\n                ")
	line := fmt.Sprintf("%s %-9s %s", state, f.Check, detail)
	c.say("%s", strings.TrimSpace(line))
}
