// Package health answers "is it working?", and finds what is wrong when it is not.
package health

import (
	"context"
	"slices"
	"time"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/distiller"
	"kedge/hooks/capture"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/queue"
	"kedge/watcher"
)

// Thinking is judged by this many of the latest transcripts.
const recentTranscripts = 5

// Status is the state of the pipeline for one project.
type Status struct {
	Project   string `json:"project"`
	Vault     string `json:"vault"`
	Installed bool   `json:"installed"`
	// Hosts names the coding agents in which kedge is installed.
	Hosts  []string `json:"hosts"`
	Paused bool     `json:"paused"`
	// Pause says why nothing is captured here, and how that ends.
	Pause   string `json:"pause,omitempty"`
	Watcher bool   `json:"watcher"`
	// LastCapture is null until something has been captured.
	LastCapture *time.Time `json:"last_capture"`
	// Pending counts the anchors that wait for the distiller, and Queued the signals that wait for the watcher.
	Pending int `json:"pending"`
	Queued  int `json:"queued"`
	// Thinking is "arriving", "empty" or "unknown".
	Thinking     string `json:"thinking"`
	SkippedLines int    `json:"skipped_lines"`
	FirstSkip    string `json:"first_skip,omitempty"`

	Sessions    int `json:"sessions"`
	Conclusions int `json:"conclusions"`
	Unreviewed  int `json:"unreviewed"`
	// Outdated takes a judge, so StatusOf leaves it to the caller.
	Outdated int `json:"outdated"`
	// OutdatedLines counts the lines of instruction files, as of their last check. It is left to the caller too.
	OutdatedLines int `json:"outdated_lines"`

	Provider    string `json:"provider"`
	TokensToday int    `json:"tokens_today"`
	DailyTokens int    `json:"daily_tokens"`
	// Refused counts a model's proposals that the write boundary turned away.
	Refused int `json:"refused"`
	// Refusals give the reasons for the latest, and for the parts that were left out.
	Refusals []vault.Refusal `json:"refusals"`
	Outage   *vault.Setback  `json:"outage"`

	LastError *vault.Trouble `json:"last_error"`
	// Faults say why nothing is being captured, distilled or checked.
	Faults []string `json:"faults"`
	// Problems name the files that are being skipped.
	Problems []string `json:"problems"`
}

const latestRefusals = 5

func (s *Status) addHosts(root string) {
	s.Hosts = []string{}
	s.Faults = []string{}
	for _, host := range orDefault(Hosts(root), root) {
		if host.installed() {
			s.Installed = true
			s.Hosts = append(s.Hosts, host.Name)
		}
		s.Faults = append(s.Faults, host.Faults...)
		for _, fault := range host.Mendable {
			s.Faults = append(s.Faults, host.Title+": "+fault)
		}
		if host.Untrusted {
			s.Faults = append(s.Faults, host.untrusted())
		}
	}
}

// StatusOf reads the state of a project's pipeline, and changes nothing.
func StatusOf(w *workspace.Workspace, summary catalog.Summary) Status {
	p, spend := w.Project, distiller.SpendUnder(w.Project.Home, w.Config.Distiller)
	s := Status{
		Project: p.ID, Vault: string(p.Home),
		Watcher: watcher.Running(p.Home),
		Pending: p.CountPending(), Queued: len(queue.List(p.Home)), Thinking: "unknown",
		Sessions: len(p.Sessions()), Conclusions: summary.Live, Unreviewed: summary.Unreviewed,
		Provider: w.Config.Distiller.Provider, TokensToday: spend.Tokens, DailyTokens: w.Config.Distiller.DailyTokens, Outage: spend.Outage,
		LastError: p.Home.LastTrouble(), Problems: slices.Concat([]string{}, summary.Problems, w.Ignored),
	}
	if refusal := w.Policy.Refusal(); refusal != nil {
		s.Paused = true
		s.Pause = refusal.Error()
	}
	s.addHosts(p.Checkout.Root)
	if fault := gitFault(context.Background(), p.Checkout); fault != "" {
		s.Faults = append(s.Faults, fault)
	}
	if fault := ledgerFault(p.Home, w.Config.Distiller); fault != "" {
		s.Faults = append(s.Faults, fault)
	}
	if spend.Capped(s.DailyTokens) && s.Provider != config.Offline {
		s.Faults = append(s.Faults, "the next call would pass the daily cap: wait for tomorrow, or raise distiller.daily_tokens")
	}
	if s.Problems == nil {
		s.Problems = []string{}
	}
	if !w.Known() {
		s.Project = ""
	}
	known := capture.Known(p)
	slices.SortFunc(known, func(a, b capture.Progress) int { return b.Read.Compare(a.Read) })
	var all capture.Stats
	for i, transcript := range known {
		all.Add(transcript.Stats)
		if i == 0 {
			s.LastCapture = &known[0].Read
		}
		if i < recentTranscripts && all.Thinking > 0 {
			s.Thinking = "arriving"
		} else if i < recentTranscripts && all.EmptyThinking > 0 {
			s.Thinking = "empty"
		}
	}
	s.SkippedLines, s.FirstSkip = all.Skipped, all.FirstSkip
	for _, usage := range p.Usage() {
		s.Refused += usage.Refused
	}
	refusals := p.Refusals()
	s.Refusals = append([]vault.Refusal{}, refusals[max(0, len(refusals)-latestRefusals):]...)
	return s
}
