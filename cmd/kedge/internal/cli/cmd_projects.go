package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/erase"
	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/internal/text"
	"kedge/vault"
)

type projectsCommand struct {
	*env
	yes bool
}

func newProjects(e *env) *cobra.Command {
	c := &projectsCommand{env: e}
	cmd := &cobra.Command{
		Use:     "projects",
		Short:   "List the projects in the vault, or erase one",
		Example: examples("kedge projects", "kedge projects erase shop"),
		Args:    cobra.NoArgs,
		RunE:    withVault(c.list),
	}
	eraseOne := &cobra.Command{
		Use:     "erase PROJECT",
		Short:   "Erase all that the vault holds of a project, given by its name, id or folder",
		Example: examples("kedge projects erase shop", "kedge projects erase . --yes"),
		Args:    cobra.ExactArgs(1),
		RunE:    withVault(c.erase),
	}
	eraseOne.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask first")
	cmd.AddCommand(eraseOne)
	return cmd
}

// withVault is for a command that does not depend on the current folder's project.
func withVault(run func(vault.Home, config.Config, []string) error) runFunc {
	return func(_ *cobra.Command, args []string) error {
		home, err := vault.FindHome()
		if err != nil {
			return err
		}
		settings, err := config.Load(nil)
		if err != nil {
			return err
		}
		return run(home, settings, args)
	}
}

func (c *projectsCommand) list(home vault.Home, settings config.Config, _ []string) error {
	projects := workspace.Projects(home, settings)
	return c.report(projects, func() {
		for _, p := range projects {
			c.say("%s", describeProject(p))
		}
		if len(projects) == 0 {
			c.note("The vault has no project yet. `kedge import --all-projects` files past sessions.")
		}
	})
}

func (c *projectsCommand) erase(home vault.Home, settings config.Config, args []string) error {
	p, err := workspace.FindProject(home, args[0])
	if err != nil {
		return err
	}
	c.note("%s", describeProject(workspace.Summarize(p, settings)))
	if !c.yes {
		if err := c.confirmErasing(); err != nil {
			return err
		}
	}
	if err := erase.Project(context.WithoutCancel(c.ctx), p); err != nil {
		return fmt.Errorf("%w: run the same command again to finish", err)
	}
	c.note("Its repository, your notes in user scope and your agent's transcripts are as they were. " +
		"A session there files it anew, unless it is in capture.exclude_projects.")
	return reportOutcomes(c.env, outcome{p.ID, "erased"})
}

func (c *projectsCommand) confirmErasing() error {
	agreed, err := c.confirm("Erase this project for good?", false)
	if err == nil && !agreed {
		return errors.New("nothing was erased")
	}
	return err
}

func describeProject(p workspace.ProjectSummary) string {
	facts := []string{text.Count(p.Conclusions, "conclusion"), text.Count(p.Sessions, "session"), byteSize(p.Bytes)}
	if !p.LastUsed.IsZero() {
		facts = append(facts, "used "+text.Ago(p.LastUsed))
	}
	if p.Excluded {
		facts = append(facts, "excluded")
	}
	if p.Missing {
		facts = append(facts, "its folder is gone")
	}
	return fmt.Sprintf("%s  %s\n  %s", render.Bold(render.Words(p.Name)), render.Words(p.Root), dotted(facts...))
}

func byteSize(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", (bytes+1023)>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// dotted joins the facts that are not empty.
func dotted(facts ...string) string {
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return render.Words(strings.Join(facts, " · "))
}
