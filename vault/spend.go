package vault

import (
	"os"
	"time"

	"kedge/internal/disk"
	"kedge/internal/text"
)

// Spend is the state of the model provider, for the whole vault. Only the holder
// of the watcher's lock writes it.
type Spend struct {
	// Tokens were spent on Day.
	Day    string `json:"day"`
	Tokens int    `json:"tokens"`
	// Wanted is the cost of the call that the cap last held back.
	Wanted int `json:"wanted,omitempty"`

	// Provider identifies the settings that Outage, Stuck and Quirks apply to.
	Provider string `json:"provider"`
	// Outage is set while the provider fails for every request.
	Outage *Setback `json:"outage,omitempty"`
	// Stuck has the sessions with a batch that fails on its own.
	Stuck map[string]*Setback `json:"stuck,omitempty"`
	// Quirks are the features that the provider turned out to lack.
	Quirks []string `json:"quirks,omitempty"`
}

// Capped reports whether the call that was last held back would still pass a limit.
func (s *Spend) Capped(limit int) bool { return s.Wanted > 0 && s.Tokens+s.Wanted > limit }

// Setback is the backoff after a run of failures: when they began, and when to try again.
type Setback struct {
	Since    time.Time `json:"since"`
	Retry    time.Time `json:"retry"`
	Failures int       `json:"failures"`
	Cause    string    `json:"cause"`
}

// Waiting reports whether it is too early to try again. A wait of over a day
// can only come from a clock that jumped.
func (s *Setback) Waiting() bool {
	return s != nil && time.Until(s.Retry) > 0 && time.Until(s.Retry) <= text.Day
}

// Spend reads the provider's state, with Tokens counting today's.
func (h Home) Spend() *Spend {
	s := &Spend{}
	disk.ReadJSON(h.Path("state", "spend.json"), s)
	if today := time.Now().Format(time.DateOnly); s.Day != today {
		s.Day = today
		s.Tokens = 0
		s.Wanted = 0
	}
	return s
}

// SaveSpend writes the provider's state.
func (h Home) SaveSpend(s *Spend) error { return disk.WriteJSON(h.Path("state", "spend.json"), s) }

// UntoldOutage returns an outage the first time that it is asked for, and then nil.
func (h Home) UntoldOutage() *Setback {
	outage := h.Spend().Outage
	if outage == nil {
		return nil
	}
	since := outage.Since.UTC().Format(time.RFC3339Nano)
	path := h.Path("state", "outage-told")
	told, _ := os.ReadFile(path)
	if string(told) == since {
		return nil
	}
	if err := disk.WriteCache(path, []byte(since)); err != nil {
		// Without the record, every session would be told again.
		return nil
	}
	return outage
}
