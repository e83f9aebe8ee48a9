package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/imports"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

// withExportsAndUndo makes the import command take exports too, and record what it changes for --undo.
func withExportsAndUndo(e *env, cmd *cobra.Command) *cobra.Command {
	c := &exportImport{env: e}
	var undo string
	var history bool
	cmd.Flags().StringVar(&c.from, "from", "", "the project of a backup to import into this one")
	cmd.Flags().StringVar(&undo, "undo", "", "take back the import with this id, or the last")
	cmd.Flags().BoolVar(&history, "history", false, "list the imports that can be undone")
	cmd.Long += "\nA file that `kedge export` wrote is merged into the project; - reads one from standard input."
	cmd.Example += "\n" + examples("kedge import notes.json", "kedge import --undo last")
	importOthers := cmd.RunE
	cmd.RunE = withProject(func(w *workspace.Workspace, paths []string) error {
		c.allProjects, _ = cmd.Flags().GetBool("all-projects")
		c.yes, _ = cmd.Flags().GetBool("yes")
		c.dryRun, _ = cmd.Flags().GetBool("dry-run")
		undoes := cmd.Flags().Changed("undo")
		if len(paths) > 0 && !c.dryRun {
			// An agent may have written the files.
			if err := w.Admit(e.ctx, hooks.FindCaller(nil)); err != nil {
				return err
			}
		}
		switch {
		case (undoes || history) && len(paths) > 0:
			return usage("--undo and --history take no paths")
		case undoes:
			return c.undo(w, undo)
		case history:
			return listImports(e, w.Project)
		case slices.ContainsFunc(paths, isExport):
			return c.recording(w, func() error { return c.run(w, paths) })
		case c.from != "":
			return usage("--from goes with a file that `kedge export --all-projects` wrote")
		}
		return c.recording(w, func() error { return importOthers(cmd, paths) })
	})
	return cmd
}

// targets returns the projects in the vault that the import may change.
func (c *exportImport) targets(home vault.Home) []*vault.Project {
	if c.allProjects {
		return home.Projects()
	}
	if p, known := home.Find("."); known {
		return []*vault.Project{p}
	}
	return nil
}

// recording runs an import, and records what it changed, even if it failed or was interrupted.
func (c *exportImport) recording(w *workspace.Workspace, run func() error) error {
	if c.dryRun {
		return run()
	}
	ctx := context.WithoutCancel(c.ctx)
	started := vault.Now()
	before := map[string]imports.Snapshot{}
	// A project that is new to the vault already sees its shared notes and the user's.
	unknown, err := imports.Take(ctx, w.Project)
	if err != nil {
		return err
	}
	before[w.Project.ID] = unknown
	for _, p := range c.targets(w.Project.Home) {
		if p.ID == w.Project.ID {
			continue
		}
		before[p.ID], err = imports.Take(ctx, p)
		if err != nil {
			return err
		}
	}
	problems := []error{run()}
	id := ident.New()
	changed := false
	for _, p := range c.targets(w.Project.Home) {
		snapshot, known := before[p.ID]
		if !known {
			snapshot = unknown
		}
		saved, err := imports.Save(ctx, p, snapshot, id, started)
		problems = append(problems, err)
		changed = changed || saved
	}
	if changed && !c.json {
		c.note("`kedge import --undo %s` takes this import back.", ident.Short(id))
	}
	return errors.Join(problems...)
}

func describeImport(r imports.Record) string {
	return fmt.Sprintf("%s  import of %s: %s, %s, %d concepts or work items",
		ident.Short(r.ID), text.ShortDate(r.Time.Time),
		text.Count(len(r.Conclusions), "conclusion"), text.Count(r.CountAnchors(), "anchor"), len(r.Files))
}

func listImports(e *env, p *vault.Project) error {
	records := orEmpty(imports.List(p))
	return e.report(records, func() {
		for _, r := range records {
			e.say("%s", describeImport(r))
		}
		if len(records) == 0 {
			e.note("There is no import to undo.")
		}
	})
}

// undo takes an import back, in this project or with --all-projects in each that it changed.
func (c *exportImport) undo(w *workspace.Workspace, id string) error {
	records := map[*vault.Project]imports.Record{}
	var newest imports.Record
	for _, p := range c.targets(w.Project.Home) {
		r, found := imports.Find(p, id)
		if found && !r.Time.Before(newest.Time.Time) {
			newest = r
		}
		records[p] = r
	}
	if newest.ID == "" {
		return fmt.Errorf("no one import here has the id %q: `kedge import --history` lists them", id)
	}
	maps.DeleteFunc(records, func(_ *vault.Project, r imports.Record) bool { return r.ID != newest.ID })
	for _, r := range records {
		c.note("%s", describeImport(r))
		if len(r.Anchors) > 0 {
			c.note("Unreviewed notes from its anchors go too. Turns from a transcript are not filed a second time.")
		}
	}
	if c.dryRun {
		return reportOutcomes(c.env, outcome{newest.ID, "would be undone"})
	}
	if err := agree(c.env, c.yes, "Undo it?"); err != nil {
		return err
	}
	for p, r := range records {
		spared, err := r.Undo(c.ctx, &workspace.Workspace{Project: p, Config: w.Config})
		if err != nil {
			return err
		}
		for _, id := range spared {
			c.warn("%s was reviewed or changed since, and stays", ident.Short(id))
		}
	}
	return reportOutcomes(c.env, outcome{newest.ID, "undone"})
}
