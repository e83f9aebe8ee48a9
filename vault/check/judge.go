// Package check gives verdicts: it tests premises against a checkout, and allows
// for files that moved and work that is on another branch. Each kind of check
// has a file here. Files are read through source, and git is asked through history.
package check

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"kedge/internal/disk"
	"kedge/vault"
	"kedge/vault/internal/history"
	"kedge/vault/internal/source"
)

// Judge gives verdicts against one checkout at one moment. It remembers what it
// has read, so make a new one to see a change. It is for one goroutine.
type Judge struct {
	ctx     context.Context
	project *vault.Project
	get     func(id string) *vault.Conclusion
	began   time.Time

	files   *source.Files
	history *history.History
	// past is true in a judge of a past commit, to which branches do not apply.
	past bool
	// fallen remembers the answers of hasFallen.
	fallen map[string]bool

	// slowEnd is when slow checks must give way. It is zero without a deadline.
	slowEnd time.Time
	// gaveUp has the groups of checks that ran out of time, and unfinished their conclusions.
	gaveUp, unfinished map[string]bool
	costly             map[string]*survey
	arrivals           *arrivals
	verification       verification

	trees    *trees
	searches *searches
}

// NewJudge judges the project's working tree. get finds a conclusion by id, or
// returns nil. Once ctx ends, what has not been read is unchecked. If ctx has a
// deadline, slow checks get only part of the time, and may be answered from the cache.
func NewJudge(ctx context.Context, p *vault.Project, get func(id string) *vault.Conclusion) *Judge {
	files := source.Worktree(ctx, p.Checkout)
	if disk.Exists(p.Path()) {
		files.CacheDir = p.Path("cache")
	}
	j := &Judge{
		ctx: ctx, project: p, get: get, began: time.Now(), files: files, history: history.New(ctx, p.Checkout, files),
		fallen: map[string]bool{}, gaveUp: map[string]bool{}, unfinished: map[string]bool{}, costly: map[string]*survey{},
	}
	j.arrivals = &arrivals{judge: j}
	j.trees = newTrees(ctx, p.Checkout)
	j.searches = &searches{next: map[string]searched{}}
	if deadline, hurried := ctx.Deadline(); hurried {
		j.slowEnd = j.began.Add(time.Duration(slowShare * float64(deadline.Sub(j.began))))
	}
	return j
}

// Head is the branch and commit that are being judged.
func (j *Judge) Head() (branch, commit string) { return j.history.Branch, j.history.Head }

// At returns a judge of the project as it was in a commit.
func (j *Judge) At(commit string) *Judge {
	then := *j
	then.past = true
	then.files = j.history.At(commit)
	then.trees = newTrees(j.ctx, j.project.Checkout)
	then.fallen = map[string]bool{}
	then.get = func(id string) *vault.Conclusion {
		c := j.get(id)
		// The folder that a shared file was in says whether it was live then.
		if c != nil && c.Scope == vault.Shared && then.files.Stat(path.Join(".kedge", vault.LiveDir, filepath.Base(c.Path))) == nil {
			c.Status = vault.Kept
		}
		return c
	}
	return &then
}

// Text returns a file of the project, or "" if it cannot be read.
func (j *Judge) Text(file string) string {
	content, _ := j.files.Text(file)
	return content
}

// Apply fills in a conclusion's verdicts and what is outdated, and returns it.
func (j *Judge) Apply(c *vault.Conclusion) *vault.Conclusion {
	for _, premise := range c.AllPremises() {
		r := j.premise(c, premise.Check)
		premise.Verdict = r.verdict
		premise.Found = r.found
		premise.Due = r.due
		if r.late {
			j.unfinished[c.ID] = true
		}
	}
	isBroken := func(p vault.Premise) bool { return p.Verdict == vault.Broken }
	checked := slices.DeleteFunc(slices.Clone(c.Premises), func(p vault.Premise) bool { return p.Check == nil })
	switch {
	case slices.ContainsFunc(checked, isBroken):
		c.Verdict = vault.Broken
	case len(checked) > 0 && !slices.ContainsFunc(checked, func(p vault.Premise) bool { return p.Verdict != vault.Holds }):
		c.Verdict = vault.Holds
	default:
		c.Verdict = vault.Unchecked
	}
	for i := range c.Rejected {
		c.Rejected[i].Reopened = slices.ContainsFunc(c.Rejected[i].Premises, isBroken)
	}
	j.judgeCitations(c)
	j.applyVerified(c)
	return c
}

// Get returns the conclusion with an id, judged, or nil.
func (j *Judge) Get(id string) *vault.Conclusion {
	if c := j.get(id); c != nil {
		return j.Apply(c)
	}
	return nil
}

func (j *Judge) fromAnotherProject(c *vault.Conclusion) bool {
	return c.Scope == vault.InUser && c.Project != "" && c.Project != j.project.ID
}

func (j *Judge) premise(c *vault.Conclusion, check *vault.Check) result {
	switch {
	case check == nil:
		return result{verdict: vault.Unchecked}
	case check.Kind == vault.CheckConclusion:
		return j.conclusion(string(check.Value))
	case check.Kind == vault.CheckUntil || check.Kind == vault.CheckRecheck:
		return run(j.files, *check)
	case j.fromAnotherProject(c):
		return result{verdict: vault.Unchecked, found: "its check is about another project"}
	}
	r := j.follow(*check)
	r = j.excuseComment(c, *check, r)
	switch {
	case r.verdict != vault.Broken:
	case j.ctx.Err() != nil:
		return outOfTime()
	case j.writtenElsewhere(c) && j.history.Unusable() != nil:
		return unsure(j.history.Unusable())
	case r.gone && j.Ignored(check.File):
		return unsure(fmt.Errorf("git ignores %s, and this checkout has none", check.File))
	case !j.workHasReached(c, *check) && j.ctx.Err() == nil:
		return unsure(fmt.Errorf("the work on %s has not reached this checkout", cmp.Or(c.Branch, "another branch")))
	case j.ctx.Err() != nil:
		// Git may have been cut off before it could excuse the failure.
		return outOfTime()
	}
	return r
}
