package workspace

import (
	"context"
	"fmt"

	"kedge/hooks/capture"
	"kedge/internal/concern"
	"kedge/internal/nested"
	"kedge/vault"
	"kedge/vault/boundary"
)

// ForPath returns the repository below the project that a path is in, or else the project itself.
func (w *Workspace) ForPath(path string) (*Workspace, error) {
	root := nested.Holding(w.Project.Checkout, path)
	if root == "" {
		return w, nil
	}
	p, _ := w.Project.Home.Find(root)
	there, err := w.enter(p)
	if there == nil && err == nil {
		err = fmt.Errorf("%s is in an excluded project: see capture.exclude_projects in `kedge config`", path)
	}
	return there, err
}

// ForID returns the project that has a conclusion: this one, or else a repository below it.
func (w *Workspace) ForID(ctx context.Context, id string) *Workspace {
	if w.Project.Checkout.Common != "" || w.has(ctx, id) {
		return w
	}
	for _, p := range w.Project.Home.Projects() {
		if nested.Holding(w.Project.Checkout, p.Checkout.Root) == "" {
			continue
		}
		if there, _ := w.enter(p); there != nil && there.has(ctx, id) {
			return there
		}
	}
	return w
}

func (w *Workspace) has(ctx context.Context, id string) bool {
	view, err := w.QuickView(ctx)
	if err != nil {
		return false
	}
	defer view.Close()
	_, err = view.Resolve(id)
	return err == nil
}

// ForTurn returns the repository below the project that the caller's latest turn concerns, or else
// the project itself. It refuses while the session works in one that lets nothing be stored.
func (w *Workspace) ForTurn(from boundary.Source) (*Workspace, error) {
	if w.Project.Checkout.Common != "" {
		return w, nil
	}
	for _, root := range capture.Subject(w.Project, w.session) {
		there, err := w.admitted(root, from.Session)
		if err != nil {
			return nil, err
		}
		w.Config.Capture.Redact = vault.Distinct(append(w.Config.Capture.Redact, there.Config.Capture.Redact...))
	}
	latest := ""
	for _, a := range from.Anchors {
		if !a.Mark && a.Source != vault.FromSummary {
			latest = a.ID
		}
	}
	root := concern.Repositories(w.Project.Checkout, from.Anchors)[latest]
	if root == "" {
		return w, nil
	}
	return w.admitted(root, from.Session)
}

// admitted opens a repository for a session's words, under the rules of the project above as well.
func (w *Workspace) admitted(root, session string) (*Workspace, error) {
	p, _ := w.Project.Home.Find(root)
	there, err := Of(p, w.Config)
	if err != nil {
		return nil, err
	}
	return there, there.follow(session)
}

// Respell returns a path that is given from the root of a project above as one from this project's.
func (w *Workspace) Respell(above *Workspace, path string) string {
	if rel, inside := nested.Rebase(above.Project.Checkout, w.Project.Checkout, path); inside && above != w {
		return rel
	}
	return path
}

// RespellAll does the same for every path in a proposal.
func (w *Workspace) RespellAll(above *Workspace, p *vault.Proposal) {
	for i, file := range p.Files {
		p.Files[i] = w.Respell(above, file)
	}
	for _, premise := range (&vault.Conclusion{Proposal: *p}).AllPremises() {
		if premise.Check != nil && premise.Check.File != "" {
			premise.Check.File = w.Respell(above, premise.Check.File)
		}
	}
}
