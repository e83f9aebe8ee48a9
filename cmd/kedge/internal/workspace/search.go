package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/index"
	"kedge/index/corpus"
	"kedge/index/pack"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// Result is one hit of a search.
type Result struct {
	ID string `json:"id"`
	// Type is "conclusion" or "passage".
	Type string `json:"type"`
	Text string `json:"text"`
	// Records are the transcript records that it quotes.
	Records []string  `json:"records"`
	Time    time.Time `json:"time"`
	Score   float64   `json:"score"`
	// Session is set for a passage, whose id is that of its anchor.
	Session string        `json:"session,omitempty"`
	Source  string        `json:"source,omitempty"`
	Status  vault.Status  `json:"status,omitempty"`
	Verdict vault.Verdict `json:"verdict,omitempty"`
	// Outdated is that of a conclusion.
	Outdated []vault.Outdated `json:"outdated,omitempty"`
	// Project is set by a search of all projects, except for a conclusion in user scope.
	Project *ProjectName `json:"project,omitempty"`

	scope vault.Scope
}

// Label says what a result is, and how far it can be trusted.
func (r Result) Label() string {
	facts := []string{r.Type + " " + ident.Short(r.ID), string(r.Verdict)}
	if len(r.Outdated) > 0 {
		facts = append(facts, "outdated")
	}
	facts = append(facts, string(r.Status), r.Source, text.ShortDate(r.Time))
	if r.Project != nil {
		facts = append(facts, "in "+text.Line(text.Clean(r.Project.Name+" ("+r.Project.Root+")")))
	}
	return strings.Join(vault.Distinct(facts), " · ")
}

// Index brings the index up to date with a catalog, unless another process is doing so; what
// is then found is a moment old.
func (w *Workspace) Index(ctx context.Context, cat *catalog.Catalog) {
	if w.Known() && !disk.Locked(index.LockPath(w.Project)) {
		w.Project.Home.Report("index", index.CatchUp(ctx, cat))
	}
}

// finding runs work with an index that is up to date. If the index fails under
// it, the index is rebuilt and work runs again.
func (w *Workspace) finding(ctx context.Context, work func(*View, corpus.Finder) error) error {
	for attempt := 0; ; attempt++ {
		view, err := w.QuickView(ctx)
		if err != nil {
			return err
		}
		w.Index(ctx, view.Catalog)
		finder := index.NewReader(ctx, view.Catalog)
		err = work(view, finder)
		finder.Close()
		view.Close()
		if finder.Err == nil || errors.Is(finder.Err, index.ErrAbsent) || attempt > 0 || index.Rebuild(ctx, w.Project) != nil {
			return err
		}
	}
}

// Search returns the best conclusions and passages for some words.
func (w *Workspace) Search(ctx context.Context, words string, limit int) (results []Result, err error) {
	err = w.finding(ctx, func(view *View, finder corpus.Finder) error {
		results = view.Search(finder, words, limit)
		return nil
	})
	return results, err
}

// Search is Workspace.Search with an open index. A superseded conclusion gives
// way to its successor, and other retired ones are left out.
func (v *View) Search(finder corpus.Finder, words string, limit int) []Result {
	_, hits := finder.Find(words, "", 2*limit+10)
	results, seen := []Result{}, map[string]bool{}
	for _, hit := range varied(hits) {
		if p := hit.Passage; p != nil {
			// One long message, or a conclusion and its source, should not fill the page.
			if !slices.ContainsFunc(p.Records(), func(record string) bool { return !seen[record] }) {
				continue
			}
			for _, record := range p.Records() {
				seen[record] = true
			}
			results = append(results, Result{
				ID: p.Anchor, Type: "passage", Text: p.Text(), Records: p.Records(), Time: p.Time, Score: hit.Score, Session: p.Session, Source: p.Source,
			})
			continue
		}
		for _, c := range v.Current(hit.Conclusion.ID) {
			if !c.Status.Live() || seen[c.ID] {
				continue
			}
			r := Result{ID: c.ID, Type: "conclusion", Text: strings.TrimSpace(c.Claim + "\n" + c.FurtherReason()), Records: []string{}, Time: c.Created.Time, Score: hit.Score, Status: c.Status}
			for _, e := range c.Evidence {
				r.Records = append(r.Records, e.Record)
			}
			r.Records = append([]string{}, vault.Distinct(r.Records)...)
			v.judge(c)
			r.scope = c.Scope
			r.Verdict = c.Verdict
			r.Outdated = c.Outdated
			results = append(results, r)
			seen[c.ID] = true
			if len(r.Records) > 0 {
				seen[r.Records[0]] = true
			}
		}
	}
	for i := range results {
		v.Mask(&results[i].Text)
	}
	return results[:min(len(results), limit)]
}

// varied puts a turn's third and later passages last, so that one turn does not fill the page.
func varied(hits []corpus.Hit) []corpus.Hit {
	var first, rest []corpus.Hit
	inTurn := map[string]int{}
	for _, hit := range hits {
		if hit.Passage != nil {
			inTurn[hit.Passage.Anchor]++
			if inTurn[hit.Passage.Anchor] > 2 {
				rest = append(rest, hit)
				continue
			}
		}
		first = append(first, hit)
	}
	return append(first, rest...)
}

// PackRequest asks for the pack of a session's start, of a prompt, or around one thing.
type PackRequest struct {
	Words string
	// Root is a conclusion's id or a concept's name.
	Root string
	Hops int
}

// Pack returns what a session would get, and records nothing.
func (w *Workspace) Pack(ctx context.Context, request PackRequest) (made pack.Pack, err error) {
	err = w.finding(ctx, func(view *View, finder corpus.Finder) error {
		b := &pack.Builder{Catalog: view.Catalog, Judge: view.Judge, Finder: finder, Settings: w.Config.Settings}
		switch concept := view.Concept(request.Root); {
		case request.Root != "" && concept != nil:
			made = b.Rooted(concept.ID, request.Hops)
		case request.Root != "":
			c, err := view.Resolve(request.Root)
			if err != nil {
				return fmt.Errorf("no concept has that name, and %w", err)
			}
			made = b.Rooted(c.ID, request.Hops)
		case request.Words != "":
			made = b.Prompt(request.Words, pack.FirstPrompt, request.Hops, time.Time{})
		default:
			b.Commits = func() []string { return w.Project.Checkout.Subjects(ctx) }
			made = b.Start(func() []string { return w.Project.Checkout.Changed(ctx) }, w.Project.Announcements().Besides(""))
		}
		// The pack masks only the items that are in.
		for _, item := range made.Items {
			view.Mask(&item.Text)
		}
		return nil
	})
	return made, err
}

const excerptLength = 360

// Excerpt is the part of a result that matches some words best.
func (r Result) Excerpt(words string) string {
	asked, lines := terms.SetOf(words), strings.Split(r.Text, "\n")
	if r.Type != "passage" {
		return text.Clip(strings.Replace(r.Text, "\n", " — ", 1), excerptLength)
	}
	best := 0
	for i, line := range lines {
		if asked.Shared(terms.SetOf(line)) > asked.Shared(terms.SetOf(lines[best])) {
			best = i
		}
	}
	return text.Clip(strings.Join(lines[best:], "\n"), excerptLength)
}
