package ui

import (
	"html/template"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/index/corpus"
	"kedge/internal/terms"
	"kedge/vault"
)

// everywhere is a search of all projects.
type everywhere struct {
	Page paged[workspace.Result]
	Hits []farHit
	// Capped is true if more may match than were ranked.
	Capped  bool
	Skipped []error
}

// farHit is a conclusion, or else a passage, in any project.
type farHit struct {
	workspace.Result
	// Base is empty for the project that is being shown.
	Base    string
	Marked  template.HTML
	Passage *passage
}

func (v *visit) searchAll(words string) *everywhere {
	w := v.workspace
	results, skipped := w.SearchAll(v.ctx, words, rankedHits)
	found := &everywhere{Page: paginate(results, 2*passagesPerPage, v.form), Skipped: skipped}
	found.Capped = len(results) == rankedHits
	for _, result := range found.Page.Items {
		hit, err := v.farHit(result, words)
		if err != nil {
			found.Skipped = append(found.Skipped, err)
			continue
		}
		found.Hits = append(found.Hits, hit)
	}
	return found
}

func (v *visit) farHit(result workspace.Result, words string) (hit farHit, err error) {
	hit.Result = result
	there := &v.workspace
	if result.Project != nil && result.Project.ID != there.Project.ID {
		hit.Base = "/p/" + result.Project.ID + "/"
		there, err = there.Other(result.Project.ID)
		if err != nil {
			return hit, err
		}
	}
	if result.Type == "conclusion" {
		result.Text = maskerOf(there).text(result.Text)
		hit.Marked = withMatches(result.Excerpt(words), terms.SetOf(words))
		return hit, nil
	}
	found := &corpus.Passage{Session: result.Session, Anchor: result.ID, Time: result.Time, Source: result.Source}
	for _, record := range result.Records {
		found.Parts = append(found.Parts, vault.Entry{Record: record})
	}
	p := excerpt(there, found, words)
	p.Base = hit.Base
	p.Title = maskerOf(there).title(v.outlines.of(there.Project, p.Session))
	hit.Passage = &p
	return hit, nil
}
