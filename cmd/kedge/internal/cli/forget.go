package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/index"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

func (a *app) forget() *cobra.Command {
	return command("forget ID...", "Erase a conclusion, anchor, session, concept or work item from the files and the index, for good",
		"kedge forget 7k3m\nkedge forget 5c0375b4-57a5", cobra.MinimumNArgs(1), a.inProject(func(w *workspace.Workspace, ids []string) (err error) {
			var outcomes []outcome
			for _, id := range ids {
				var o outcome
				if err = w.Write(a.ctx, func(writer *boundary.Writer) (err error) {
					o, err = a.forgetOne(w, writer, id)
					return err
				}); err != nil {
					break
				}
				outcomes = append(outcomes, o)
			}
			if len(outcomes) == 0 {
				return err
			}
			// A deleted document stays in Bleve's files, and one in user scope is in every project's.
			for _, p := range w.Project.Home.Projects() {
				if p.ID == w.Project.ID {
					err = errors.Join(err, index.Rebuild(a.ctx, w.Project))
				} else if slices.ContainsFunc(outcomes, func(o outcome) bool { return strings.Contains(o.Done, string(vault.InUser)) }) {
					err = errors.Join(err, index.Rebuild(a.ctx, p))
				}
			}
			return errors.Join(err, a.printOutcomes(outcomes))
		}))
}

func (a *app) forgetOne(w *workspace.Workspace, writer *boundary.Writer, id string) (outcome, error) {
	view, err := w.View(a.ctx)
	if err != nil {
		return outcome{}, err
	}
	defer view.Close()
	if concept := view.Concept(id); concept != nil {
		return outcome{concept.ID, "concept forgotten"}, writer.ForgetConcept(concept)
	}
	if len(id) < 4 {
		return outcome{}, fmt.Errorf("forgetting cannot be undone, so give at least 4 characters of the id, not %q", id)
	}
	c, unknown := writer.Resolve(id)
	if unknown == nil {
		if c.Scope == vault.Shared {
			a.warn("%s was shared: commit its removal, and mind that git's history still has it", ident.Short(c.ID))
		}
		return outcome{c.ID, "forgotten from " + string(c.Scope) + " scope"}, writer.Forget(c)
	} else if !errors.Is(unknown, catalog.ErrUnknown) {
		return outcome{}, unknown
	}
	if item, none := workItem(view, id); none == nil {
		writer.ForgetWork(item)
		return outcome{item.ID, "work item forgotten"}, nil
	}
	var spared []*vault.Conclusion
	var o outcome
	p := w.Project
	if anchor := p.FindAnchor(id); anchor != nil {
		o = outcome{anchor.ID, "anchor forgotten"}
		spared, err = writer.ForgetAnchors(anchor.Session, []*vault.Anchor{anchor}, false)
	} else if session, none := catalog.Expand(id, p.Sessions()); none == nil {
		o = outcome{session, "session forgotten"}
		anchors, _ := p.Anchors(session)
		spared, err = writer.ForgetAnchors(session, anchors, true)
	} else {
		err = fmt.Errorf("nothing has the id %q: `kedge search --json WORDS` shows those of conclusions, anchors and sessions", id)
	}
	for _, c := range spared {
		how := either(c.Scope == vault.Shared, "and its copy in the repository still has the quotes", "without those quotes")
		a.warn("%s was drawn from it and stays, %s; `kedge forget %[1]s` erases it too", ident.Short(c.ID), how)
	}
	return o, err
}
