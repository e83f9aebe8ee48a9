package cli

import (
	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/instruction"
	"kedge/internal/text"
	"kedge/vault"
)

// runInstructions is `kedge check --instructions`.
func (c *checkCommand) runInstructions(w *workspace.Workspace, _ []string) error {
	report, err := c.staleLines(w)
	if err != nil {
		return err
	}
	c.printRemarks(report.Remarks)
	err = c.report(orEmpty(report.Findings), func() {
		c.printStaleLines(report.Findings)
		c.printLineCount(report)
	})
	if err == nil && len(report.Findings) > 0 {
		return errFinding
	}
	return err
}

func (c *checkCommand) staleLines(w *workspace.Workspace) (report instruction.Report, err error) {
	options := instruction.Options{Register: c.instructions}
	if c.since != "" {
		options.Since, err = w.Project.Checkout.Commit(c.ctx, c.since)
		if err != nil {
			return report, err
		}
	}
	report, err = review.CheckInstructions(c.ctx, w, options)
	if err != nil {
		return report, err
	}
	// An interrupted check must not pass.
	return report, c.ctx.Err()
}

func (c *checkCommand) printRemarks(remarks []string) {
	for _, remark := range vault.Distinct(remarks) {
		c.note("%s %s", render.Faint("remark:"), render.Words(remark))
	}
}

func (c *checkCommand) printStaleLines(findings []instruction.Finding) {
	for _, finding := range findings {
		if c.format == formatGitHub {
			c.say("%s", lineAnnotation(finding, c.strict || c.instructions))
		} else {
			c.say("%s", staleLineRow(finding))
		}
	}
	if len(findings) > 0 && c.format != formatGitHub {
		c.say("Next: correct the line, or kedge dismiss FILE:LINE if it is right as it is\n")
	}
}

func staleLineRow(finding instruction.Finding) string {
	return render.Bad("OUTDATED") + " " + render.Words(finding.Place()+" "+finding.Found) + "."
}

func (c *checkCommand) printLineCount(report instruction.Report) {
	dismissed := ""
	if len(report.Dismissed) > 0 {
		dismissed = ", " + text.Count(instruction.CountLines(report.Dismissed), "line") + " dismissed"
	}
	c.say("Checked %s: %s outdated%s.",
		text.Count(report.Files, "instruction file"), text.Count(instruction.CountLines(report.Findings), "line"), dismissed)
}
