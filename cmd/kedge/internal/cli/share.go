package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

func (a *app) share() *cobra.Command {
	return command("share ID...", "Copy conclusions, concepts or work items into the repository's .kedge/",
		"kedge share 7k3m && git add .kedge\nkedge share billing", cobra.MinimumNArgs(1), a.inProject(func(w *workspace.Workspace, names []string) error {
			view, err := w.View(a.ctx)
			if err != nil {
				return err
			}
			defer view.Close()
			var outcomes []outcome
			err = w.Write(a.ctx, func(writer *boundary.Writer) error {
				for _, name := range names {
					id, err := shareOne(writer, view, name)
					if err != nil {
						return err
					}
					outcomes = append(outcomes, outcome{id, "shared"})
				}
				return nil
			})
			if err != nil {
				return err
			}
			if a.warnOfBlindChecks(view, outcomes); view.Judge.Ignored(".kedge/log") {
				a.warn("git ignores .kedge/, so your team will not get it: take it out of the ignore file")
			}
			a.note("Commit .kedge/ to give it to your team; kedge never commits or pushes.")
			return a.printOutcomes(outcomes)
		}))
}

func shareOne(writer *boundary.Writer, view *workspace.View, name string) (id string, err error) {
	c, err := writer.Resolve(name)
	if err == nil {
		return c.ID, writer.Share(c)
	} else if !errors.Is(err, catalog.ErrUnknown) {
		return "", err
	}
	if concept := view.Concept(name); concept != nil {
		return concept.ID, writer.ShareConcept(concept)
	}
	if item, unknown := workItem(view, name); unknown == nil {
		return item.ID, writer.ShareWork(item)
	}
	return "", err
}

// warnOfBlindChecks names the checks that a teammate's checkout cannot run.
func (a *app) warnOfBlindChecks(view *workspace.View, shared []outcome) {
	sharedNow := map[string]bool{}
	for _, o := range shared {
		sharedNow[o.ID] = true
	}
	for _, o := range shared {
		c := view.Get(o.ID)
		if c == nil {
			continue
		}
		for _, premise := range c.AllPremises() {
			switch check := premise.Check; {
			case check == nil:
			case check.Kind == vault.CheckConclusion:
				if ground := view.Get(string(check.Value)); ground != nil && ground.Scope != vault.Shared && !sharedNow[ground.ID] {
					a.warn("%s rests on %s, which your team cannot check until you share it too", ident.Short(c.ID), ident.Short(ground.ID))
				}
			case view.Judge.Ignored(check.File):
				a.warn("%s has a check on %s, which git ignores: it is unchecked wherever that file is missing", ident.Short(c.ID), check.File)
			}
		}
	}
}
