package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/distiller"
	"kedge/distiller/model"
	"kedge/internal/ident"
	"kedge/internal/policy"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/check"
	"kedge/watcher"
)

type verifyCommand struct {
	*env
	dryRun bool
}

func newVerify(e *env) *cobra.Command {
	c := &verifyCommand{env: e}
	cmd := &cobra.Command{
		Use:               "verify [ID...]",
		Short:             "Have the model re-read the notes whose files have changed",
		Example:           examples("kedge verify", "kedge verify 7k3m", "kedge verify --dry-run"),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "print the requests and their cost, and send nothing")
	return cmd
}

// verifyReport is what a run of verify did.
type verifyReport struct {
	Results []distiller.Verification `json:"results"`
	Tokens  int                      `json:"tokens"`
	// Pending counts the notes that were not reached.
	Pending int `json:"pending"`
}

func (c *verifyCommand) run(w *workspace.Workspace, ids []string) error {
	if w.Config.Capture.Excludes(w.Project.Checkout.Root) {
		return errors.New("this project is under capture.exclude_projects, so nothing of it is sent: take it out of that setting first")
	}
	// The changes may be those of a session that is running, so what it keeps out stays out.
	rules, err := policy.ForProject(w.Project, w.Config.Capture)
	if err != nil {
		return err
	}
	w.Config.Capture = rules.Capture
	verifier := distiller.Distiller{Project: w.Project, Config: w.Config, Insist: true}
	if c.dryRun {
		return c.reportPlan(w, verifier, ids)
	}
	if err := verifier.CanVerify(); err != nil {
		return fmt.Errorf("nothing was sent: %w", err)
	}
	release, err := watcher.TakeOver(c.ctx, w.Project.Home)
	if err != nil {
		return err
	}
	// A watcher that had to give way is started again, once its lock is free.
	defer w.Nudge()
	defer release()
	if err := w.Register(c.ctx); err != nil {
		return err
	}
	verifier.Project = w.Project
	changes, err := c.changes(w, ids)
	if err != nil {
		return err
	}
	results, tokens, trouble := verifier.Verify(c.ctx, changes)
	report := verifyReport{Results: orEmpty(results), Tokens: tokens, Pending: len(changes) - len(results)}
	if err := c.report(report, func() { c.print(report, changes) }); err != nil {
		return err
	}
	if trouble == nil && slices.ContainsFunc(results, distiller.Verification.Refused) {
		return errors.New("an answer was refused, and nothing was recorded for its note: `kedge verify` asks again")
	}
	return trouble
}

// changes returns what there is to verify in the notes with some ids, or else in all.
func (c *verifyCommand) changes(w *workspace.Workspace, ids []string) ([]check.Change, error) {
	view, err := c.openView(w)
	if err != nil {
		return nil, err
	}
	defer view.Close()
	var notes []*vault.Conclusion
	if len(ids) == 0 {
		notes = view.All()
	}
	for _, id := range ids {
		note, err := view.Resolve(id)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(notes, func(other *vault.Conclusion) bool { return other.ID == note.ID }) {
			notes = append(notes, note)
		}
	}
	if _, head := view.Judge.Head(); head == "" {
		c.note("This folder has no commits, so there is nothing to compare its files with.")
	} else if w.Project.Checkout.Shallow() {
		c.note("This clone is shallow, so notes that are older than its history are left out.")
	}
	return view.Judge.Changes(notes, w.Config.Capture)
}

func (c *verifyCommand) print(report verifyReport, changes []check.Change) {
	if len(changes) == 0 {
		c.say("Nothing to verify: no note that still stands has a change to its files that the model has not read.")
		return
	}
	claims := map[string]string{}
	for _, change := range changes {
		claims[change.Note.ID] = change.Note.Claim
	}
	for _, result := range report.Results {
		c.say("%-11s [%s] %s", result.Answer, ident.Short(result.ID), text.Line(claims[result.ID]))
		if result.Found != "" {
			c.say("%-11s %s", "", result.Found)
		}
	}
	c.say("Asked about %d of %s; %s.", len(report.Results), text.Count(len(changes), "note"), text.Count(report.Tokens, "token"))
}

// verifyRequest is a request that verifying would make.
type verifyRequest struct {
	model.Request
	Tokens int `json:"tokens"`
}

func (c *verifyCommand) reportPlan(w *workspace.Workspace, verifier distiller.Distiller, ids []string) error {
	changes, err := c.changes(w, ids)
	if err != nil {
		return err
	}
	requests, err := verifier.PlanVerify(changes)
	if err != nil {
		return err
	}
	if err := verifier.CanVerify(); err != nil {
		c.note("A real run would send nothing: %v.", err)
	}
	plan := []verifyRequest{}
	tokens := 0
	for _, request := range requests {
		plan = append(plan, verifyRequest{request, request.Tokens()})
		tokens += request.Tokens()
	}
	return c.report(plan, func() {
		for i, p := range plan {
			c.say("=== request %d of %d, about %d tokens ===", i+1, len(plan), p.Tokens)
			c.say("--- system\n%s\n--- user\n%s", p.System, p.User)
		}
		c.say("%s in %s, about %d tokens before the replies. The daily cap is %d.",
			text.Count(len(changes), "note"), text.Count(len(plan), "request"), tokens, w.Config.Distiller.DailyTokens)
	})
}
