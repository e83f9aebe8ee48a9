package recall

import (
	"context"
	"errors"
	"fmt"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/vault"
)

// injectNested adds to a tool call's reply the packs of the repositories below the project that it works in.
// The first call in one also brings the pack that a session would get that started there.
func injectNested(ctx context.Context, call *hooks.Call, reply hooks.Reply) (hooks.Reply, error) {
	above, _ := call.Home.Find(call.Dir)
	var problems []error
	for _, moved := range capture.Nested(call, above) {
		// A host cuts a reply that is too long, so other repositories wait for their next call.
		if len(reply.Context) > roomToShare {
			break
		}
		folder, _ := above.Checkout.Relative(moved.Dir)
		heading := fmt.Sprintf("kedge, on the repository in %q (paths are from its root):", folder)
		headed := joined(reply, hooks.Reply{Context: heading})
		more, err := packsOf(ctx, moved, above, headed)
		if more.Context != "" {
			reply = joined(headed, more)
		}
		call.Draft(reply)
		problems = append(problems, err)
	}
	return reply, errors.Join(problems...)
}

// roomToShare is the size in bytes of a reply that leaves room for another repository's packs.
const roomToShare = 2000

func packsOf(ctx context.Context, call *hooks.Call, above *vault.Project, earlier hooks.Reply) (hooks.Reply, error) {
	p, err := call.Home.Open(ctx, call.Dir)
	if err != nil {
		return hooks.Reply{}, err
	}
	if capture.Introduced(call, above, p) {
		return inject(ctx, call, occasion{moment: vault.AtTool}, earlier)
	}
	if len(p.InContext(call.Session, call.Agent)) > 0 {
		// A compaction has taken that out of the context, and only the project above was told.
		err = p.RecordInjection(call.Session, vault.Injection{Moment: vault.AtCompaction, Agent: call.Agent})
	}
	opening, openingErr := inject(ctx, call, occasion{moment: vault.AtStart}, earlier)
	aside, asideErr := inject(ctx, call, occasion{moment: vault.AtTool}, joined(earlier, opening))
	return joined(opening, aside), errors.Join(err, openingErr, asideErr)
}
