package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/internal/text"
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
		Use:     "check",
		Short:   "Run every check; exit 1 if a kept conclusion is broken or has a reopened option",
		Example: examples("kedge check", "kedge check --since origin/main"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().StringVar(&c.since, "since", "", "report only what held at this revision and does not now")
	cmd.Flags().BoolVar(&c.instructions, "instructions", false, "check only the instruction files, which needs no install; exit 1 on a finding")
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	if c.instructions {
		return withProject(c.runInstructions)(cmd, args)
	}
	return c.withView(c.runAll)(cmd, args)
}

func (c *checkCommand) runAll(view *workspace.View, _ []string) error {
	judged := view.Judged(false)
	checked := len(judged)
	if c.since != "" {
		var err error
		judged, err = view.BrokenSince(c.ctx, c.since)
		if err != nil {
			return err
		}
	}
	err := c.report(forJSON(view, judged), func() { c.printFindings(view, judged, checked) })
	if err != nil {
		return err
	}
	for _, conclusion := range judged {
		if conclusion.Status == vault.Kept && failing(conclusion) {
			return errFinding
		}
	}
	return nil
}

func failing(c *vault.Conclusion) bool { return c.Verdict == vault.Broken || c.Reopened() }

func (c *checkCommand) printFindings(view *workspace.View, judged []*vault.Conclusion, checked int) {
	var counts findingCounts
	for _, conclusion := range review.Queue(judged, nil) {
		reason := review.ReasonFor(conclusion)
		if reason == review.Unreviewed {
			continue
		}
		counts.add(conclusion)
		c.printFinding(view, conclusion, reason)
	}
	c.say("Checked %s: %d broken, %d reopened, %d contested, %d due.",
		text.Count(checked, "conclusion"), counts.broken, counts.reopened, counts.contested, counts.due)
	if counts.unreviewed > 0 {
		c.note("Only kept conclusions fail the check; %d of these are unreviewed.", counts.unreviewed)
	}
}

func (c *checkCommand) printFinding(view *workspace.View, conclusion *vault.Conclusion, reason review.Reason) {
	c.say("%s %s", render.Bad(strings.ToUpper(string(reason))), render.Conclusion(conclusion))
	dependents := view.Dependents(conclusion.ID)
	if len(dependents) > 0 {
		c.say("%s", render.Faint("Resting on it"))
	}
	for _, dependent := range dependents {
		c.say("  %s", render.Row(dependent))
	}
	id := ident.Short(conclusion.ID)
	if reason == review.Contested {
		c.say("Next: kedge settle %[1]s (it wins), kedge settle %[1]s --both, or kedge drop %[1]s\n", id)
	} else {
		c.say("Next: kedge reaffirm %[1]s --premise TEXT, kedge mark --supersedes %[1]s TEXT, or kedge drop %[1]s\n", id)
	}
}

// findingCounts counts a conclusion under every heading that applies to it.
type findingCounts struct {
	broken, reopened, contested, due int
	// unreviewed counts those that would fail the check if they were kept.
	unreviewed int
}

func (n *findingCounts) add(c *vault.Conclusion) {
	if c.Verdict == vault.Broken {
		n.broken++
	}
	if c.Reopened() {
		n.reopened++
	}
	if c.Contested {
		n.contested++
	}
	if c.Due() {
		n.due++
	}
	if c.Status == vault.Unreviewed && failing(c) {
		n.unreviewed++
	}
}
