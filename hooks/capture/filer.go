package capture

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/ident"
	"kedge/internal/policy"
	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// A long turn is cut into several anchors of about this size.
	anchorSize = 24 << 10
	// maxWords bounds one entry, in characters; only a pasted log is longer.
	maxWords = 200_000
	// A plan this long that comes twice in a session is one text stored twice.
	repeatedLength = 120
)

// filer adds records to anchors, in memory.
type filer struct {
	host    host.Host
	project *vault.Project
	// base is the session's policy, and policy that of the folder entered last.
	base, policy policy.Policy
	entered      string
	redactor     *redact.Redactor
	cursor       *cursor
	seen         *seen
	stats        Stats

	// nested has the policies of the repositories below the project. The record works
	// in those that are touched, and is barred if one that it concerns keeps it out.
	nested  map[string]policy.Policy
	touched []string
	barred  bool

	// parentMutes are those of the session, in a subagent's transcript.
	parentMutes []span

	forgotten        func(id string) bool
	releaseForgotten func()
	sessionForgotten bool

	// record is the one being filed.
	record  host.Record
	open    *vault.Anchor
	size    int
	changed map[string]*vault.Anchor
	// inherited is the hash of the session that skipped records were filed in.
	inherited uint32

	branch, commit string
}

func newFiler(p *vault.Project, rules policy.Policy, c *cursor) (*filer, error) {
	f := &filer{
		host: hosts.OfTranscript(c.Transcript), project: p, base: rules, cursor: c,
		seen: newSeen(p), changed: map[string]*vault.Anchor{}, nested: map[string]policy.Policy{},
	}
	if err := f.adoptNested(); err != nil {
		return nil, err
	}
	f.forgotten, f.releaseForgotten = p.OpenForgotten()
	f.sessionForgotten = f.forgotten(c.Session)
	f.branch, f.commit = p.Checkout.Head()
	f.open = f.unclosed(c.Open)
	if f.open != nil {
		for _, e := range f.open.Entries {
			f.size += sizeOf(e)
		}
	}
	return f, nil
}

// close ends the taking of records.
func (f *filer) close() {
	f.seen.close()
	f.releaseForgotten()
}

// anchor returns the one copy of an anchor that this step works on, or nil.
func (f *filer) anchor(id string) *vault.Anchor {
	if f.open != nil && f.open.ID == id {
		return f.open
	} else if f.changed[id] != nil {
		return f.changed[id]
	}
	a, _ := f.project.Anchor(f.cursor.Session, id)
	return a
}

// unclosed is anchor for one that may still grow, which is until it is distilled.
func (f *filer) unclosed(id string) *vault.Anchor {
	if id == "" || f.changed[id] == nil && !f.project.IsPending(f.cursor.Session, id) {
		return nil
	}
	return f.anchor(id)
}

func sizeOf(e vault.Entry) int { return len(e.Text) + len(e.Detail) + 60 }

func (f *filer) take(record host.Record) {
	f.record = record
	if record.RewoundTo != "" {
		f.rewindTo(record.RewoundTo)
	}
	if record.Boundary {
		f.cursor.Compaction = record.ID
		// Prompts before a compaction can no longer be rewound to by having no parent.
		f.open = nil
		f.cursor.Turns = slices.DeleteFunc(f.cursor.Turns, func(t turn) bool { return t.Parent == host.NoParent })
	}
	withheld := f.barred || f.policy.Withholds(record.Time) || inAny(f.parentMutes, record.Time)
	// The time shows that it is not an old record in a file that is being read again.
	if record.StartsTurn && record.Time.After(f.cursor.Latest) {
		f.cursor.mute(withheld || f.sessionForgotten, record.Time)
	}
	if detour := &f.cursor.Detour; len(record.Parts) == 0 {
		if record.ID != "" && !record.Sidechain {
			if record.Parent != detour[1] {
				detour[0] = record.Parent
			}
			detour[1] = record.ID
		}
		return
	}
	// A queue record is judged when its prompt is filed; until then it only moves the queue.
	if first := record.Parts[0]; record.Conversation || first.Kind == host.Interjected || first.Kind == host.Report {
		isNew, by := f.seen.first(f.cursor.Session, record.ID, first.CallID, first.Text)
		if !isNew && by != sessionHash(f.cursor.Session) {
			f.inherit(by, withheld)
		}
		if !isNew || f.forgotten(record.ID) {
			return
		}
	}
	for _, part := range record.Parts {
		withheld = f.deliversWithheld(part) || withheld
		f.cursor.mute(withheld || f.mutes(part), cmp.Or(record.Time, f.cursor.Latest))
		if f.cursor.Muted {
			f.open = nil
			f.cursor.Queued = nil
			f.cursor.Gap = f.cursor.Gap || withheld
			f.passOver(part)
		} else {
			f.takePart(part)
		}
	}
	f.cursor.Latest = record.Time
}

