package check

import "kedge/vault"

// citeLines returns the citations of a Markdown file's lines, by number from 1.
// written gives the commit in which a line was written, or "" for the working
// tree, and false for a line that is to be passed over.
func (j *Judge) citeLines(file, content string, written func(line int) (commit string, wanted bool)) (map[int][]vault.Citation, error) {
	return nil, nil
}

// staleInLine is what is outdated among a line's citations. Here a path that has
// only moved counts. branch and commit say where an uncommitted line was first
// seen, and are empty for a committed one.
func (j *Judge) staleInLine(citations []vault.Citation, branch, commit string) []vault.Outdated {
	return nil
}

// Remarks say what kept the search for citations from being complete.
func (j *Judge) Remarks() []string { return nil }
