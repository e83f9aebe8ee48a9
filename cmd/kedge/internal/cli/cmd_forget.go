package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/erase"
	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
)

// maxListed is how many files or turns are named before the rest are counted.
const maxListed = 20

var errDeclined = errors.New("nothing more was erased")

type forgetCommand struct {
	*env
	*bulk
	matching string
}

func newForget(e *env) *cobra.Command {
	c := &forgetCommand{env: e}
	cmd := &cobra.Command{
		Use:   "forget ID...",
		Short: "Erase a conclusion, anchor, session, concept, work item or leaked value from the vault, for good",
		Example: examples(
			"kedge forget 7k3m",
			"kedge forget 5c0375b4-57a5",
			"kedge forget --matching hunter2-staging",
			"kedge forget --status dropped --older-than 1y",
		),
		Args: func(cmd *cobra.Command, ids []string) error {
			if !cmd.Flags().Changed("matching") {
				return c.idsOrFilters(cmd, ids)
			}
			if len(c.given()) > 0 {
				return errors.New("give filters or --matching, not both")
			}
			if len(ids) > 0 {
				return errors.New("give ids or --matching, not both; quote a value that has spaces")
			}
			return nil
		},
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
	cmd.Flags().StringVar(&c.matching, "matching", "", "erase this text in every project; - reads it from stdin")
	c.bulk = newBulk(cmd)
	return cmd
}

func (c *forgetCommand) run(w *workspace.Workspace, ids []string) error {
	if len(c.given()) > 0 {
		return c.forgetFiltered(w)
	}
	if len(ids) == 0 {
		return c.forgetMatching(w)
	}
	var outcomes []outcome
	var problems []error
	for _, id := range ids {
		t, err := c.findTarget(w, id)
		if err == nil {
			err = c.agreeTo(t)
		}
		if err != nil {
			problems = append(problems, err)
			break
		}
		if c.dryRun {
			outcomes = append(outcomes, outcome{t.ID, "would be forgotten"})
			continue
		}
		removed, err := c.forget(w, t)
		problems = append(problems, err)
		if !removed {
			break
		}
		outcomes = append(outcomes, t.outcome)
	}
	if len(outcomes) > 0 {
		problems = append(problems, reportOutcomes(c.env, outcomes...))
	}
	return errors.Join(problems...)
}

// agreeTo shows what anchors hold and asks, if a person is there. A script is never asked.
func (c *forgetCommand) agreeTo(t *target) error {
	asks := !c.yes && !c.dryRun && !c.json && isTerminal(os.Stdin) && isTerminal(os.Stderr)
	if len(t.anchors) == 0 || !asks && !c.dryRun {
		return nil
	}
	c.note("%s holds %s:", t.ID, text.Count(len(t.anchors), "anchor"))
	c.list(c.describeAnchors(t.anchors))
	if len(t.drawn) > 0 {
		c.note("Drawn from it; those that are unreviewed go too:")
		c.list(t.drawn)
	}
	if !asks {
		return nil
	}
	return c.confirmErasing()
}

func (c *forgetCommand) confirmErasing() error {
	agreed, err := c.confirm("Erase this for good?", false)
	if err == nil && !agreed {
		return errDeclined
	}
	return err
}

func (c *forgetCommand) list(lines []string) {
	for _, line := range lines[:min(len(lines), maxListed)] {
		c.note("  %s", render.Words(line))
	}
	if len(lines) > maxListed {
		c.note("  and %d more", len(lines)-maxListed)
	}
}

// forget reports whether the target's own files are gone, even if some copy is not.
func (c *forgetCommand) forget(w *workspace.Workspace, t *target) (removed bool, err error) {
	if err := c.ctx.Err(); err != nil {
		return false, interrupted("the same command goes on")
	}
	// Once it has begun, an interrupt would only leave copies behind.
	ctx := context.WithoutCancel(c.ctx)
	remains, err := erase.Forget(ctx, w.Project, t.subject, func() error {
		err := t.remove(ctx)
		removed = err == nil
		return err
	})
	return removed, errors.Join(err, c.reportRemains(remains))
}

// reportRemains returns an error if anything is left that should have gone.
func (c *forgetCommand) reportRemains(remains erase.Remains) error {
	if len(remains.Spared) > 0 {
		c.warn("other notes or sessions have some of the same words as their own, and stay; " +
			"`kedge forget --matching TEXT` erases words everywhere:")
		c.list(remains.Spared)
	}
	for _, place := range remains.Left {
		c.note("%s %s: %s", render.Bad("left:"), render.Words(place.Path), place.Why)
	}
	if len(remains.Left) == 0 {
		return nil
	}
	return errors.New("the words may remain in " + text.Count(len(remains.Left), "place") +
		", named above: delete or edit each by hand")
}
