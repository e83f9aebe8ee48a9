package watcher

import (
	"context"

	"kedge/config/lean"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// citedCatalog returns a catalog in which older and edited conclusions have their citations.
func citedCatalog(ctx context.Context, p *vault.Project, settings lean.Capture) (*catalog.Catalog, error) {
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return nil, err
	}
	judge := check.NewJudge(ctx, p, cat.Get)
	judge.Exclude(settings)
	if !judge.CatchUp(cat) {
		return cat, nil
	}
	cat.Close()
	return catalog.Refresh(ctx, p)
}
