package capture

import (
	"io"
	"slices"
	"strings"

	"kedge/hooks"
	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/hooks/internal/jsonl"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/vault"
)

// Owed returns the moment that a host has passed without a hook, and whose pack
// is still to be given: a subagent's start, or a compaction, with its record's id.
// For a host that announces both, it reads nothing.
func Owed(call *hooks.Call, p *vault.Project) (moment vault.Moment, compaction string) {
	h := hosts.Named(call.Host)
	unannounced, ok := h.(host.Unannounced)
	if !ok {
		return "", ""
	}
	moment = vault.AtSubagent
	if call.Agent == "" {
		moment = vault.AtCompaction
		compaction = latestCompaction(p, h, unannounced.CompactionMarker(), Target{call.Transcript, call.Session})
		if compaction == "" {
			return "", ""
		}
	}
	given := func(in vault.Injection) bool {
		return in.Moment == moment && in.Agent == call.Agent && in.Compaction == compaction
	}
	if slices.ContainsFunc(p.Injections(call.Session), given) {
		return "", ""
	}
	return moment, compaction
}

// latestCompaction asks the cursor, and then searches only what has not been read, and of that one step.
func latestCompaction(p *vault.Project, h host.Host, marker string, t Target) string {
	t.Transcript = git.Resolve(t.Transcript)
	var read struct {
		Offset     int64  `json:"offset"`
		Compaction string `json:"compaction"`
	}
	disk.ReadJSON(cursorPath(p, t), &read)
	f, size, err := jsonl.Open(t.Transcript)
	if err != nil {
		return read.Compaction
	}
	defer f.Close()
	latest := read.Compaction
	lines := jsonl.NewReader(io.NewSectionReader(f, max(0, read.Offset, size-stepSize), stepSize))
	for {
		line, _, err := lines.Next()
		if err != nil {
			return latest
		}
		if !strings.Contains(line, marker) {
			continue
		}
		records, _ := h.Parse(line, host.State{})
		for _, record := range records {
			if record.Boundary {
				latest = record.ID
			}
		}
	}
}

// awaitsRestore is true from a compaction that no hook announced until its pack is given.
func awaitsRestore(call *hooks.Call) bool {
	if _, unannounced := hosts.Named(call.Host).(host.Unannounced); !unannounced {
		return false
	}
	p, _ := call.Home.Find(call.Dir)
	moment, _ := Owed(call, p)
	return moment == vault.AtCompaction
}
