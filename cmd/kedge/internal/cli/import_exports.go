package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/export"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault/boundary"
)

// errDryRun ends a write before it is committed.
var errDryRun = errors.New("dry run")

// exportImport is import, given what `kedge export` wrote.
type exportImport struct {
	*env
	allProjects bool
	yes         bool
	dryRun      bool
	// from names the project of a backup that belongs here.
	from string

	total boundary.Merged
}

func isExport(path string) bool { return path == "-" || export.IsArchive(path) }

func (c *exportImport) run(w *workspace.Workspace, paths []string) error {
	if slices.ContainsFunc(paths, func(path string) bool { return !isExport(path) }) {
		return usage("import exports and other files with separate commands")
	}
	var problems []error
	for _, path := range paths {
		if err := c.importFile(w, path); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", path, err))
		}
	}
	t := c.total
	if problems != nil && t.Conclusions+t.Updated+t.Concepts+t.Work+t.Anchors+len(t.Refused) == 0 {
		return errors.Join(problems...)
	}
	for _, refused := range t.Refused {
		problems = append(problems, fmt.Errorf("left out %s", refused))
	}
	return errors.Join(append(problems, c.reportTotal())...)
}

func (c *exportImport) importFile(w *workspace.Workspace, path string) error {
	in, err := openInput(path, export.MaxSize, "export one project at a time, or leave out --anchors")
	if err != nil {
		return err
	}
	defer in.close()
	data, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	archives, isBackup, err := export.Parse(data)
	switch {
	case err != nil:
		return err
	case !isBackup:
		return c.merge(w, archives[0])
	case c.allProjects:
		return c.restoreAll(w, archives)
	}
	own, err := c.ownArchive(w, archives)
	if err != nil {
		return err
	}
	return c.merge(w, own)
}

// ownArchive finds the current project in a backup.
func (c *exportImport) ownArchive(w *workspace.Workspace, archives []export.Archive) (export.Archive, error) {
	remote := w.Project.Checkout.ResolvedRemote(c.ctx)
	var names []string
	var found []export.Archive
	for _, a := range archives {
		names = append(names, text.Clean(a.Project.ID))
		matches := a.Project.Root == w.Project.Checkout.Root || remote != "" && a.Project.Remote == remote
		if c.from != "" {
			matches = strings.HasPrefix(a.Project.ID, c.from)
		}
		if matches {
			found = append(found, a)
		}
	}
	if len(found) != 1 {
		return export.Archive{}, fmt.Errorf("cannot tell which of its projects is this one: "+
			"pass --all-projects, or --from with one of %s", strings.Join(names, ", "))
	}
	return found[0], nil
}

// restoreAll merges each project into its checkout: one that the vault knows by the same remote, or else the same path.
func (c *exportImport) restoreAll(w *workspace.Workspace, archives []export.Archive) error {
	roots := map[string]string{}
	for _, p := range append(w.Project.Home.Projects(), w.Project) {
		roots[p.Checkout.ResolvedRemote(c.ctx)] = p.Checkout.Root
	}
	delete(roots, "")
	var problems []error
	for _, a := range archives {
		root := cmp.Or(roots[a.Project.Remote], a.Project.Root)
		if !filepath.IsAbs(root) || !disk.Exists(root) {
			problems = append(problems, fmt.Errorf("left out %q, which is not on this machine: "+
				"import the file in its checkout, with --from %q", root, a.Project.ID))
			continue
		}
		there, err := workspace.Open(root, nil)
		if err == nil {
			c.note("%s", root)
			err = c.merge(there, a)
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func (c *exportImport) merge(w *workspace.Workspace, archive export.Archive) error {
	if err := w.Policy.Refusal(); err != nil {
		return err
	}
	var merged boundary.Merged
	change := func(writer *boundary.Writer) (err error) {
		merged, err = writer.Merge(archive.ForMerge())
		if err == nil && c.dryRun {
			return errDryRun
		}
		return err
	}
	if err := w.Write(c.ctx, change); err != nil && !errors.Is(err, errDryRun) {
		return err
	}
	t := &c.total
	t.Conclusions += merged.Conclusions
	t.Updated += merged.Updated
	t.Concepts += merged.Concepts
	t.Work += merged.Work
	t.Anchors += merged.Anchors
	t.Withheld += merged.Withheld
	t.Conflicts = append(t.Conflicts, merged.Conflicts...)
	t.Forgotten = append(t.Forgotten, merged.Forgotten...)
	t.Refused = append(t.Refused, merged.Refused...)
	return c.followForgetting(w, merged.Forgotten)
}

// followForgetting erases what the other side has forgotten, but only on a person's word.
func (c *exportImport) followForgetting(w *workspace.Workspace, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	if !c.yes || c.dryRun {
		c.warn("the export has forgotten %s that you still have; import it with --yes to erase that here too: %s",
			text.Count(len(ids), "item"), strings.Join(ids[:min(len(ids), maxListed)], " "))
		return nil
	}
	forget := &forgetCommand{env: c.env}
	var problems []error
	for _, id := range ids {
		name, err := forget.nameOf(w, id)
		var t *target
		if err == nil {
			t, err = forget.findTarget(w, name)
		}
		if err == nil {
			_, err = forget.forget(w, t)
		}
		problems = append(problems, err)
	}
	c.note("Erased %s that the export had forgotten.", text.Count(len(ids), "item"))
	return errors.Join(problems...)
}

// nameOf returns what forget takes for an id, which for a concept is its name.
func (c *forgetCommand) nameOf(w *workspace.Workspace, id string) (string, error) {
	view, err := w.QuickView(c.ctx)
	if err != nil {
		return "", err
	}
	defer view.Close()
	if concept := conceptWithID(view, id); concept != nil {
		return concept.Name, nil
	}
	return id, nil
}

func (c *exportImport) reportTotal() error {
	t := c.total
	t.Conflicts = orEmpty(t.Conflicts)
	t.Forgotten = orEmpty(t.Forgotten)
	t.Refused = orEmpty(t.Refused)
	// Every import gives these fields.
	totals := struct {
		Transcripts int `json:"transcripts"`
		Skipped     int `json:"skipped_lines"`
		Documents   int `json:"documents"`
		boundary.Merged
	}{Merged: t}
	return c.report(totals, func() {
		verb := "Filed"
		if c.dryRun {
			verb = "Would file"
		}
		c.say("%s %s, %s, %s and %s; %s updated.", verb, text.Count(t.Conclusions, "new conclusion"),
			text.Count(t.Concepts, "concept"), text.Count(t.Work, "work item"), text.Count(t.Anchors, "anchor"),
			text.Count(t.Updated, "conclusion"))
		if t.Withheld > 0 {
			c.say("Left out %s that had been forgotten.", text.Count(t.Withheld, "item"))
		}
		for _, id := range t.Conflicts {
			c.warn("%s has two wordings; both are here, and `kedge review` settles it", id)
		}
	})
}
