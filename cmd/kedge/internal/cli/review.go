package cli

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
)

func (a *app) reviewCommands() []*cobra.Command {
	each := func(verb review.Verb) func([]string) error {
		return a.inProject(func(w *workspace.Workspace, ids []string) error { return a.act(w, review.Action{Verb: verb}, ids...) })
	}
	commands := []*cobra.Command{
		command("keep ID...", "Approve conclusions, or bring back dropped ones", "kedge keep 7k3m", cobra.MinimumNArgs(1), each(review.Keep)),
		command("drop ID...", "Retire conclusions; the distiller will not propose them again", "kedge drop 7k3m", cobra.MinimumNArgs(1), each(review.Drop)),
		a.share(), a.edit(), a.move(), a.reaffirm(), a.settle(), a.forget(),
	}
	for _, cmd := range commands {
		cmd.ValidArgsFunction = a.completeIDs
	}
	return append(commands, a.review())
}

// outcome is the report of a review command.
type outcome struct {
	ID   string `json:"id"`
	Done string `json:"done"`
}

func (a *app) act(w *workspace.Workspace, action review.Action, ids ...string) error {
	var actions []review.Action
	for _, id := range ids {
		action.ID = id
		actions = append(actions, action)
	}
	done, err := review.Do(a.ctx, w, actions...)
	if err != nil {
		return err
	}
	var outcomes []outcome
	for _, d := range done {
		outcomes = append(outcomes, outcome{d.ID, d.Said})
	}
	return a.printOutcomes(outcomes)
}

func (a *app) printOutcomes(outcomes []outcome) error {
	return a.report(outcomes, func() {
		for _, o := range outcomes {
			a.say("%s %s", o.ID, o.Done)
		}
	})
}

func (a *app) review() *cobra.Command {
	var limit int
	cmd := command("review", "Go through what needs a person, one key for each", "kedge review\nkedge review --limit 50\nkedge review --json", cobra.NoArgs,
		a.inProject(func(w *workspace.Workspace, args []string) error {
			if limit < 1 {
				return usage("--limit must be at least 1")
			}
			if !a.json && isTerminal(os.Stdin) && isTerminal(os.Stdout) {
				summary, err := review.Terminal(a.ctx, w, limit)
				a.say("%s", summary)
				return err
			}
			return a.viewing(func(view *workspace.View, _ []string) error {
				queue := review.Queue(view.Judged(false), w.Project.Usage())
				queue = queue[:min(len(queue), limit)]
				return a.report(whole(view, queue), func() {
					for _, c := range queue {
						a.say("%s", render.Row(c))
					}
					a.note("Without a terminal, act on these with keep, drop, share, reaffirm or settle.")
				})
			})(args)
		}))
	cmd.Flags().IntVarP(&limit, "limit", "n", 10, "how many to go through")
	return cmd
}

func (a *app) edit() *cobra.Command {
	return command("edit ID", "Edit a conclusion in $EDITOR, and keep it", "kedge edit 7k3m", cobra.ExactArgs(1),
		a.inProject(func(w *workspace.Workspace, args []string) error {
			var draft *review.Draft
			err := a.viewing(func(view *workspace.View, _ []string) error {
				c, err := view.Resolve(args[0])
				if err == nil {
					draft, err = review.NewDraft(c)
				}
				return err
			})(nil)
			if err != nil {
				return err
			}
			editor := draft.Editor()
			editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
			if err := editor.Run(); err != nil {
				return fmt.Errorf("the editor failed (%w): set $EDITOR", err)
			}
			return draft.Finish(func(action review.Action) error { return a.act(w, action, action.ID) })
		}))
}

func (a *app) move() *cobra.Command {
	return command("move ID user|project", "Keep a conclusion for all your projects, or for this one alone", "kedge move 7k3m user", cobra.ExactArgs(2),
		a.inProject(func(w *workspace.Workspace, args []string) error {
			if verb := review.Verb(args[1]); verb == review.ToUser || verb == review.ToProject {
				return a.act(w, review.Action{Verb: verb}, args[0])
			}
			return usage("the scope is user or project, not %q; `kedge share` is for the repository", args[1])
		}))
}

func (a *app) reaffirm() *cobra.Command {
	var words, check string
	cmd := command("reaffirm ID", "Say that a claim still stands: its failed premises go, and a new one can take their place",
		"kedge reaffirm 7k3m --premise \"Each worker has its own queue.\"\n"+
			`kedge reaffirm 7k3m --premise "Three workers run." --check '{"kind":"key","file":"values.yaml","key":"worker.replicas","value":"3"}'`,
		cobra.ExactArgs(1), a.inProject(func(w *workspace.Workspace, args []string) error {
			premise, action := vault.Premise{Text: words}, review.Action{Verb: review.Reaffirm}
			if check != "" {
				if err := json.Unmarshal([]byte(check), &premise.Check); err != nil {
					return usage("--check is not a JSON check: %v", err)
				}
			}
			if words != "" || check != "" {
				action.Premises = []vault.Premise{premise}
			}
			return a.act(w, action, args[0])
		}))
	cmd.Flags().StringVar(&words, "premise", "", "the new premise, in words")
	cmd.Flags().StringVar(&check, "check", "", "its check, as JSON")
	return cmd
}

func (a *app) settle() *cobra.Command {
	var both bool
	cmd := command("settle ID", "End a contest: this conclusion wins and supersedes its opponents", "kedge settle 7k3m\nkedge settle 7k3m --both", cobra.ExactArgs(1),
		a.inProject(func(w *workspace.Workspace, args []string) error {
			if both {
				return a.act(w, review.Action{Verb: review.Both}, args[0])
			}
			return a.act(w, review.Action{Verb: review.Win}, args[0])
		}))
	cmd.Flags().BoolVar(&both, "both", false, "they do not conflict: let both stand")
	return cmd
}
