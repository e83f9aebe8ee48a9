package check

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"kedge/vault"
	"kedge/vault/internal/cite"
)

// citeLines returns the citations of a Markdown file's lines, by number from 1.
// written gives the commit in which a line was written, or "" for the working
// tree, and false for a line that is to be passed over.
func (j *Judge) citeLines(file, content string, written func(line int) (commit string, wanted bool)) (map[int][]vault.Citation, error) {
	defer j.trees.blobs.Close()
	if !filepath.IsLocal(file) {
		file = path.Base(file)
	}
	passages := cite.Lines(file, content)
	byCommit := map[string][]int{}
	for line := range passages {
		if commit, wanted := written(line); wanted {
			byCommit[commit] = append(byCommit[commit], line)
		}
	}
	citations := map[int][]vault.Citation{}
	var problem error
	for commit, lines := range byCommit {
		tree := j.tree(commit)
		for _, line := range lines {
			if found := tree.Cite(passages[line]); len(found) > 0 {
				citations[line] = found
			}
		}
		problem = cmp.Or(problem, tree.Err())
	}
	return citations, cmp.Or(problem, j.ctx.Err())
}

// staleInLine is what is outdated among a line's citations. Here a path that has
// only moved counts. branch and commit say where an uncommitted line was first
// seen, and are empty for a committed one.
func (j *Judge) staleInLine(citations []vault.Citation, branch, commit string) (stale []vault.Outdated) {
	line := &vault.Conclusion{Branch: branch, Commit: commit}
	for _, citation := range citations {
		state := j.stateOf(line, citation)
		switch {
		case state.Standing == cite.Changed, state.Standing == cite.Gone:
			stale = append(stale, state.Outdated)
		case state.Standing != cite.Moved || citation.Kind != cite.Path:
		case citation.Name != citation.File && strings.HasSuffix("/"+state.File, "/"+citation.Name):
			// The line gives only the end of the path, and that is still right.
		case j.workHasReached(line, citation.Check()):
			found := cmp.Or(state.Found, shown(citation.File+" has moved to "+state.File))
			stale = append(stale, vault.Outdated{Name: citation.Name, Found: found, File: citation.File, Was: citation.File, Now: state.File})
		}
	}
	delete(j.unfinished, line.ID)
	return stale
}
