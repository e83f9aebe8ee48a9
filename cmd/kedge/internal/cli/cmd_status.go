package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/health"
	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/internal/text"
)

// thinkingState words a value of health.Status.Thinking.
func thinkingState(s health.Status) string {
	switch s.Thinking {
	case "arriving":
		return "its text is arriving"
	case "empty":
		state := "its text is empty, as by default"
		if settings := thinkingSettings(s.Hosts); len(settings) > 0 {
			state += "; " + either(settings) + " adds it"
		}
		return state
	}
	return "none seen yet"
}

type statusCommand struct{ *env }

func newStatus(e *env) *cobra.Command {
	c := &statusCommand{env: e}
	return &cobra.Command{
		Use:     "status",
		Short:   "Say whether it is working: last capture, pending work, spend and errors",
		Example: examples("kedge status"),
		Args:    cobra.NoArgs,
		RunE:    withProject(c.run),
	}
}

func (c *statusCommand) run(w *workspace.Workspace, _ []string) error {
	view, err := w.View(c.ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	status := health.StatusOf(w, view.Summary)
	status.Outdated = view.CountOutdated()
	status.OutdatedLines = len(view.Judge.CachedInstructions(0))
	if fault := health.Unwritable(w.Project.Home); fault != "" {
		status.Faults = append(status.Faults, fault)
	}
	return c.report(status, func() {
		c.printCapture(status)
		c.printProgress(status)
		c.printTrouble(status)
	})
}

func (c *statusCommand) row(name, format string, args ...any) {
	c.say("%s %s", render.Faint(fmt.Sprintf("%-13s", name)), fmt.Sprintf(format, args...))
}

func (c *statusCommand) printCapture(s health.Status) {
	c.row("project", "%s", cmp.Or(s.Project, "not in the vault yet"))
	c.row("vault", "%s", s.Vault)
	if s.Installed {
		c.row("hooks", "%s in %s", render.Good("installed"), strings.Join(hostTitles(s.Hosts), ", "))
	} else {
		c.row("hooks", "%s", render.Warn("not installed: run `kedge install`"))
	}
	switch {
	case s.Paused:
		c.row("last capture", "%s", render.Warn(s.Pause))
	case s.LastCapture == nil:
		c.row("last capture", "none yet")
	default:
		c.row("last capture", "%s", text.Ago(*s.LastCapture))
	}
	c.row("thinking", "%s", thinkingState(s))
}

func (c *statusCommand) printProgress(s health.Status) {
	watcherState := "idle"
	if s.Watcher {
		watcherState = "running"
	}
	c.row("pending", "%s, %s; the watcher is %s",
		text.Count(s.Pending, "anchor"), text.Count(s.Queued, "signal"), watcherState)
	c.row("known", "%s (%d unreviewed) from %s",
		text.Count(s.Conclusions, "conclusion"), s.Unreviewed, text.Count(s.Sessions, "session"))
	if s.Outdated > 0 {
		c.row("outdated", "%s", render.Warn(text.Count(s.Outdated, "conclusion")+": run `kedge review`"))
	} else {
		c.row("outdated", "none")
	}
	if s.OutdatedLines > 0 {
		c.row("instructions", "%s", render.Warn(text.Count(s.OutdatedLines, "outdated line")+": run `kedge check --instructions`"))
	}
	if s.Provider == config.Offline {
		c.row("distiller", "offline")
	} else {
		c.row("distiller", "%s: %d of %d tokens today; %s refused",
			s.Provider, s.TokensToday, s.DailyTokens, text.Count(s.Refused, "proposal"))
		for _, r := range s.Refusals {
			c.row("", "%s, %s", text.Ago(r.Time), describeRefusal(r))
		}
	}
}

func (c *statusCommand) printTrouble(s health.Status) {
	for _, fault := range s.Faults {
		c.row("fault", "%s", render.Bad(render.Words(fault)))
	}
	if s.Outage != nil {
		c.row("outage", "%s", render.Bad("since "+text.Ago(s.Outage.Since)+": "+render.Words(s.Outage.Cause)))
	}
	if s.SkippedLines > 0 {
		c.row("skipped", "%s, such as %s", text.Count(s.SkippedLines, "transcript line"), render.Words(s.FirstSkip))
	}
	for _, problem := range s.Problems {
		c.row("skipped", "%s", render.Warn(render.Words(problem)))
	}
	if last := s.LastError; last != nil {
		c.row("last error", "%s, %s: %s", text.Ago(last.Time), last.Source, text.Clip(render.Words(last.Message), 400))
	} else {
		c.row("last error", "none")
	}
}
