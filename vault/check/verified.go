package check

import (
	"slices"

	"kedge/internal/diff"
	"kedge/vault"
	"kedge/vault/internal/source"
	"kedge/vault/internal/verified"
)

// verification is what a judge has read about changes to notes' files.
type verification struct {
	// withFindings lists the notes that a model has found a change against, once listed is true.
	withFindings []string
	listed       bool
	// added has the commit that added each shared note, by the name of its file.
	added map[string]string
	// extents is the cache of how far each note's files have changed, once it has been read.
	extents *extentsCache
	// measured is true once extents has been brought up to date.
	measured bool
	// measuredAlone counts the notes that were measured one by one.
	measuredAlone int
}

// verifiedSuspects lists the notes that a model has found a change against, in any checkout.
func (j *Judge) verifiedSuspects() []string {
	v := &j.verification
	if !v.listed {
		v.withFindings = verified.WithFindings(j.project)
		v.listed = true
	}
	return v.withFindings
}

// applyVerified adds the findings that stand in this checkout to c.Outdated. A
// note that nothing is known against is told if its files have changed a great deal.
func (j *Judge) applyVerified(c *vault.Conclusion) {
	if slices.Contains(j.verifiedSuspects(), c.ID) {
		for _, finding := range verified.ReadFindings(j.project, c).List {
			if outdated, stands := j.standingFinding(finding); stands {
				c.Outdated = append(c.Outdated, outdated)
			}
		}
	}
	c.Changed = ""
	if len(c.Outdated) == 0 && c.Verdict != vault.Broken && j.comparable(c) {
		c.Changed = j.changed(c)
	}
}

func (j *Judge) standingFinding(finding verified.Finding) (vault.Outdated, bool) {
	file := finding.File
	content, err := j.files.Text(file)
	if source.Missing(err) {
		file = j.Whereabouts(file)
		content, err = j.files.Text(file)
	}
	if err != nil && !source.Missing(err) {
		return vault.Outdated{}, false
	}
	line, stands := finding.Mark.In(content)
	// A line is missing, too, from a checkout that never had it.
	if stands && finding.Mark.Sign == diff.Removed && !j.past {
		stands = j.hasWorkOf(finding.Branch, finding.Commit)
	}
	// Git may have been cut off before it could show that the file has moved.
	stands = stands && j.ctx.Err() == nil
	return vault.Outdated{Name: file, Found: finding.Found, File: file, Line: line}, stands
}
