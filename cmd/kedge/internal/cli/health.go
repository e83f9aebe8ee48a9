package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/health"
	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/internal/text"
)

func (a *app) status() *cobra.Command {
	return command("status", "Say whether it is working: last capture, pending work, spend and errors", "kedge status", cobra.NoArgs,
		a.inProject(func(w *workspace.Workspace, _ []string) error {
			view, err := w.View(a.ctx)
			if err != nil {
				return err
			}
			defer view.Close()
			s := health.StatusOf(w, view.Summary)
			if fault := health.Unwritable(w.Project.Home); fault != "" {
				s.Faults = append(s.Faults, fault)
			}
			return a.report(s, func() { a.printStatus(s) })
		}))
}

func (a *app) printStatus(s health.Status) {
	row := func(name, format string, args ...any) {
		a.say("%s %s", render.Faint(fmt.Sprintf("%-13s", name)), fmt.Sprintf(format, args...))
	}
	row("project", "%s", either(s.Project != "", s.Project, "not in the vault yet"))
	row("vault", "%s", s.Vault)
	row("hooks", "%s", either(s.Installed, render.Good("installed"), render.Warn("not installed: run `kedge install`")))
	switch {
	case s.Paused:
		row("last capture", "%s", render.Warn("capture is paused, or this project is excluded"))
	case s.LastCapture == nil:
		row("last capture", "none yet")
	default:
		row("last capture", "%s", text.Ago(*s.LastCapture))
	}
	row("thinking", "%s", map[string]string{
		"arriving": "its text is arriving", "unknown": "none seen yet",
		"empty": "its text is empty, as by default; showThinkingSummaries in Claude Code's settings adds it",
	}[s.Thinking])
	row("pending", "%s, %s; the watcher is %s", text.Count(s.Pending, "anchor"), text.Count(s.Queued, "signal"), either(s.Watcher, "running", "idle"))
	row("known", "%s (%d unreviewed) from %s", text.Count(s.Conclusions, "conclusion"), s.Unreviewed, text.Count(s.Sessions, "session"))
	if s.Provider == config.Offline {
		row("distiller", "offline")
	} else {
		row("distiller", "%s: %d of %d tokens today; %s refused", s.Provider, s.TokensToday, s.DailyTokens, text.Count(s.Refused, "proposal"))
	}
	for _, fault := range s.Faults {
		row("fault", "%s", render.Bad(render.Words(fault)))
	}
	if s.Outage != nil {
		row("outage", "%s", render.Bad("since "+text.Ago(s.Outage.Since)+": "+render.Words(s.Outage.Cause)))
	}
	if s.SkippedLines > 0 {
		row("skipped", "%s, such as %s", text.Count(s.SkippedLines, "transcript line"), render.Words(s.FirstSkip))
	}
	for _, problem := range s.Problems {
		row("skipped", "%s", render.Warn(render.Words(problem)))
	}
	if e := s.LastError; e != nil {
		row("last error", "%s, %s: %s", text.Ago(e.Time), e.Source, text.Clip(render.Words(e.Message), 400))
	} else {
		row("last error", "none")
	}
}

func (a *app) doctor() *cobra.Command {
	var fix bool
	cmd := command("doctor", "Look for faults and say what to do about each", "kedge doctor\nkedge doctor --fix", cobra.NoArgs, func([]string) error {
		dir, err := binaries()
		if err != nil {
			return err
		}
		findings, err := health.Doctor{Dir: ".", Binaries: dir}.Examine(a.ctx, fix)
		if err != nil {
			return err
		}
		err = a.report(findings, func() {
			for _, f := range findings {
				state := render.Good("ok   ")
				if f.Fixed {
					state = render.Good("fixed")
				} else if !f.OK {
					state = render.Bad("FAULT")
				}
				if f.Fixable && !f.OK && !fix {
					f.Detail += " (`kedge doctor --fix` mends this)"
				}
				a.say("%s", strings.TrimSpace(fmt.Sprintf("%s %-9s %s", state, f.Check, strings.ReplaceAll(text.Clean(f.Detail), "\n", "\n                "))))
			}
		})
		if err == nil && slices.ContainsFunc(findings, func(f health.Finding) bool { return !f.OK }) {
			return errFinding
		}
		return err
	})
	cmd.Flags().BoolVar(&fix, "fix", false, "apply the fixes that are safe")
	return cmd
}
