package vault

import (
	"encoding/json"
	"slices"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
)

// Announcement says which sessions have been told of a finding, and where.
type Announcement struct {
	Sessions []string `json:"sessions"`
	// Where is a hash of the checkout and branch in which it was seen.
	Where string    `json:"where"`
	Seen  time.Time `json:"seen"`
}

// Announcements are kept by a finding's key, so that a break does not nag.
type Announcements map[string]Announcement

// Announcements reads what sessions have been told.
func (p *Project) Announcements() Announcements {
	told := Announcements{}
	disk.ReadJSON(p.Path("state", "announced.json"), &told)
	return told
}

// Besides returns a count of the sessions, other than one, that were told of a finding.
func (a Announcements) Besides(session string) func(key string) int {
	return func(key string) int {
		if sessions := a[key].Sessions; slices.Contains(sessions, session) {
			return len(sessions) - 1
		}
		return len(a[key].Sessions)
	}
}

// Announce records the findings that a session's pack led with, among those
// that are open. One that has healed where it was seen is news if it returns.
func (p *Project) Announce(session string, open, led []string) error {
	told := p.Announcements()
	where := p.where()
	changed := false
	for key, a := range told {
		if !slices.Contains(open, key) && (a.Where == where || time.Since(a.Seen) > Lifetime) {
			delete(told, key)
			changed = true
		}
	}
	return p.announce(told, changed, session, led)
}

// Told is Announce for findings that are known to have been open.
func (p *Project) Told(session string, led []string) error {
	return p.announce(p.Announcements(), false, session, led)
}

func (p *Project) where() string {
	branch, _ := p.Checkout.Head()
	return ident.Of(p.Checkout.Root, branch)
}

func (p *Project) announce(told Announcements, changed bool, session string, led []string) error {
	for _, key := range led {
		if !slices.Contains(told[key].Sessions, session) {
			told[key] = Announcement{append(told[key].Sessions, session), p.where(), time.Now().UTC()}
			changed = true
		}
	}
	if !changed {
		return nil
	}
	data, err := json.Marshal(told)
	if err != nil {
		return err
	}
	return disk.WriteCache(p.Path("state", "announced.json"), data)
}
