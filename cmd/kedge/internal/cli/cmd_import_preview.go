package cli

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/documents"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/disk"
	"kedge/vault"
	"kedge/vault/boundary"
)

// errRehearsed ends a write before it is committed.
var errRehearsed = errors.New("rehearsed")

// preview is an import with --dry-run.
func (c *importCommand) preview(w *workspace.Workspace, found *importSources) error {
	c.total.Transcripts += len(found.transcripts)
	outcomes, err := c.rehearse(w, found.documents)
	c.count(outcomes)
	return err
}

// rehearse files documents in a write that it abandons, so that it cannot differ from
// a real import. A project that has no vault yet borrows an empty one.
func (c *importCommand) rehearse(w *workspace.Workspace, found []documents.Document) ([]documents.Outcome, error) {
	if len(found) == 0 {
		return nil, nil
	}
	project := w.Project
	if !disk.Exists(project.Path()) {
		scratch, err := os.MkdirTemp("", "kedge-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		project, _ = vault.Home(scratch).Find(project.Checkout.Root)
	}
	var outcomes []documents.Outcome
	var refused error
	err := boundary.Write(c.ctx, project, w.Config.Capture, func(writer *boundary.Writer) error {
		outcomes, refused = documents.File(writer, project.Checkout, found)
		return errRehearsed
	})
	if errors.Is(err, errRehearsed) {
		return outcomes, refused
	}
	return nil, err
}

// offerRecords returns the folders with new records that a person agrees to import, and notes the others.
func (c *importCommand) offerRecords(w *workspace.Workspace) (agreed []string) {
	if w.Policy.Refusal() != nil {
		return nil
	}
	for _, folder := range c.recordFolders(w) {
		dir := filepath.Join(w.Project.Checkout.Root, folder)
		found := &importSources{warn: func(string, ...any) {}, taken: map[string]bool{}}
		found.add(dir)
		if w.Policy.Excludes(dir) {
			continue
		}
		outcomes, _ := c.rehearse(w, found.documents)
		if !slices.ContainsFunc(outcomes, func(o documents.Outcome) bool { return o.New }) {
			continue
		}
		wanted := false
		if isTerminal(os.Stdin) && !c.json && !c.dryRun && !c.yes {
			wanted, _ = c.confirm("Import the decision records in "+folder+"?", true)
		}
		if wanted {
			agreed = append(agreed, dir)
		} else {
			c.account.RecordFolders = append(c.account.RecordFolders, folder)
		}
	}
	return agreed
}

// recordFolders lists the checkout's outermost folders that are named as those of records are.
func (c *importCommand) recordFolders(w *workspace.Workspace) (folders []string) {
	names, _ := w.Project.Checkout.Present(c.ctx)
	for _, name := range names {
		parts := strings.Split(path.Dir(name), "/")
		at := slices.IndexFunc(parts, documents.IsRecordFolder)
		if at >= 0 && documents.Readable(name) && !slices.ContainsFunc(parts[:at], isBorrowed) {
			folders = append(folders, path.Join(parts[:at+1]...))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// isBorrowed is true for a folder whose records are not the project's own.
func isBorrowed(folder string) bool {
	return isSkipped(folder) || slices.Contains([]string{"vendor", "third_party", "testdata", "fixtures"}, folder)
}

func (c *importCommand) sayOffers() {
	for _, folder := range c.account.RecordFolders {
		c.say("%s has decision records that are not filed: run `kedge import %s` at the project's root.", folder, folder)
	}
}
