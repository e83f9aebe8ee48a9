package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
)

type reaffirmCommand struct {
	*env
	premise string
	check   string
}

func newReaffirm(e *env) *cobra.Command {
	c := &reaffirmCommand{env: e}
	cmd := &cobra.Command{
		Use:   "reaffirm ID",
		Short: "Say that a claim still stands: it takes the new values, its failed premises go, and one can be added",
		Example: examples(
			"kedge reaffirm c4tw",
			`kedge reaffirm 7k3m --premise "Each worker has its own queue."`,
			`kedge reaffirm 7k3m --premise "Three workers run." `+
				`--check '{"kind":"key","file":"values.yaml","key":"worker.replicas","value":"3"}'`,
		),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
	cmd.Flags().StringVar(&c.premise, "premise", "", "the new premise, in words")
	cmd.Flags().StringVar(&c.check, "check", "", "its check, as JSON")
	return cmd
}

func (c *reaffirmCommand) run(w *workspace.Workspace, args []string) error {
	premise := vault.Premise{Text: c.premise}
	if c.check != "" {
		if err := json.Unmarshal([]byte(c.check), &premise.Check); err != nil {
			return usage("--check is not a JSON check: %v", err)
		}
	}
	action := review.Action{Verb: review.Reaffirm}
	if c.premise != "" || c.check != "" {
		action.Premises = []vault.Premise{premise}
	}
	return act(c.env, w, action, args[0])
}
