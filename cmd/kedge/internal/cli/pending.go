package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/watcher"
)

// finishPending takes the watcher's place and does all the work that is pending.
// If prepare is not nil, it runs first, once no watcher can interfere.
func finishPending(e *env, w *workspace.Workspace, options watcher.Options, prepare func() error) error {
	release, err := watcher.TakeOver(e.ctx, w.Project.Home)
	if err != nil {
		return err
	}
	defer release()
	// w.Config is narrowed by this repository, and the watcher serves the other projects too.
	settings, err := config.Load(map[string]string{providerKey: w.Config.Distiller.Provider})
	if err != nil {
		return err
	}
	if w.Known() || options.OnlyHere {
		if err := w.Register(e.ctx); err != nil {
			return err
		}
	}
	if prepare != nil {
		if err := prepare(); err != nil {
			return err
		}
	}
	options.Here = w.Project
	options.Log = func(string) {}
	var progress stages
	if isTerminal(os.Stderr) {
		options.Progress = progress.advance
		options.Log = func(line string) {
			progress.clear()
			e.note("%s", line)
		}
	}
	started := time.Now()
	result, trouble := watcher.Once(e.ctx, w.Project.Home, settings, options)
	progress.clear()
	refusals := slices.DeleteFunc(w.Project.Refusals(), func(r vault.Refusal) bool { return r.Time.Before(started) })
	report := struct {
		watcher.Result
		Refusals []vault.Refusal `json:"refusals,omitempty"`
	}{result, refusals}
	err = e.report(report, func() {
		for _, r := range refusals {
			e.say("%s", describeRefusal(r))
		}
		e.say("Distilled %s into %s; %d refused, %s.", text.Count(result.Anchors, "anchor"),
			text.Count(result.Added, "new conclusion"), result.Refused, text.Count(result.Tokens, "token"))
	})
	if e.ctx.Err() != nil {
		return interrupted("`kedge watch --once` goes on from here")
	}
	if result.Pending > 0 {
		pending := fmt.Errorf("work is still pending (%d); nothing is lost, and `kedge distill` tries again", result.Pending)
		return errors.Join(trouble, pending)
	}
	if trouble != nil {
		e.warn("%v", trouble)
	}
	return err
}

func describeRefusal(r vault.Refusal) string {
	verb := "refused"
	if r.Stored {
		verb = "stored in part"
	}
	what := "a proposal"
	if r.Claim != "" {
		what = strconv.Quote(text.Clip(r.Claim, 80))
	}
	return fmt.Sprintf("%s %s: %s", verb, what, render.Words(r.Reason))
}
