package cli

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/distiller"
	"kedge/distiller/model"
	"kedge/hooks"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/watcher"
)

type distillCommand struct {
	*env
	dryRun   bool
	redo     bool
	provider string
}

func newDistill(e *env) *cobra.Command {
	c := &distillCommand{env: e}
	cmd := &cobra.Command{
		Use:     "distill",
		Short:   "Distill this project's pending anchors now, even after a failure",
		Example: examples("kedge distill", "kedge distill --dry-run", "kedge distill --redo --distiller claude"),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "print the requests and their cost, and send nothing")
	cmd.Flags().BoolVar(&c.redo, "redo", false, "go over earlier anchors again; what a person reviewed is left alone")
	cmd.Flags().StringVar(&c.provider, "distiller", "", "claude, offline or openai, for this run")
	return cmd
}

func (c *distillCommand) run(*cobra.Command, []string) error {
	w, err := workspace.Open(".", map[string]string{providerKey: c.provider})
	if err != nil {
		return err
	}
	if c.dryRun {
		return c.reportPlan(w)
	}
	options := watcher.Options{Insist: true, OnlyHere: true}
	return finishPending(c.env, w, options, func() error { return c.markPending(w.Project) })
}

// anchors returns the ids of the anchors to distill, by session.
func (c *distillCommand) anchors(p *vault.Project) map[string][]string {
	anchors := p.Pending()
	if c.redo {
		for _, session := range p.Sessions() {
			anchors[session] = p.AnchorIDs(session)
		}
	}
	return anchors
}

func (c *distillCommand) markPending(p *vault.Project) error {
	for session, ids := range c.anchors(p) {
		for _, id := range ids {
			if err := p.SetPending(session, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// plannedRequest is a request that distilling would make.
type plannedRequest struct {
	Session string `json:"session"`
	model.Request
	Tokens int `json:"tokens"`
}

func (c *distillCommand) reportPlan(w *workspace.Workspace) error {
	planner := distiller.Distiller{Project: w.Project, Config: w.Config, Instructions: hooks.Instructions}
	anchors := c.anchors(w.Project)
	plan := []plannedRequest{}
	for _, session := range slices.Sorted(maps.Keys(anchors)) {
		requests, err := planner.Plan(c.ctx, session, anchors[session])
		if err != nil {
			return err
		}
		for _, request := range requests {
			plan = append(plan, plannedRequest{session, request, request.Tokens()})
		}
	}
	if w.Config.Distiller.Provider == config.Offline {
		c.note("The provider is offline, which sends nothing. These are the requests that a model would get.")
	}
	return c.report(plan, func() { c.printPlan(plan, w.Config.Distiller.DailyTokens) })
}

func (c *distillCommand) printPlan(plan []plannedRequest, dailyCap int) {
	var tokens, characters int
	for i, p := range plan {
		c.say("=== request %d of %d, session %s, about %d tokens ===", i+1, len(plan), p.Session, p.Tokens)
		c.say("--- system\n%s\n--- user\n%s", p.System, p.User)
		tokens += p.Tokens
		characters += utf8.RuneCountInString(p.System + p.User)
	}
	c.say("%s, %d characters, about %d tokens before the replies. The daily cap is %d.",
		text.Count(len(plan), "request"), characters, tokens, dailyCap)
}
