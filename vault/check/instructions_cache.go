package check

import (
	"cmp"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/instruction"
	"kedge/vault"
	"kedge/vault/internal/cite"
)

func (j *Judge) staleLinesPath() string { return j.cachePath("instructions", "") }

// cacheStaleLines stores the lines for hooks, with the most recently found first.
func (j *Judge) cacheStaleLines(lines []staleLine) {
	var last []staleLine
	disk.ReadJSON(j.staleLinesPath(), &last)
	if len(last)+len(lines) == 0 {
		return
	}
	place := map[string]int{}
	for i, line := range last {
		place[line.ID] = i + 1
	}
	slices.SortStableFunc(lines, func(a, b staleLine) int { return cmp.Compare(place[a.ID], place[b.ID]) })
	j.writeCache(j.staleLinesPath(), lines)
}

// CachedInstructions returns one finding for each line that Instructions last
// found outdated and that is still in its file, the most recently found first.
// The first few are judged again, and left out if they have healed. In a hook it
// runs no blame and no search.
func (j *Judge) CachedInstructions(few int) (findings []instruction.Finding) {
	var lines []staleLine
	if !disk.ReadJSON(j.staleLinesPath(), &lines) {
		return nil
	}
	documents := map[string]instructionText{}
	for _, line := range lines {
		doc, read := documents[line.File]
		if !read {
			// A file that cannot be read has no lines.
			doc, _ = j.readInstructions(line.File)
			documents[line.File] = doc
		}
		line.Line = doc.find(line.ID, line.Line)
		if line.Line == 0 {
			continue
		}
		if len(findings) < few {
			line.Outdated = j.stillOutdated(line)
		}
		if len(line.Outdated) > 0 {
			findings = append(findings, line.summary())
		}
	}
	return findings
}

// stillOutdated judges a cached line again. A hook looks for each citation only
// in its own file. If it is still missing there, the watcher's search stands.
func (j *Judge) stillOutdated(line staleLine) (still []vault.Outdated) {
	if !j.hurried() {
		return j.outdatedIn(line)
	}
	citations := slices.Concat(line.Committed, line.Seen.Citations)
	for _, outdated := range line.Outdated {
		var state cite.State
		at := slices.IndexFunc(citations, func(c vault.Citation) bool { return c.Name == outdated.Name })
		if at >= 0 {
			j.files.Until(j.slowStop(), func() { state = cite.InPlace(j.files, citations[at]) })
		}
		if state.Standing == cite.Changed {
			outdated.Found = shown(state.Found)
		}
		if state.Standing != cite.Stands {
			still = append(still, outdated)
		}
	}
	return still
}

// summary is all of a line's findings in one.
func (l staleLine) summary() instruction.Finding {
	var found []string
	for _, outdated := range l.Outdated {
		found = append(found, outdated.Found)
	}
	finding := l.findings()[0]
	finding.Found = strings.Join(found, "; ")
	return finding
}
