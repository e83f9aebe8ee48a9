package ui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
)

const titleLength = 140

// outline is a session without its words.
type outline struct {
	ID, Host, Branch             string
	Start, End                   time.Time
	Compactions, Marks, Injected int
	// Anchors are in the order in which they happened.
	Anchors []placed

	// opening is the start of what the user said first. It is masked, and then cut to a title.
	opening string
	stamp   string
}

func (o *outline) empty() bool { return len(o.Anchors)+o.Injected == 0 }

type placed struct {
	id   string
	time time.Time
	// kind is "mark", "compaction" or empty. A mark has its words.
	kind, words string
}

// outlines saves reading every anchor again to list the sessions.
type outlines struct {
	mu    sync.Mutex
	known map[string]*outline
}

// all returns the sessions, the latest first.
func (o *outlines) all(p *vault.Project) (all []*outline) {
	sessions := p.Sessions()
	// A session is shown a pack before it has said anything.
	for _, name := range disk.Names(filepath.Dir(p.InjectionsPath("any"))) {
		sessions = append(sessions, strings.TrimSuffix(name, filepath.Ext(name)))
	}
	for _, session := range vault.Distinct(sessions) {
		if found := o.of(p, session); !found.empty() {
			all = append(all, found)
		}
	}
	slices.SortStableFunc(all, func(a, b *outline) int { return b.End.Compare(a.End) })
	return all
}

func (o *outlines) of(p *vault.Project, session string) *outline {
	// An anchor is replaced by a rename, which shows in its folder's time.
	stamp := disk.Stamp(p.Path("anchors", session)) + disk.Stamp(p.InjectionsPath(session))
	key := p.ID + "/" + session
	o.mu.Lock()
	defer o.mu.Unlock()
	if known := o.known[key]; known != nil && known.stamp == stamp {
		return known
	}
	if o.known == nil {
		o.known = map[string]*outline{}
	}
	o.known[key] = readOutline(p, session, stamp)
	return o.known[key]
}

// sessionOf returns the session that has an anchor, or "".
func sessionOf(p *vault.Project, anchor, likely string) string {
	has := func(session string) bool { return disk.Exists(p.AnchorPath(session, anchor)) }
	if has(likely) {
		return likely
	}
	all := p.Sessions()
	if at := slices.IndexFunc(all, has); at >= 0 {
		return all[at]
	}
	return ""
}

func readOutline(p *vault.Project, session, stamp string) *outline {
	o := &outline{ID: session, stamp: stamp}
	anchors, _ := p.Anchors(session)
	for _, a := range anchors {
		place := placed{id: a.ID, time: a.Time.Time}
		o.Host = cmp.Or(o.Host, hostTitle(a.Host))
		o.Start = anchors[0].Time.Time
		o.End = a.Time.Time
		o.Branch = cmp.Or(a.Branch, o.Branch)
		if a.Mark {
			o.Marks++
			place.kind = "mark"
		} else if a.Source == vault.FromSummary {
			o.Compactions++
			place.kind = "compaction"
		}
		for _, e := range a.Entries {
			if o.opening == "" && (e.Role == vault.RoleUser || e.Role == vault.RoleMark) {
				o.opening = strings.Clone(text.Clip(e.Text, 4*titleLength))
			}
			if e.Role == vault.RoleMark {
				place.words = e.Text
			}
		}
		o.Anchors = append(o.Anchors, place)
	}
	for _, in := range p.Injections(session) {
		if in.Text != "" {
			o.Injected++
		}
		if len(anchors) == 0 {
			o.Start = cmp.Or(o.Start, in.Time)
			o.End = in.Time
		}
	}
	o.opening = cmp.Or(o.opening, "Session "+session)
	return o
}

func hostTitle(name string) string {
	for _, host := range hooks.Hosts() {
		if host.Name == name {
			return host.Title
		}
	}
	return name
}