// mutes reports whether a part is passed over. Once one is, so is the rest of its turn.
func (f *filer) mutes(part host.Part) bool {
	if f.sessionForgotten || part.Warmup {
		return true
	}
	return f.cursor.Muted && part.Kind != host.Prompt
}

func (f *filer) takePart(part host.Part) {
	switch part.Kind {
	case host.Prompt:
		f.prompt(part)
	case host.Text:
		if f.record.Sidechain {
			f.sayOnce(vault.RoleReport, part.Text)
		} else {
			f.say(vault.RoleAssistant, part.Text)
		}
	case host.Thinking:
		if part.Text == "" {
			f.stats.EmptyThinking++
		} else {
			f.stats.Thinking++
			f.say(vault.RoleThinking, part.Text)
		}
	case host.Report:
		f.report(part)
	case host.Summary:
		f.summary(part.Text)
	case host.Call:
		f.call(part)
	case host.Result:
		f.result(part)
	default:
		f.moveQueue(part)
	}
}

// summary gets an anchor of its own. It is left out if it may retell words that were passed over.
func (f *filer) summary(words string) {
	f.open = nil
	if f.hasGap() {
		return
	}
	f.say(vault.RoleSummary, words)
	if f.open != nil {
		f.open.Source = vault.FromSummary
		f.open = nil
	}
}

func (f *filer) prompt(part host.Part) {
	words := part.Text
	if f.record.Sidechain {
		f.sayOnce(vault.RoleBrief, words)
		return
	}
	c := f.cursor
	// A prompt with the parent of an earlier one takes its place: the user rewound.
	replaced := func(t turn) bool {
		return t.Parent == f.record.Parent || t.Parent != host.NoParent && c.Detour == [2]string{t.Parent, f.record.Parent}
	}
	if at := slices.IndexFunc(c.Turns, replaced); at >= 0 && f.record.Parent != "" {
		f.abandon(c.Turns[at:])
		c.Turns = c.Turns[:at]
	}
	f.open = nil
	c.Turns = latest(append(c.Turns, turn{Parent: f.record.Parent, Prompt: f.record.ID, After: c.Latest}))
	redacted := f.redact(words)
	c.Queued = slices.DeleteFunc(c.Queued, func(q queued) bool { return q.Text == redacted })
	if part.StartsPlan {
		f.sayPlan(part.Plan, f.say)
	} else if !f.echoed(redacted) {
		f.say(vault.RoleUser, words)
	}
}

// abandon marks the anchors of rewound turns, and the marks made during them.
func (f *filer) abandon(turns []turn) {
	since := f.record.Time
	for _, rewound := range turns {
		for _, id := range rewound.Anchors {
			if a := f.anchor(id); a != nil {
				a.Abandoned = true
				f.changed[id] = a
				if a.Time.Before(since) {
					since = a.Time.Time
				}
			}
		}
	}
	filed, _ := f.project.Anchors(f.cursor.Session)
	for _, a := range filed {
		if a.Mark && a.Time.After(since) && a.Time.Before(f.record.Time) {
			a.Abandoned = true
			f.changed[a.ID] = a
		}
	}
}

