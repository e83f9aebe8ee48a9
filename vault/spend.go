package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"kedge/internal/disk"
	"kedge/internal/text"
)

const maxSpendBytes = 64 << 20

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

	unreadable error
}

// Err says why the day's count is unknown, if it is. Nothing may be spent then.
func (s *Spend) Err() error { return s.unreadable }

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

// Spend reads the provider's state, with Tokens counting today's. See its Err before spending.
func (h Home) Spend() *Spend {
	path := h.Path("state", "spend.json")
	s, err := readSpend(path)
	if err != nil {
		s = unreadableSpend(path, err)
	}
	now := time.Now()
	today := now.Format(time.DateOnly)
	// A process in another time zone may be up to two dates ahead. Any more is a clock that jumped.
	latest := now.AddDate(0, 0, 2).Format(time.DateOnly)
	if s.Day < today || s.Day > latest {
		s.Day = today
		s.Tokens = 0
		s.Wanted = 0
		s.unreadable = nil
	}
	return s
}

func readSpend(path string) (*Spend, error) {
	s := &Spend{}
	data, err := disk.Read(path, maxSpendBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, s); err != nil {
		return nil, err
	}
	if _, err := time.Parse(time.DateOnly, s.Day); err != nil || s.Tokens < 0 {
		return nil, errors.New("its day or its count is not valid")
	}
	return s, nil
}

// unreadableSpend is dated by the file's last change, since the file can hold no later day's count.
func unreadableSpend(path string, cause error) *Spend {
	changed := time.Now()
	if info, err := os.Stat(path); err == nil {
		changed = info.ModTime()
	}
	return &Spend{
		Day: changed.Format(time.DateOnly),
		unreadable: fmt.Errorf("the ledger of today's tokens cannot be read (%w), "+
			"so no model is called until tomorrow: mend %s, or delete it to count from zero", cause, path),
	}
}

// SaveSpend writes the provider's state. It leaves an unreadable file as it is.
func (h Home) SaveSpend(s *Spend) error {
	if s.unreadable != nil {
		return s.unreadable
	}
	return disk.WriteJSON(h.Path("state", "spend.json"), s)
}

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
