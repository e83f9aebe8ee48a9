package ui

import (
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"time"

	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	sessionsPerPage = 40
	anchorsPerPage  = 25
	// Longer words than this start folded.
	foldLength = 1500
)

type sessionRow struct {
	*outline
	Title       string
	Conclusions int
}

func sessions(v *visit) (page, error) {
	concluded := map[string]int{}
	for _, c := range v.all {
		concluded[c.Session]++
	}
	shown := maskerOf(&v.workspace)
	var rows []sessionRow
	for _, o := range v.outlines.all(v.workspace.Project) {
		rows = append(rows, sessionRow{o, shown.title(o), concluded[o.ID]})
	}
	return page{Template: "sessions", Title: "Sessions", Data: paginate(rows, sessionsPerPage, v.form)}, nil
}

type sessionData struct {
	*outline
	Title     string
	Landmarks []landmark
	Page      paged[placed]
	Moments   []moment
	Handover  []fact
}

type fact struct{ Label, Text string }

// moment is one stop on a timeline: an anchor or an injection.
type moment struct {
	time      time.Time
	Injection *vault.Injection
	Anchor    *vault.Anchor
	Blocks    []block
	// Missed is true if a link leads to words that the anchor does not have.
	Missed bool
	// Concluded are the conclusions that quote the anchor.
	Concluded []*vault.Conclusion
}

// block is one entry of words, or a run of tool calls.
type block struct {
	Spoken       bool
	Lines        []line
	Failed       int
	Long, Quoted bool
	// Words are those of a spoken block.
	Words wording
}

// line is an entry, with its text and detail marked where they are quoted.
type line struct {
	vault.Entry
	MarkedText, MarkedDetail template.HTML
}

// landmark is an entry of a session's outline: a compaction, a mark or a conclusion.
type landmark struct {
	Kind, Label, Href string
	Time              time.Time
}

func session(v *visit) (page, error) {
	p := v.workspace.Project
	id := v.form.Get("id")
	if !ident.Valid(id) || v.outlines.of(p, id).empty() {
		return page{}, missing("This session has no anchors. They expire 90 days after they are filed.")
	}
	o := v.outlines.of(p, id)
	to := v.takeLanding()
	if at := slices.IndexFunc(o.Anchors, func(a placed) bool { return a.id == to.anchor }); at >= 0 {
		v.form.Set("page", strconv.Itoa(at/anchorsPerPage+1))
	}
	data := sessionData{outline: o, Page: paginate(o.Anchors, anchorsPerPage, v.form)}
	data.Title = maskerOf(&v.workspace).title(o)
	data.Landmarks = v.landmarks(o)
	data.Moments = v.anchorMoments(id, data.Page.Items, to)
	for _, in := range p.Injections(id) {
		if in.Text == "" && in.Moment != vault.AtCompaction {
			continue
		}
		// An injection is on the page of the anchor before it.
		afterStart := data.Page.Previous == "" || !in.Time.Before(data.Page.Items[0].time)
		beforeEnd := data.Page.Next == "" || in.Time.Before(o.Anchors[data.Page.Last].time)
		if afterStart && beforeEnd {
			data.Moments = append(data.Moments, moment{time: in.Time, Injection: &in})
		}
	}
	slices.SortStableFunc(data.Moments, func(a, b moment) int { return a.time.Compare(b.time) })
	if h := p.HandoverOf(id); h != nil {
		for _, part := range h.Parts() {
			for _, step := range part.Text.Steps() {
				data.Handover = append(data.Handover, fact{part.Label, step})
			}
		}
	}
	return page{Template: "session", Title: text.Clip(data.Title, 60), Data: data}, nil
}

func (v *visit) landmarks(o *outline) (all []landmark) {
	m := maskerOf(&v.workspace)
	link := func(anchor string) string { return "session?id=" + o.ID + "&at=" + anchor }
	times := map[string]time.Time{}
	for _, a := range o.Anchors {
		times[a.id] = a.time
		if a.kind != "" {
			all = append(all, landmark{a.kind, m.text(a.words), link(a.id) + "#" + a.id, a.time})
		}
	}
	for _, c := range slices.Backward(v.all) {
		for number, e := range c.Evidence {
			if at, here := times[e.Anchor]; here {
				href := fmt.Sprintf("%s&evidence=%s.%d#hit", link(e.Anchor), c.ID, number)
				all = append(all, landmark{c.Kind, m.text(c.Claim), href, at})
				break
			}
		}
	}
	slices.SortStableFunc(all, func(a, b landmark) int { return a.Time.Compare(b.Time) })
	return all
}

func (v *visit) anchorMoments(session string, shown []placed, to landing) (moments []moment) {
	m := maskerOf(&v.workspace)
	var ids []string
	for _, a := range shown {
		ids = append(ids, a.id)
	}
	evidence := map[string][]vault.Evidence{}
	concluded := map[string][]*vault.Conclusion{}
	for _, c := range v.all {
		for _, e := range c.Evidence {
			if slices.Contains(ids, e.Anchor) {
				evidence[e.Anchor] = append(evidence[e.Anchor], e)
				concluded[e.Anchor] = slices.Compact(append(concluded[e.Anchor], c))
			}
		}
	}
	anchors, _ := v.workspace.Project.ReadAnchors(session, ids)
	for _, a := range anchors {
		a.Entries = m.entries(a.Entries)
		hit := to.in(a, m)
		moments = append(moments, moment{
			time:      a.Time.Time,
			Anchor:    a,
			Blocks:    blocksOf(a, quotesByField(a, evidence[a.ID], m), hit),
			Missed:    a.ID == to.anchor && !hit.found() && (to.quote != nil || to.spot != ""),
			Concluded: concluded[a.ID],
		})
	}
	return moments
}

// quotesByField gives each quote one place, since a short one such as "1" is in many.
func quotesByField(a *vault.Anchor, evidence []vault.Evidence, shown masker) map[int][]string {
	quotes := map[int][]string{}
	for _, e := range evidence {
		quote := shown.text(e.Quote)
		field := quoteSpot(a, quote, e.Record).field
		quotes[field] = append(quotes[field], quote)
	}
	return quotes
}

func blocksOf(a *vault.Anchor, quotes map[int][]string, hit spot) (blocks []block) {
	for i, e := range a.Entries {
		if i == 0 || e.Spoken() || a.Entries[i-1].Spoken() {
			long := len(e.Text) > foldLength || e.Role == vault.RoleThinking
			blocks = append(blocks, block{Spoken: e.Spoken(), Long: long})
		}
		inText := hit.among(2*i, spansOf(e.Text, quotes[2*i]))
		inDetail := hit.among(2*i+1, spansOf(e.Detail, quotes[2*i+1]))
		l := line{e, verbatim(e.Text, inText...), verbatim(e.Detail, inDetail...)}
		b := &blocks[len(blocks)-1]
		b.Lines = append(b.Lines, l)
		b.Quoted = b.Quoted || len(inText)+len(inDetail) > 0
		b.Words.Verbatim = l.MarkedText
		// A person's words are never formatted, nor are those that a link leads to.
		byPerson := e.Role == vault.RoleUser || e.Role == vault.RoleMark
		landed := hit.found() && hit.field == 2*i
		if e.Spoken() && !byPerson && !landed {
			b.Words.Formatted = formattedWith(e.Text, quotes[2*i])
		}
		if e.Outcome == vault.Failed || e.Outcome == vault.FailedQuietly {
			b.Failed++
		}
	}
	return blocks
}
