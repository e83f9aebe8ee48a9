package watcher

import (
	"context"

	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// citedCatalog returns a catalog in which older and edited conclusions have their citations.
func citedCatalog(ctx context.Context, p *vault.Project) (*catalog.Catalog, error) {
	cat, err := catalog.Refresh(ctx, p)
	if err != nil || !check.NewJudge(ctx, p, cat.Get).CatchUp(cat) {
		return cat, err
	}
	cat.Close()
	return catalog.Refresh(ctx, p)
}
