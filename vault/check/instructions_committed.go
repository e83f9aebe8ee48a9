package check

import (
	"maps"
	"path/filepath"
	"slices"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/instruction"
	"kedge/vault"
)

// writtenLines is what git knows of an instruction file's lines. It is cached,
// since finding citations in old commits is the slow part of the check.
type writtenLines struct {
	// Content is a hash of the file's text, and Head the commit that was blamed.
	Content string `json:"content"`
	Head    string `json:"head"`
	// Commits and Citations are by line number, for the lines that are committed.
	Commits   map[int]string           `json:"commits"`
	Citations map[int][]vault.Citation `json:"citations"`
}

// writtenLines finds what each committed line named when it was written.
func (p *instructionPass) writtenLines(doc instructionText) (writtenLines, error) {
	j := p.judge
	checkout := j.project.Checkout
	switch {
	case filepath.IsAbs(doc.name):
		return writtenLines{}, nil
	case checkout.Common == "":
		p.remark("this folder is not under git, so a line is checked only from when kedge first saw it")
		return writtenLines{}, nil
	case j.history.Unusable() != nil:
		return writtenLines{}, j.history.Unusable()
	case j.history.Head == "":
		return writtenLines{}, nil
	}
	next := writtenLines{Content: ident.Of(doc.content), Head: j.history.Head}
	if checkout.Shallow() {
		p.remark("this clone is shallow, so what went out of date before its oldest commit is missed: git fetch --unshallow")
		// Fetching more history changes the blame without changing the head.
		next.Head = ""
	}
	var last writtenLines
	path := j.cachePath("lines", doc.name)
	usable := disk.ReadJSON(path, &last) && last.Content == next.Content && !p.hasSecret(last)
	if usable && last.Head == j.history.Head {
		return last, nil
	}
	var err error
	next.Commits, err = j.commitsOf(doc)
	if err != nil {
		return next, err
	}
	if usable && maps.Equal(last.Commits, next.Commits) {
		next.Citations = last.Citations
	} else if len(next.Commits) > 0 {
		next.Citations, err = p.cite(doc, func(line int) (string, bool) { return next.Commits[line], next.Commits[line] != "" })
	}
	switch {
	case j.ctx.Err() != nil:
		return next, j.ctx.Err()
	case err != nil:
		// What was found is good, but is not cached, so that a later pass can find more.
		p.remark("%s was checked only in part: %v", doc.name, err)
	case !p.excluded:
		j.writeCache(path, next)
	}
	return next, nil
}

// hasSecret is true if the user has added a pattern since the lines were cached.
func (p *instructionPass) hasSecret(written writtenLines) bool {
	for _, citations := range written.Citations {
		if slices.ContainsFunc(citations, p.holdsSecret) {
			return true
		}
	}
	return false
}

// commitsOf returns the commit that wrote each committed line. The lines on disk
// are matched with the committed ones by their text, and equal ones in order.
func (j *Judge) commitsOf(doc instructionText) (map[int]string, error) {
	blamed, err := j.project.Checkout.Blame(j.ctx, j.history.Head, doc.name)
	if err != nil {
		return nil, err
	}
	byID := map[string][]string{}
	for _, line := range blamed {
		id := instruction.LineID(doc.name, line.Text)
		byID[id] = append(byID[id], line.Commit)
	}
	commits := map[int]string{}
	for number, id := range doc.lines() {
		if left := byID[id]; len(left) > 0 {
			commits[number] = left[0]
			byID[id] = left[1:]
		}
	}
	return commits, nil
}
