package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/index"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

// minForgetID is the shortest prefix of an id that forget accepts.
const minForgetID = 4

type forgetCommand struct{ *env }

func newForget(e *env) *cobra.Command {
	c := &forgetCommand{env: e}
	return &cobra.Command{
		Use:               "forget ID...",
		Short:             "Erase a conclusion, anchor, session, concept or work item from the files and the index, for good",
		Example:           examples("kedge forget 7k3m", "kedge forget 5c0375b4-57a5"),
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeIDs(e),
		RunE:              withProject(c.run),
	}
}

func (c *forgetCommand) run(w *workspace.Workspace, ids []string) error {
	outcomes, forgetErr := c.forgetAll(w, ids)
	if len(outcomes) == 0 {
		return forgetErr
	}
	indexErr := c.rebuildIndexes(w, outcomes)
	reportErr := reportOutcomes(c.env, outcomes...)
	return errors.Join(forgetErr, indexErr, reportErr)
}

// forgetAll stops at the first failure, and returns what was forgotten before it.
func (c *forgetCommand) forgetAll(w *workspace.Workspace, ids []string) ([]outcome, error) {
	var outcomes []outcome
	for _, id := range ids {
		var done outcome
		err := w.Write(c.ctx, func(writer *boundary.Writer) (err error) {
			done, err = c.forgetOne(w, writer, id)
			return err
		})
		if err != nil {
			return outcomes, err
		}
		outcomes = append(outcomes, done)
	}
	return outcomes, nil
}

// rebuildIndexes is needed because a deleted document stays in Bleve's files.
// A conclusion in user scope is in the index of every project.
func (c *forgetCommand) rebuildIndexes(w *workspace.Workspace, outcomes []outcome) error {
	everywhere := slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Done == forgottenFrom(vault.InUser) })
	var problems []error
	for _, p := range w.Project.Home.Projects() {
		if p.ID == w.Project.ID {
			problems = append(problems, index.Rebuild(c.ctx, w.Project))
		} else if everywhere {
			problems = append(problems, index.Rebuild(c.ctx, p))
		}
	}
	return errors.Join(problems...)
}

func forgottenFrom(scope vault.Scope) string { return "forgotten from " + string(scope) + " scope" }

// forgetOne erases the concept, conclusion, work item, anchor or session that id stands for, in that order.
func (c *forgetCommand) forgetOne(w *workspace.Workspace, writer *boundary.Writer, id string) (outcome, error) {
	view, err := w.View(c.ctx)
	if err != nil {
		return outcome{}, err
	}
	defer view.Close()
	if concept := view.Concept(id); concept != nil {
		return outcome{concept.ID, "concept forgotten"}, writer.ForgetConcept(concept)
	}
	if len(id) < minForgetID {
		return outcome{}, fmt.Errorf("forgetting cannot be undone, so give at least %d characters of the id, not %q",
			minForgetID, id)
	}
	conclusion, err := writer.Resolve(id)
	if err == nil {
		if conclusion.Scope == vault.Shared {
			c.warn("%s was shared: commit its removal, and mind that git's history still has it", ident.Short(conclusion.ID))
		}
		done := outcome{conclusion.ID, forgottenFrom(conclusion.Scope)}
		return done, writer.Forget(conclusion)
	}
	if !errors.Is(err, catalog.ErrUnknown) {
		return outcome{}, err
	}
	if item, err := findWorkItem(view, id); err == nil {
		writer.ForgetWork(item)
		return outcome{item.ID, "work item forgotten"}, nil
	}
	return c.forgetAnchors(w.Project, writer, id)
}

// forgetAnchors erases one anchor, or every anchor of a session.
func (c *forgetCommand) forgetAnchors(p *vault.Project, writer *boundary.Writer, id string) (outcome, error) {
	if anchor := p.FindAnchor(id); anchor != nil {
		remaining, err := writer.ForgetAnchors(anchor.Session, []*vault.Anchor{anchor}, false)
		c.warnOfRemaining(remaining)
		return outcome{anchor.ID, "anchor forgotten"}, err
	}
	if session, err := catalog.Expand(id, p.Sessions()); err == nil {
		anchors, _ := p.Anchors(session)
		remaining, err := writer.ForgetAnchors(session, anchors, true)
		c.warnOfRemaining(remaining)
		return outcome{session, "session forgotten"}, err
	}
	return outcome{}, fmt.Errorf(
		"nothing has the id %q: `kedge search --json WORDS` shows those of conclusions, anchors and sessions", id)
}

// warnOfRemaining names the conclusions that were drawn from forgotten anchors and stay.
func (c *forgetCommand) warnOfRemaining(remaining []*vault.Conclusion) {
	for _, conclusion := range remaining {
		how := "without those quotes"
		if conclusion.Scope == vault.Shared {
			how = "and its copy in the repository still has the quotes"
		}
		c.warn("%s was drawn from it and stays, %s; `kedge forget %[1]s` erases it too", ident.Short(conclusion.ID), how)
	}
}