// redact leaves out what is far past the length of an entry, so that a huge message does not hold the lock.
func (f *filer) redact(words string) string { return f.redactor.Head(words, utf8.UTFMax*maxWords+1) }

func (f *filer) say(role vault.Role, words string) {
	if words == "" {
		return
	}
	words = strings.TrimSpace(f.redact(words))
	if words != "" {
		f.add(vault.Entry{Role: role, Text: text.Clip(words, maxWords)})
	}
}

// sayOnce is for words that stand in two places, such as a parent's transcript and its subagent's.
func (f *filer) sayOnce(role vault.Role, words string) {
	words = strings.TrimSpace(words)
	if len(words) >= repeatedLength || words != "" && role != vault.RolePlan {
		isNew, _ := f.seen.first(f.cursor.Session, f.cursor.Session, words)
		if !isNew {
			return
		}
	}
	f.say(role, words)
}

// add takes an entry whose text has been redacted.
func (f *filer) add(e vault.Entry) {
	e.Record = cmp.Or(e.Record, f.record.ID)
	if f.open == nil || f.size > anchorSize {
		f.begin(e)
	}
	f.open.Entries = append(f.open.Entries, e)
	if len(f.touched) > 0 {
		f.open.Repositories = vault.Distinct(append(f.open.Repositories, f.touched...))
	}
	f.size += sizeOf(e)
	f.changed[f.open.ID] = f.open
}

func (f *filer) begin(first vault.Entry) {
	c, record := f.cursor, f.record
	// Timestamps can be missing or go backwards; an anchor's time gives its order.
	if when := cmp.Or(record.Time, time.Now()).UTC().Truncate(time.Millisecond); when.After(c.Clock) {
		c.Clock = when
	} else {
		c.Clock = c.Clock.Add(time.Millisecond)
	}
	a := &vault.Anchor{
		Header:  vault.Header{ID: ident.Of(f.record.ID, first.Record, string(first.Role), first.Text, first.Outcome)},
		Session: c.Session, Time: vault.Time{Time: c.Clock}, Filed: vault.Now(), Source: vault.FromLive,
		Worktree: f.project.Checkout.Root, Branch: f.redactor.Text(text.Clip(text.Line(cmp.Or(record.Branch, f.branch)), 200)),
	}
	a.Host = f.host.Profile().Name
	if record.Sidechain {
		a.Agent = record.Agent
	}
	if a.Branch == "HEAD" {
		a.Branch = ""
	}
	// HEAD is known only as it is now, which says nothing of an old session.
	if a.Branch == f.branch && time.Since(c.Clock) < text.Day {
		a.Commit = f.commit
	}
	f.resolveFork()
	if c.ForkOf != "" {
		a.ForkOf = c.ForkOf
		a.ForkedAt = vault.Time{Time: c.ForkedAt}
	}
	if len(c.Turns) > 0 {
		last := &c.Turns[len(c.Turns)-1]
		last.Anchors = latest(append(last.Anchors, a.ID))
	}
	f.open = a
	f.size = 0
	f.stats.Anchors++
}

func (f *filer) resolveFork() {
	if f.inherited == 0 {
		return
	}
	for _, session := range f.project.Sessions() {
		if sessionHash(session) == f.inherited {
			f.cursor.ForkOf = session
		}
	}
	f.inherited = 0
}

func (f *filer) journal() (*journal, error) {
	f.resolveFork()
	c := f.cursor
	c.Open = ""
	if f.open != nil {
		c.Open = f.open.ID
	}
	c.Stats.Add(f.stats)
	j := &journal{Anchors: map[string]string{}, Seen: f.seen.added, Cursor: c}
	for id, a := range f.changed {
		content, err := a.Markdown()
		if err != nil {
			return nil, err
		}
		j.Anchors[id] = string(content)
	}
	return j, nil
}
