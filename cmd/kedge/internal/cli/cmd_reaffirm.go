package cli

import (
	"encoding/json"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/vault"
)

// noReason is the answer that leaves the new reason for later.
const noReason = "say later"

type reaffirmCommand struct {
	*env
	premise string
	check   string
	why     string
}

func newReaffirm(e *env) *cobra.Command {
	c := &reaffirmCommand{env: e}
	cmd := &cobra.Command{
		Use:   "reaffirm ID",
		Short: "Say that a claim still stands: it takes the new values, its failed premises go, and one can be added",
		Example: examples(
			"kedge reaffirm c4tw",
			`kedge reaffirm 7k3m --why "No two workers ever take the same job."`,
			`kedge reaffirm 7k3m --premise "Each worker has its own queue."`,
			`kedge reaffirm 7k3m --premise "Three workers run." `+
				`--check '{"kind":"key","file":"values.yaml","key":"worker.replicas","value":"3"}'`,
		),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              e.withAdmission(c.run),
	}
	cmd.Flags().StringVar(&c.premise, "premise", "", "the new premise, in words")
	cmd.Flags().StringVar(&c.check, "check", "", "its check, as JSON")
	cmd.Flags().StringVar(&c.why, "why", "", "the new reason, in place of the old one")
	return cmd
}

func (c *reaffirmCommand) run(w *workspace.Workspace, args []string) error {
	premise := vault.Premise{Text: c.premise}
	if c.check != "" {
		if err := json.Unmarshal([]byte(c.check), &premise.Check); err != nil {
			return usage("--check is not a JSON check: %v", err)
		}
	}
	action := review.Action{Verb: review.Reaffirm, ID: args[0], Why: strings.TrimSpace(c.why)}
	if c.premise != "" || c.check != "" {
		action.Premises = []vault.Premise{premise}
	}
	lost := review.LostReason(c.ctx, w, action)
	if lost != "" && !c.json && isTerminal(os.Stdin) && isTerminal(os.Stderr) {
		c.note("Its reason rests on a premise that goes: %s", render.Words(lost))
		answer, err := c.ask("Why does it still stand?", noReason)
		if err != nil {
			return errors.New("nothing was changed: give the new reason with --why")
		}
		if answer != noReason {
			action.Why = answer
		}
	}
	done, err := review.Do(c.ctx, w, action)
	if err != nil {
		return err
	}
	if err := reportOutcomes(c.env, outcome{done[0].ID, done[0].Said}); err != nil {
		return err
	}
	if lost != "" && action.Why == "" {
		c.note("Next: kedge reaffirm %s --why TEXT, to say why it still stands", ident.Short(done[0].ID))
	}
	return nil
}
