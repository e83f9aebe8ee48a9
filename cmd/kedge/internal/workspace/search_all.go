package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kedge/vault"
)

// SearchAll is Search in every project that is not excluded, each under its own settings
// and judged in its own checkout. A project that cannot be searched is named in skipped.
func (w *Workspace) SearchAll(ctx context.Context, words string, limit int) (results []Result, skipped []error) {
	// This project comes first, to win a tie. It may have shared notes without being in the vault.
	others := slices.DeleteFunc(w.Project.Home.Projects(), func(p *vault.Project) bool { return p.ID == w.Project.ID })
	results = []Result{}
	for _, p := range append([]*vault.Project{w.Project}, others...) {
		found, err := w.searchIn(ctx, p, words, limit)
		if ctx.Err() != nil {
			return results, append(skipped, ctx.Err())
		}
		if err != nil {
			skipped = append(skipped, fmt.Errorf("the project at %s was not searched: %w", p.Checkout.Root, err))
		}
		results = append(results, found...)
	}
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(b.Score, a.Score) })
	results = withoutCopies(results)
	return results[:min(len(results), limit)], skipped
}

func (w *Workspace) searchIn(ctx context.Context, p *vault.Project, words string, limit int) ([]Result, error) {
	there, err := w.enter(p)
	if there == nil {
		return nil, err
	}
	results, err := there.Search(ctx, words, limit)
	name := NameOf(p)
	for i := range results {
		if results[i].scope != vault.InUser {
			results[i].Project = &name
		}
	}
	return results, err
}

// withoutCopies keeps the first of what several projects have: a note in user
// scope, or a turn of a session that started above its repository.
func withoutCopies(results []Result) []Result {
	seen := map[string]bool{}
	return slices.DeleteFunc(results, func(r Result) bool {
		key := fmt.Sprint(r.ID, r.Records)
		if r.Type == "conclusion" && r.Project != nil {
			// Two projects that came to the same claim each have a note of their own.
			key += r.Project.ID
		}
		copied := seen[key]
		seen[key] = true
		return copied
	})
}
