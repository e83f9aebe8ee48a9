package imports

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/boundary"
)

// Undo takes back an import, with the unreviewed conclusions that were drawn from its anchors.
// It returns the ids of the conclusions that stay, because they were changed since.
func (r Record) Undo(ctx context.Context, w *workspace.Workspace) (spared []string, err error) {
	view, err := w.View(ctx)
	if err != nil {
		return nil, err
	}
	ids := view.IDs()
	view.Close()
	err = w.Write(ctx, func(writer *boundary.Writer) (err error) {
		spared, err = r.undoConclusions(w.Project, writer, ids)
		if err != nil {
			return err
		}
		return r.undoFiles(w.Project, writer)
	})
	if err != nil {
		return nil, err
	}
	// The record goes last, so that an undo that was cut short can be run again.
	return spared, os.RemoveAll(r.path(w.Project, ""))
}

func (r Record) undoConclusions(p *vault.Project, writer *boundary.Writer, ids []string) (spared []string, err error) {
	anchors := map[string]bool{}
	for _, added := range r.Anchors {
		for _, id := range added {
			anchors[id] = true
		}
	}
	quotesAnother := func(e vault.Evidence) bool { return !anchors[e.Anchor] }
	for _, id := range ids {
		c, err := writer.Resolve(id)
		if err != nil {
			continue
		}
		change, imported := r.Conclusions[id]
		drawn := len(c.Evidence) > 0 && !slices.ContainsFunc(c.Evidence, quotesAnother)
		changedSince := c.Status != change.Status || words(c) != change.Words
		switch {
		case !imported && !drawn:
		case !imported && c.Status != vault.Kept && c.Scope == vault.InProject:
			writer.Discard(c)
		case changedSince || change.Was == "" && c.Scope == vault.Shared:
			spared = append(spared, id)
		case change.Was == "":
			writer.Discard(c)
		default:
			if err := writer.Revert(c, change.Was, r.earlier(p, id)); err != nil {
				return nil, err
			}
		}
	}
	return spared, nil
}

func (r Record) undoFiles(p *vault.Project, writer *boundary.Writer) error {
	for key, path := range otherFiles(p) {
		data, _ := disk.Read(p.Path(path), vault.MaxNote)
		if r.Files[key] != ident.Of(string(data)) {
			continue
		}
		if err := writer.RevertFile(path, r.earlier(p, key)); err != nil {
			return err
		}
	}
	for session, ids := range r.Anchors {
		for _, id := range ids {
			if err := p.ClearPending(session, id); err != nil {
				return err
			}
			path, err := filepath.Rel(p.Path(), p.AnchorPath(session, id))
			if err != nil {
				return err
			}
			if err := writer.RevertFile(path, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// earlier returns a file as it was before the import, or nil if that did not replace it.
func (r Record) earlier(p *vault.Project, key string) []byte {
	data, err := disk.Read(r.path(p, key+".md"), vault.MaxNote)
	if err != nil {
		return nil
	}
	return data
}
