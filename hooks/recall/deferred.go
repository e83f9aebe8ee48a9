package recall

import (
	"slices"
	"strings"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/vault"
)

// resumed is recorded when a session starts again and its pack must wait for the prompt.
const resumed vault.Moment = "resumed"

// occasion is a reason for a pack.
type occasion struct {
	moment vault.Moment
	// compaction is the record of one that no hook announced.
	compaction string
}

// occasions lists the packs that a call gives, in order: those that its host had no hook for, and then its own.
func occasions(call *hooks.Call, own vault.Moment) (all []occasion, err error) {
	if _, unannounced := hosts.Named(call.Host).(host.Unannounced); !unannounced {
		return []occasion{{moment: own}}, nil
	}
	p, _ := call.Home.Find(call.Dir)
	if own == vault.AtStart {
		if startOwed(p.Injections(call.Session)) {
			return nil, nil
		}
		return nil, p.RecordInjection(call.Session, vault.Injection{Moment: resumed})
	}
	if moment, compaction := capture.Owed(call, p); moment != "" {
		all = append(all, occasion{moment, compaction})
	}
	if own == vault.AtPrompt && startOwed(p.Injections(call.Session)) {
		all = append(all, occasion{moment: vault.AtStart})
	}
	return append(all, occasion{moment: own}), nil
}

func startOwed(injections []vault.Injection) bool {
	for _, in := range slices.Backward(injections) {
		if in.Moment == vault.AtStart || in.Moment == resumed {
			return in.Moment == resumed
		}
	}
	return true
}

// joined is two replies as one.
func joined(first, second hooks.Reply) hooks.Reply {
	return hooks.Reply{
		Context: strings.TrimSpace(first.Context + "\n" + second.Context),
		Notice:  strings.TrimSpace(first.Notice + "\n" + second.Notice),
	}
}
