package ui

import (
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
	Conclusions int
}

func sessions(v *visit) (page, error) {
	concluded := map[string]int{}
	for _, c := range v.all {
		concluded[c.Session]++
	}
	var rows []sessionRow
	for _, o := range v.outlines.all(v.workspace.Project) {
		rows = append(rows, sessionRow{o, concluded[o.ID]})
	}
	return page{Template: "sessions", Title: "Sessions", Data: paginate(rows, sessionsPerPage, v.form)}, nil
}

type sessionData struct {
	*outline
	Page     paged[placed]
	Moments  []moment
	Handover []fact
}

type fact struct{ Label, Text string }

// moment is one stop on a timeline: an anchor or an injection.
type moment struct {
	time      time.Time
	Injection *vault.Injection
	Anchor    *vault.Anchor
	Blocks    []block
	// Concluded are the conclusions that quote the anchor.
	Concluded []*vault.Conclusion
}

// block is one entry of words, or a run of tool calls.
type block struct {
	Spoken       bool
	Lines        []line
	Failed       int
	Long, Quoted bool
	// Formatted is the words as Markdown with their quotes marked, if that can be done.
	Formatted template.HTML
}

// line is an entry, with its text and detail highlighted where they are quoted.
type line struct {
	vault.Entry
	MarkedText, MarkedDetail template.HTML
}

func session(v *visit) (page, error) {
	p := v.workspace.Project
	id := v.form.Get("id")
	if !ident.Valid(id) || v.outlines.of(p, id).empty() {
		return page{}, missing("This session has no anchors. They expire 90 days after they are filed.")
	}
	o := v.outlines.of(p, id)
	if at := slices.IndexFunc(o.Anchors, func(a placed) bool { return a.id == v.form.Get("at") }); at >= 0 {
		v.form.Set("page", strconv.Itoa(at/anchorsPerPage+1))
	}
	v.form.Del("at")
	data := sessionData{outline: o, Page: paginate(o.Anchors, anchorsPerPage, v.form)}
	data.Moments = v.anchorMoments(id, data.Page.Items)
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
	return page{Template: "session", Title: text.Clip(o.Title, 60), Data: data}, nil
}

func (v *visit) anchorMoments(session string, shown []placed) (moments []moment) {
	var ids []string
	for _, a := range shown {
		ids = append(ids, a.id)
	}
	quotes := map[string][]string{}
	concluded := map[string][]*vault.Conclusion{}
	for _, c := range v.all {
		for _, e := range c.Evidence {
			if slices.Contains(ids, e.Anchor) {
				quotes[e.Anchor] = append(quotes[e.Anchor], e.Quote)
				concluded[e.Anchor] = slices.Compact(append(concluded[e.Anchor], c))
			}
		}
	}
	anchors, _ := v.workspace.Project.ReadAnchors(session, ids)
	for _, a := range anchors {
		blocks := blocksOf(a, quotes[a.ID])
		moments = append(moments, moment{time: a.Time.Time, Anchor: a, Blocks: blocks, Concluded: concluded[a.ID]})
	}
	return moments
}

func blocksOf(a *vault.Anchor, quotes []string) (blocks []block) {
	for i, e := range a.Entries {
		if i == 0 || e.Spoken() || a.Entries[i-1].Spoken() {
			long := len(e.Text) > foldLength || e.Role == vault.RoleThinking
			blocks = append(blocks, block{Spoken: e.Spoken(), Long: long})
		}
		l := line{Entry: e, MarkedText: highlight(e.Text, quotes...), MarkedDetail: highlight(e.Detail, quotes...)}
		b := &blocks[len(blocks)-1]
		b.Lines = append(b.Lines, l)
		b.Quoted = b.Quoted || l.MarkedText != "" || l.MarkedDetail != ""
		if e.Spoken() {
			b.Formatted = highlightMarkdown(e.Text, quotes...)
		} else if e.Outcome == vault.Failed || e.Outcome == vault.FailedQuietly {
			b.Failed++
		}
	}
	return blocks
}
