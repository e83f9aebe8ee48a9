package watcher

import (
	"context"
	"time"

	"kedge/config/lean"
	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/instruction"
	"kedge/internal/policy"
	"kedge/vault"
	"kedge/vault/check"
)

// instructionsTimeout keeps one project from holding up the others. The files
// that were finished are cached, so the next pass goes further.
const instructionsTimeout = time.Minute

// survey runs a checkout's checks to the end, and leaves their outcomes in the
// cache for hooks, which have no time for the slow ones.
func survey(ctx context.Context, p *vault.Project, user lean.Capture) error {
	if !disk.Exists(p.Checkout.Root) {
		return nil
	}
	rules, err := policy.For(p.Home, user, p.Checkout.Root)
	if err != nil {
		return err
	}
	cat, err := citedCatalog(ctx, p, rules.Capture)
	if err != nil {
		return err
	}
	defer cat.Close()
	// A judge takes a deadline as the sign of a hook, and then searches nothing.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	judge := check.NewJudge(ctx, p, cat.Get)
	judge.Exclude(rules.Capture)
	judge.Findings(cat, cat.Live)

	timer := time.AfterFunc(instructionsTimeout, cancel)
	defer timer.Stop()
	_, err = judge.Instructions(hooks.Instructions(ctx, p.Checkout.Root), rules.Capture, instruction.Options{})
	return err
}
