package cli

import (
	"context"
	"time"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/instruction"
	"kedge/internal/text"
)

const (
	installFindings     = 5
	installCheckTimeout = 15 * time.Second
)

// showStaleLines ends an install with what is outdated in this project's
// instruction files. Nothing here can fail the install.
func (c *installCommand) showStaleLines() {
	// The project is opened again, since an import may have added it to the vault.
	w, err := workspace.Open(".", nil)
	if err != nil || w.Config.Capture.Excludes(w.Project.Checkout.Root) {
		return
	}
	// A judge takes a deadline as the sign of a hook, and then searches nothing.
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	timer := time.AfterFunc(installCheckTimeout, cancel)
	defer timer.Stop()
	report, err := review.CheckInstructions(ctx, w, instruction.Options{})
	if err != nil {
		c.warn("the instruction files were not checked: %v", err)
		return
	}
	if len(report.Findings) == 0 {
		return
	}
	say := c.say
	if c.json {
		say = c.note
	}
	say("\nThis project's instruction files have %s:", text.Count(instruction.CountLines(report.Findings), "outdated line"))
	for _, finding := range report.Findings[:min(len(report.Findings), installFindings)] {
		say("  %s", staleLineRow(finding))
	}
	say("`kedge check --instructions` lists them all. kedge never edits these files.")
}
