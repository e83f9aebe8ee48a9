package check

import (
	"fmt"
	"strings"

	"kedge/vault"
	"kedge/vault/internal/code"
	"kedge/vault/internal/source"
)

// The values of vault.Check.In.
const (
	inCode    = "code"
	inComment = "comment"
)

// Locate returns what a new check should have as In: where its value stands in the
// working tree, or else at commit. It is empty for a check of another kind than
// contains, and for a value that is in neither.
func (j *Judge) Locate(check vault.Check, commit string) string {
	if check.Kind != vault.CheckContains {
		return ""
	}
	in := locate(j.files, check)
	if in == "" && commit != "" {
		return locate(j.history.At(commit), check)
	}
	return in
}

func locate(files *source.Files, check vault.Check) string {
	seen := search(files, check, true, vault.Holds)
	switch {
	case seen.verdict == vault.Holds:
		return inCode
	case seen.commented != "":
		return inComment
	}
	return ""
}

// excuseComment settles a check that does not record where its value stood, and
// whose value is now only in comments. Any other result is returned as it is.
func (j *Judge) excuseComment(c *vault.Conclusion, check vault.Check, r result) result {
	if check.Kind != vault.CheckContains || r.verdict != vault.Broken || !r.plausible {
		return r
	}
	file := j.Whereabouts(check.File)
	in := inComment
	// A value that is all comment, marks included, needs no history.
	if strings.TrimSpace(code.Strip(file, string(check.Value))) != "" {
		in = j.locateInHistory(c, check)
	}
	switch {
	case in == inCode:
		return r
	case j.ctx.Err() != nil:
		return outOfTime()
	case in == inComment:
		return holds("%s has `%s`", file, check.Value)
	}
	return unsure(fmt.Errorf("%s has `%s` only in a comment, and git does not show whether it was code", file, check.Value))
}

// locateInHistory finds where a value stood at its conclusion's commit. A value
// that was not committed by then counts as code if any later commit has it as code.
func (j *Judge) locateInHistory(c *vault.Conclusion, check vault.Check) string {
	base := ""
	if c.Commit != "" {
		in := locate(j.history.At(c.Commit), check)
		if in != "" {
			return in
		}
		base = j.history.MergeBase(c.Commit)
	}
	in := ""
	for _, place := range j.history.Trail(check.File) {
		check.File = place
		for _, commit := range j.history.Touching(base, place) {
			switch locate(j.history.At(commit), check) {
			case inCode:
				return inCode
			case inComment:
				in = inComment
			}
		}
	}
	return in
}
