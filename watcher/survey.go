package watcher

import (
	"context"

	"kedge/internal/disk"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// survey runs a checkout's checks to the end, and leaves their outcomes in the
// cache for hooks, which have no time for the slow ones.
func survey(ctx context.Context, p *vault.Project) error {
	if !disk.Exists(p.Checkout.Root) {
		return nil
	}
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return err
	}
	defer cat.Close()
	check.NewJudge(ctx, p, cat.Get).Findings(cat, cat.Live)
	return nil
}
