package vault

import (
	"path/filepath"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
)

const (
	usageFile = "usage.jsonl"
	maxUsage  = 2 << 20
)

// Moment is a point in a session at which kedge may inject.
type Moment string

// The moments.
const (
	AtStart      Moment = "start"
	AtCompaction Moment = "compaction"
	AtPrompt     Moment = "prompt"
	AtSubagent   Moment = "subagent"
	AtTool       Moment = "tool"
)

// Usage is one model call or one injection, as figures without text.
type Usage struct {
	Time   time.Time `json:"time"`
	Tokens int       `json:"tokens,omitempty"`
	// Refused counts the proposals of a model that the boundary turned away.
	Refused  int      `json:"refused,omitempty"`
	Moment   Moment   `json:"moment,omitempty"`
	Recalled []string `json:"recalled,omitempty"`
}

// RecordUsage adds to the project's rotated usage file.
func (p *Project) RecordUsage(u Usage) error {
	u.Time = time.Now().UTC()
	return appendRotating(p.Path(usageFile), u, maxUsage)
}

// Usage returns the figures that have not rotated out, oldest first.
func (p *Project) Usage() []Usage { return readRotated[Usage](p.Path(usageFile)) }

// Injection is what one hook put in front of the model.
type Injection struct {
	Time   time.Time `json:"time"`
	Moment Moment    `json:"moment"`
	// Agent is the subagent that got it; a subagent has a context of its own.
	Agent string `json:"agent,omitempty"`
	// Compaction is the record of the one that it restores from, if no hook announced that.
	Compaction string `json:"compaction,omitempty"`
	// Keys name the items, so that none is shown twice.
	Keys []string `json:"keys,omitempty"`
	Text string   `json:"text,omitempty"`
	// Findings are the keys of the breaks that a start told of. They count as told at the next prompt.
	Findings []string `json:"findings,omitempty"`
	// Awaited are the sessions that had ended and were still being distilled.
	Awaited []string `json:"awaited,omitempty"`
}

// InjectionsDir holds a file for each session.
func (p *Project) InjectionsDir() string { return p.Path("state", "shown") }

// InjectionsPath is the file that says what a session was shown.
func (p *Project) InjectionsPath(session string) string {
	return filepath.Join(p.InjectionsDir(), ident.Safe(session)+".jsonl")
}

// RecordInjection remembers what a session was shown.
func (p *Project) RecordInjection(session string, in Injection) error {
	in.Time = time.Now().UTC()
	return disk.AppendJSON(p.InjectionsPath(session), in)
}

// Injections returns all that a session was shown, oldest first.
func (p *Project) Injections(session string) []Injection {
	return disk.ReadLines[Injection](p.InjectionsPath(session))
}

// InContext returns the keys of what an agent of a session has been shown since
// its last compaction.
func (p *Project) InContext(session, agent string) map[string]bool {
	shown := map[string]bool{}
	for _, in := range p.Injections(session) {
		if in.Agent != agent {
			continue
		}
		if in.Moment == AtCompaction {
			clear(shown)
		}
		for _, key := range in.Keys {
			shown[key] = true
		}
	}
	return shown
}
