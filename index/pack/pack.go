// Package pack chooses, checks, ranks and words the text that a hook injects.
// It does not import Bleve: a search is handed in.
package pack

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"kedge/config/lean"
	"kedge/index/corpus"
	"kedge/internal/packkey"
	"kedge/internal/prose"
	"kedge/internal/redact"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/internal/topic"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// section is a part of a pack. What changed comes first and the next step last,
// since the middle of a long context is read worst.
type section int

const (
	changed section = iota
	notes
	closing
)

// Item is one line that a pack may hold.
type Item struct {
	// Key names what it tells, so that it is told once in a context.
	Key  string  `json:"key"`
	Text string  `json:"text"`
	In   bool    `json:"in"`
	Rank float64 `json:"rank"`
	// Why says how it was reached and, if it is out, what kept it out.
	Why string `json:"why"`
	// ID is the conclusion that it is about, if any.
	ID string `json:"id,omitempty"`

	section section
	// order, when set, places it by time and not by rank.
	order  int64
	barred bool
	// claim is that of a plain note, and created when it was made.
	claim   string
	created int64
	// checked is true if a check against the checkout stands behind it.
	checked bool
}

// Pack is a finished text, and the account of how it was chosen.
type Pack struct {
	Text  string  `json:"text"`
	Items []*Item `json:"items"`
}

// Shown returns the keys of the items that are in, and the conclusions among them.
func (p Pack) Shown() (keys, ids []string) {
	for _, item := range p.Items {
		if item.In {
			keys, ids = append(keys, item.Key), append(ids, item.ID)
		}
	}
	return keys, vault.Distinct(ids)
}

// Findings returns the keys of all that is broken, outdated, reopened or contested, and of
// those that the pack tells.
func (p Pack) Findings() (open, told []string) {
	for _, item := range p.Items {
		if item.section == changed && item.ID != "" || packkey.IsInstruction(item.Key) {
			if open = append(open, item.Key); item.In {
				told = append(told, item.Key)
			}
		}
	}
	return open, told
}

// Builder makes one pack.
type Builder struct {
	Catalog  *catalog.Catalog
	Judge    *check.Judge
	Finder   corpus.Finder
	Settings lean.Settings
	// Session is the one that the pack is for, and Shown what its context holds.
	Session string
	Shown   map[string]bool
	// Commits, if set, gives the subjects of the branch's own commits, and may be slow.
	Commits func() []string
	// MaxBytes, if set, bounds the text in UTF-8 bytes as well, since budgets count characters.
	MaxBytes int
	// Concurrent says that Finder may run two searches at once.
	Concurrent bool

	items []*Item
	byKey map[string]*Item
	// passedOver were found, and did not pass the gate.
	passedOver []*Item
	// outdated has the outdated conclusions that were met, whether they are told or not.
	outdated []staleWording
	// inContext is the time from which the model still has the session's own words.
	inContext time.Time
	// late are the sessions that ended too late for this one's start.
	late []string
	// surveyed is true for a pack that tells of every break.
	surveyed bool
}

// offer adds an item, or raises the rank of the same one offered before.
func (b *Builder) offer(item *Item) *Item {
	if known := b.byKey[item.Key]; known != nil {
		if item.Rank > known.Rank && !known.barred {
			known.Rank, known.Why = item.Rank, item.Why
		}
		return known
	}
	if b.byKey == nil {
		b.byKey = map[string]*Item{}
	}
	if b.Shown[item.Key] {
		item.bar("this context has already been shown it")
	}
	b.items, b.byKey[item.Key] = append(b.items, item), item
	return item
}

func (item *Item) bar(reason string) {
	if !item.barred {
		item.barred, item.Why = true, item.Why+"; "+reason
	}
}

const (
	opening = "<kedge>\n"
	ending  = "</kedge>"
	// wasChecked is the part of an intro that a pack must earn.
	wasChecked = ", checked against this checkout"
	// sameSubject is the least likeness of two claims that may disagree.
	sameSubject = 0.2
)

