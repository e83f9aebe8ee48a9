package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/distiller"
	"kedge/distiller/model"
	"kedge/index"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/watcher"
)

func (a *app) watch() *cobra.Command {
	var once, background bool
	cmd := command("watch", "Run the watcher, which hooks otherwise start when it is needed", "kedge watch\nkedge watch --once", cobra.NoArgs, func([]string) error {
		home, err := vault.FindHome()
		if err != nil {
			return err
		}
		if !once {
			if !background {
				a.note("Watching %s. Press Ctrl-C to stop.", home)
			}
			return watcher.Watch(a.ctx, home, background, func(line string) { a.note("%s", line) })
		}
		return a.inProject(func(w *workspace.Workspace, _ []string) error { return a.finishWork(w, watcher.Options{}, nil) })(nil)
	})
	cmd.Flags().BoolVar(&once, "once", false, "finish all pending work now, and exit: 1 if some is still pending")
	cmd.Flags().BoolVar(&background, "background", false, "exit when idle, or at once if a watcher runs")
	_ = cmd.Flags().MarkHidden("background")
	return cmd
}

// finishWork takes the watcher's place, runs prepare, and does all that is pending.
func (a *app) finishWork(w *workspace.Workspace, options watcher.Options, prepare func() error) error {
	release, err := watcher.TakeOver(a.ctx, w.Project.Home)
	if err != nil {
		return err
	}
	defer release()
	// The watcher narrows the user's own settings for each project itself.
	settings, err := config.Load(map[string]string{"distiller.provider": w.Config.Distiller.Provider})
	if err == nil && (w.Known() || options.OnlyHere) {
		err = w.Register(a.ctx)
	}
	if err == nil && prepare != nil {
		err = prepare()
	}
	if err != nil {
		return err
	}
	options.Here, options.Log = w.Project, func(line string) {
		if isTerminal(os.Stderr) {
			a.note("%s", line)
		}
	}
	result, trouble := watcher.Once(a.ctx, w.Project.Home, settings, options)
	err = a.report(result, func() {
		a.say("Distilled %s into %s; %d refused, %s.", text.Count(result.Anchors, "anchor"), text.Count(result.Added, "new conclusion"), result.Refused, text.Count(result.Tokens, "token"))
	})
	if result.Pending > 0 {
		return errors.Join(trouble, fmt.Errorf("work is still pending (%d); nothing is lost, and `kedge distill` tries again", result.Pending))
	} else if trouble != nil {
		a.warn("%v", trouble)
	}
	return err
}

func (a *app) distill() *cobra.Command {
	var dryRun, redo bool
	var provider string
	cmd := command("distill", "Distill this project's pending anchors now, even after a failure",
		"kedge distill\nkedge distill --dry-run\nkedge distill --redo --distiller claude", cobra.NoArgs, func([]string) error {
			w, err := workspace.Open(".", map[string]string{"distiller.provider": provider})
			if err != nil {
				return err
			}
			if dryRun {
				return a.planDistilling(w, redo)
			}
			return a.finishWork(w, watcher.Options{Insist: true, OnlyHere: true}, func() error {
				for session, ids := range toDistill(w.Project, redo) {
					for _, id := range ids {
						if err := w.Project.SetPending(session, id); err != nil {
							return err
						}
					}
				}
				return nil
			})
		})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the requests and their cost, and send nothing")
	cmd.Flags().BoolVar(&redo, "redo", false, "go over earlier anchors again; what a person reviewed is left alone")
	cmd.Flags().StringVar(&provider, "distiller", "", "claude, offline or openai, for this run")
	return cmd
}

func toDistill(p *vault.Project, redo bool) map[string][]string {
	anchors := p.Pending()
	for _, session := range p.Sessions() {
		if redo {
			anchors[session] = p.AnchorIDs(session)
		}
	}
	return anchors
}

// planned is a request that distilling would make.
type planned struct {
	Session string `json:"session"`
	model.Request
	Tokens int `json:"tokens"`
}

func (a *app) planDistilling(w *workspace.Workspace, redo bool) error {
	plan, tokens, characters := []planned{}, 0, 0
	anchors := toDistill(w.Project, redo)
	for _, session := range slices.Sorted(maps.Keys(anchors)) {
		requests, err := distiller.Distiller{Project: w.Project, Config: w.Config}.Plan(a.ctx, session, anchors[session])
		if err != nil {
			return err
		}
		for _, request := range requests {
			plan = append(plan, planned{session, request, request.Tokens()})
			tokens, characters = tokens+request.Tokens(), characters+len([]rune(request.System+request.User))
		}
	}
	if w.Config.Distiller.Provider == config.Offline {
		a.note("The provider is offline, which sends nothing. These are the requests that a model would get.")
	}
	return a.report(plan, func() {
		for i, p := range plan {
			a.say("=== request %d of %d, session %s, about %d tokens ===\n--- system\n%s\n--- user\n%s", i+1, len(plan), p.Session, p.Tokens, p.System, p.User)
		}
		a.say("%s, %d characters, about %d tokens before the replies. The daily cap is %d.", text.Count(len(plan), "request"), characters, tokens, w.Config.Distiller.DailyTokens)
	})
}

func (a *app) reindex() *cobra.Command {
	return command("reindex", "Throw the caches away and build them from the files", "kedge reindex", cobra.NoArgs,
		a.inProject(func(w *workspace.Workspace, _ []string) error {
			if err := w.Register(a.ctx); err != nil {
				return err
			}
			if err := index.Rebuild(a.ctx, w.Project); err != nil {
				return err
			}
			return a.viewing(func(view *workspace.View, _ []string) error {
				sessions := len(w.Project.Sessions())
				return a.report(map[string]int{"conclusions": view.Total, "sessions": sessions}, func() {
					a.say("Indexed %s and %s.", text.Count(view.Total, "conclusion"), text.Count(sessions, "session"))
				})
			})(nil)
		}))
}
