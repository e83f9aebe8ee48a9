package ui

import (
	"cmp"
	"slices"
	"strings"

	"kedge/index"
	"kedge/index/corpus"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	resultsPerPage = 40
	rankedHits     = 100
	rankedPassages = 200
	maxQuery       = 400
)

// filter narrows a list of conclusions. Its zero value lets the live ones through.
type filter struct{ Kind, Verdict, Status, Scope, File string }

func (f filter) apply(all []*vault.Conclusion) (kept []*vault.Conclusion) {
	for _, c := range all {
		hasKind := f.Kind == "" || f.Kind == c.Kind
		hasScope := f.Scope == "" || f.Scope == string(c.Scope)
		if hasKind && hasScope && f.hasStatus(c) && f.hasVerdict(c) && f.hasFile(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (f filter) hasStatus(c *vault.Conclusion) bool {
	return f.Status == "any" || f.Status == string(c.Status) || f.Status == "" && c.Status.Live()
}

func (f filter) hasVerdict(c *vault.Conclusion) bool {
	switch f.Verdict {
	case "reopened":
		return c.Reopened()
	case "contested":
		return c.Contested
	case "outdated":
		return len(c.Outdated) > 0
	case "holds":
		return c.Verdict == vault.Holds && len(c.Outdated) == 0
	case "due":
		return c.Due()
	}
	return f.Verdict == "" || f.Verdict == string(c.Verdict)
}

// hasFile takes part of a path, a glob, or a file that a conclusion's folder or glob covers.
func (f filter) hasFile(c *vault.Conclusion) bool {
	return f.File == "" || slices.ContainsFunc(c.Paths(), func(own string) bool {
		return strings.Contains(own, f.File) || vault.Covers(own, f.File) || vault.Covers(f.File, own)
	})
}

type searchData struct {
	Words, File string
	Menus       []menu
	Results     paged[*vault.Conclusion]
	// Passages are those of the page Said. Capped is true if more may match than were ranked.
	Said     paged[*corpus.Passage]
	Passages []passage
	Capped   bool
	// Filtered is true if a filter keeps passages out.
	Filtered bool
	// All is true if every project is asked for. Everywhere is set once there are words too.
	All        bool
	Everywhere *everywhere
	// Narrowed is true if words or filters were given.
	Narrowed bool
}

type menu struct {
	Name, Default, Chosen string
	Options               []string
}

func search(v *visit) (page, error) {
	words := text.Clip(text.Line(text.Clean(v.form.Get("q"))), maxQuery)
	f := filter{
		Kind:    v.form.Get("kind"),
		Verdict: v.form.Get("verdict"),
		Status:  v.form.Get("status"),
		Scope:   v.form.Get("scope"),
		File:    strings.TrimSpace(v.form.Get("file")),
	}
	data := searchData{Words: words, File: f.File, Narrowed: words != "" || f != filter{}, Menus: []menu{
		{"kind", "any", f.Kind, vault.Kinds},
		{"verdict", "any", f.Verdict, []string{"holds", "broken", "unchecked", "reopened", "outdated", "contested", "due"}},
		{"status", "live", f.Status, []string{"unreviewed", "kept", "dropped", "superseded", "lapsed", "any"}},
		{"scope", "any", f.Scope, []string{"project", "shared", "user"}},
	}}
	data.All = v.form.Get("all") != ""
	if data.All && words != "" {
		data.Everywhere = v.searchAll(words)
		return page{Template: "search", Title: "Search", Data: data}, nil
	}
	v.catchUpIndex(v.snapshot)
	found := f.apply(v.all)
	if words != "" {
		// Filters describe conclusions, so passages are shown only if none narrows the search.
		data.Filtered = f != filter{} && f != filter{Status: "any"}
		scores, passages, err := v.consultIndex(words, !data.Filtered)
		if err != nil {
			return page{}, err
		}
		found = v.matching(found, words, scores)
		data.Capped = len(passages) > rankedPassages
		data.Said = paginateBy("said", first(passages, rankedPassages), passagesPerPage, v.form)
		data.Passages = v.passages(data.Said.Items, words)
	}
	data.Results = paginate(found, resultsPerPage, v.form)
	return page{Template: "search", Title: "Search", Data: data}, nil
}

// consultIndex returns the conclusions' scores by id, and if asked, the best passages.
func (v *visit) consultIndex(words string, withPassages bool) (map[string]float64, []*corpus.Passage, error) {
	cat, err := catalog.Open(v.ctx, v.workspace.Project)
	if err != nil {
		return nil, nil, err
	}
	defer cat.Close()
	reader := index.NewReader(v.ctx, cat)
	defer reader.Close()
	scores := map[string]float64{}
	_, hits := reader.Find(words, corpus.Concluded, rankedHits)
	for _, hit := range hits {
		scores[hit.Conclusion.ID] = hit.Score
	}
	if !withPassages {
		return scores, nil, nil
	}
	var passages []*corpus.Passage
	_, hits = reader.Find(words, corpus.AnyPassage, rankedPassages+1)
	for _, hit := range hits {
		passages = append(passages, hit.Passage)
	}
	return scores, passages, nil
}

// matching puts first the conclusions that spell out every word, which finds a
// word that is half typed, and then those that only the index ranks.
func (s *snapshot) matching(candidates []*vault.Conclusion, words string, scores map[string]float64) []*vault.Conclusion {
	var rankedSpelt, spelt, ranked []*vault.Conclusion
	wanted := strings.Fields(strings.ToLower(words))
	texts := s.searchable()
	for _, c := range candidates {
		own := texts[c.ID]
		hasAll := !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(own, word) })
		switch {
		case hasAll && scores[c.ID] > 0:
			rankedSpelt = append(rankedSpelt, c)
		case hasAll:
			spelt = append(spelt, c)
		case scores[c.ID] > 0:
			ranked = append(ranked, c)
		}
	}
	byScore := func(a, b *vault.Conclusion) int { return cmp.Compare(scores[b.ID], scores[a.ID]) }
	slices.SortStableFunc(rankedSpelt, byScore)
	slices.SortStableFunc(ranked, byScore)
	return slices.Concat(rankedSpelt, spelt, ranked)
}

func searchableTexts(all []*vault.Conclusion) map[string]string {
	texts := make(map[string]string, len(all))
	for _, c := range all {
		parts := []string{c.ID, c.Claim, c.Why, c.Fix, c.Surprise}
		parts = slices.Concat(parts, c.Cues, c.Tags, c.Refs, c.Open, c.Files, c.Linked(vault.About))
		for _, premise := range c.AllPremises() {
			parts = append(parts, premise.Text)
		}
		for _, rejected := range c.Rejected {
			parts = append(parts, rejected.Option, rejected.Because)
		}
		texts[c.ID] = strings.ToLower(strings.Join(parts, "\n"))
	}
	return texts
}
