package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/distiller"
	"kedge/hooks"
	"kedge/internal/text"
)

// interview asks what the flags left open, and puts the answers in the plan.
func (c *installCommand) interview(w *workspace.Workspace, plan *installPlan) error {
	if err := c.askHosts(plan); err != nil {
		return err
	}
	if err := c.askProvider(w, plan); err != nil {
		return err
	}
	if plan.settings[providerKey] == config.OpenAI {
		if err := c.askServer(w.Config.Distiller, plan); err != nil {
			return err
		}
	}
	if err := c.askExcerpts(plan); err != nil {
		return err
	}
	unreviewed, err := c.confirm("Recall notes that you have not reviewed yet, labelled as such?", w.Config.Recall.Unreviewed)
	if err != nil {
		return err
	}
	plan.settings[unreviewedKey] = strconv.FormatBool(unreviewed)
	if err := c.askClientSettings(plan); err != nil {
		return err
	}
	return c.askImport(w, plan)
}

// askHosts offers each host that is on this machine, unless that is only the default.
func (c *installCommand) askHosts(plan *installPlan) error {
	found := foundHosts()
	if len(c.hosts) > 0 || !slices.ContainsFunc(found, func(h hooks.Host) bool { return !isDefaultHost(h.Name) }) {
		return nil
	}
	plan.hosts = nil
	for _, host := range found {
		wanted, err := c.confirm("Install into "+host.Title+"?", true)
		if err != nil {
			return err
		}
		if wanted {
			plan.hosts = append(plan.hosts, host.Name)
		}
	}
	if len(plan.hosts) == 0 {
		return errors.New("no agent was chosen, so nothing was installed: name one with --host")
	}
	return nil
}

func (c *installCommand) askClientSettings(plan *installPlan) (err error) {
	if settings := thinkingSettings(plan.hosts); len(settings) > 0 {
		question := "Turn on " + strings.Join(settings, " and ") + ", so that the model's reasoning is captured too?"
		plan.options.Thinking, err = c.confirm(question, false)
		if err != nil {
			return err
		}
	}
	question := "Let the agent run kedge's read-only commands without asking?"
	if len(plan.hosts) > 1 || !isDefaultHost(plan.hosts[0]) {
		// The other hosts permit an MCP server as a whole.
		question = "Let the agent read kedge's notes, and add unreviewed ones, without asking?"
	}
	plan.options.Allow, err = c.confirm(question, true)
	return err
}

func (c *installCommand) askProvider(w *workspace.Workspace, plan *installPlan) error {
	for !slices.Contains(providers, plan.settings[providerKey]) {
		c.note("Who should turn sessions into conclusions?\n" +
			"  claude   your own Claude Code with a small model, on the account that it is logged in to (recommended)\n" +
			"  offline  rules alone: free, nothing leaves this machine, rougher notes\n" +
			"  openai   any OpenAI-compatible server, such as Ollama")
		suggestion := config.Offline
		if plan.options.Version != "" && !keyOnly(c.ctx, w) {
			suggestion = config.Claude
		}
		answer, err := c.ask("Distiller?", suggestion)
		if err != nil {
			return err
		}
		plan.settings[providerKey] = answer
	}
	return nil
}

func (c *installCommand) askServer(current config.Distiller, plan *installPlan) (err error) {
	plan.settings[baseURLKey], err = c.ask("Its address?", cmp.Or(current.BaseURL, "http://localhost:11434/v1"))
	if err != nil {
		return err
	}
	plan.settings[modelKey], err = c.ask("The model?", current.Model)
	return err
}

func (c *installCommand) askExcerpts(plan *installPlan) error {
	if plan.settings[providerKey] == config.Offline {
		return nil
	}
	// What to suggest depends on the provider that was just chosen.
	chosen, err := config.Load(plan.settings)
	if err != nil {
		return err
	}
	const question = "Show that model redacted diffs and excerpts of tracked files, so that it can write checks and tell when a note has gone out of date?"
	allowed, err := c.confirm(question, chosen.Distiller.Excerpts)
	plan.excerpts = strconv.FormatBool(allowed)
	return err
}

func (c *installCommand) askImport(w *workspace.Workspace, plan *installPlan) (err error) {
	if len(pastSessions(w)) > 0 {
		plan.importHere, err = c.confirm("Import this project's past sessions now?", true)
		return err
	}
	if others := len(hooks.PastSessions("")); others > 0 {
		plan.importAll, err = c.confirm("Import your past sessions now, from "+text.Count(others, "project")+"?", true)
	}
	return err
}

// keyOnly is true if the client has no account but the key in this shell, which
// a watcher does not get.
func keyOnly(ctx context.Context, w *workspace.Workspace) bool {
	variable := hooks.DefaultHost().KeyVariable
	key := os.Getenv(variable)
	if key == "" {
		return false
	}
	if err := os.Unsetenv(variable); err != nil {
		return false
	}
	defer func() { _ = os.Setenv(variable, key) }()
	settings := w.Config.Distiller
	settings.Provider = config.Claude
	return distiller.Ping(ctx, w.Project.Home, settings) != nil
}