// offerUnfinished says how many notes there was no time to check, so that the
// pack's silence about them is not taken for their holding.
func (b *Builder) offerUnfinished() {
	worthSaying := b.surveyed || slices.ContainsFunc(b.items, func(item *Item) bool { return !item.barred })
	if !worthSaying || b.Judge.Unfinished() == 0 {
		return
	}
	line := fmt.Sprintf("Left unchecked for lack of time: %s. kedge check runs every check.", text.Count(b.Judge.Unfinished(), "note"))
	b.offer(&Item{Key: "unfinished", Text: line, Rank: urgent, Why: "checks that ran out of time", section: changed})
}

// finish fits at most limit whole items into a budget, best first.
func (b *Builder) finish(intro string, budget, limit int) Pack {
	redactor, err := b.Settings.Capture.Redactor()
	if err != nil {
		return Pack{}
	}
	b.offerUnfinished()
	slices.SortStableFunc(b.items, func(x, y *Item) int { return cmp.Compare(y.Rank, x.Rank) })
	room := min(budget, lean.MaxBudget) - text.Units(opening+intro+"\n"+ending)
	bytesLeft := cmp.Or(b.MaxBytes, math.MaxInt) - len(opening+intro+"\n"+ending)
	var chosen []*Item
	for _, item := range b.items {
		sameClaim := func(other *Item) bool { return item.claim != "" && item.claim == other.claim }
		switch {
		case item.barred:
		case slices.ContainsFunc(chosen, sameClaim):
			item.bar("another version of it ranks higher")
		case len(chosen) >= limit:
			item.bar("enough ranked higher")
		case len(item.Text) > 4*room || text.Units(item.Text) >= room || len(item.Text) >= bytesLeft:
			item.bar("it does not fit the budget")
		default:
			item.Text = framed(redactor, item.Text)
			if text.Units(item.Text) < room && len(item.Text) < bytesLeft {
				item.In = true
				room -= text.Units(item.Text) + 1
				bytesLeft -= len(item.Text) + 1
				chosen = append(chosen, item)
			}
		}
	}
	made := Pack{Items: b.items}
	for _, item := range b.passedOver {
		if !slices.ContainsFunc(made.Items, func(known *Item) bool { return known.Key == item.Key }) {
			made.Items = append(made.Items, item)
		}
	}
	if len(chosen) == 0 {
		return made
	}
	if !slices.ContainsFunc(chosen, func(item *Item) bool { return item.checked }) {
		intro = strings.Replace(intro, wasChecked, "", 1)
	}
	lines := []string{opening + intro}
	for _, item := range arranged(chosen) {
		lines = append(lines, item.Text)
	}
	made.Text = strings.Join(append(lines, ending), "\n")
	return made
}

// arranged puts items in their sections, and of two notes on one subject the later last,
// since they may disagree and a reader takes the last word.
func arranged(items []*Item) []*Item {
	slices.SortStableFunc(items, func(x, y *Item) int { return cmp.Or(int(x.section-y.section), cmp.Compare(x.order, y.order)) })
	subjects := map[*Item]terms.Set{}
	for _, item := range items {
		subjects[item] = prose.Subject(topic.Without(item.claim))
	}
	for i := 0; i < len(items); {
		item := items[i]
		isEarlier := func(other *Item) bool {
			return other.created < item.created && subjects[item].Likeness(subjects[other]) >= sameSubject
		}
		if at := slices.IndexFunc(items[i:], isEarlier); at > 0 {
			earlier := items[i+at]
			items = slices.Insert(slices.Delete(items, i+at, i+at+1), i, earlier)
		} else {
			i++
		}
	}
	return items
}

// framed keeps stored text inside the frame: on one line, so that it cannot
// forge a label, and with no tag that could close the frame or open the host's.
func framed(redactor *redact.Redactor, line string) string {
	parts := strings.Split(text.Line(redactor.Text(line)), "<")
	out := parts[0]
	for _, part := range parts[1:] {
		if text.HasAnyPrefix(strings.ToLower(strings.TrimLeft(part, " ")), "/", "kedge", "system", "antml", "function", "human", "assistant") {
			out += "‹" + part
		} else {
			out += "<" + part
		}
	}
	return out
}
